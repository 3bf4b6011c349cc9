/* The checks of quantisation and the norms admit other libraries' orders, and nothing wrong. */
#include "tests/unit/trial.h"

#include "kernels/config.h"
#include "kernels/rows/rows.h"

typedef uint32_t u32;
#define DEVICE static inline
#define as_bits bits_of_float
#define as_float float_of_bits
#include "kernels/common/fp8_software.hip"

/* How a kernel departs from the contract. */
enum {
    ROUNDS_ONCE = 1 << 0,
    TRUNCATES_BF16 = 1 << 1,
    DIVIDES = 1 << 2,
    MULTIPLIES_BY_INVERSE_BOUND = 1 << 3,
    FIRST_FAULT = 1 << 4,
    STOPS_AT_224 = FIRST_FAULT,
    HAS_NO_CLAMP = 1 << 5,
    HAS_NO_LEAST_SCALE = 1 << 6,
    HAS_NO_LIMIT = 1 << 7,
    TIES_AWAY = 1 << 8,
    TRANSPOSES_SCALES = 1 << 9,
    HAS_OTHER_EPS = 1 << 10,
    IGNORES_STRIDE = 1 << 11,
    SKIPS_RESIDUAL = 1 << 12,
    IS_2_PERCENT_OFF = 1 << 13,
    IGNORES_NEGATIVES = 1 << 14,
};

typedef struct {
    Trial trial;
    RowWork work;
    unsigned ways;
} Kernel;

static float rounded(const Kernel *kernel, float value)
{
    return kernel->ways & ROUNDS_ONCE ? value : format_round(kernel->work.type, value);
}

static void store(const Kernel *kernel, int buffer, int64_t index, float value)
{
    bool cuts = kernel->ways & TRUNCATES_BF16 && kernel->work.type == TYPE_BF16;
    trial_output(&kernel->trial, buffer, index,
                 cuts ? float_of_bits(bits_of_float(value) & 0xFFFF0000) : value);
}

static void compute_row(const Kernel *kernel, int64_t row, float *y)
{
    const RowWork *work = &kernel->work;
    const Trial *trial = &kernel->trial;
    float squares = 0;
    for (int64_t i = 0; i < work->width; i++) {
        int64_t at = row * (kernel->ways & IGNORES_STRIDE ? work->width : work->stride) + i;
        y[i] = trial_input(trial, ROWS_X, at);
        if (work->gate)
            y[i] = rounded(kernel, y[i] / (1 + expf(-y[i]))) *
                   trial_input(trial, ROWS_X, at + work->width);
        if (work->step == STEP_ADD_NORM) {
            float residual = trial_input(trial, ROWS_RESIDUAL, at);
            store(kernel, ROWS_RESIDUAL, at,
                  kernel->ways & SKIPS_RESIDUAL ? residual : y[i] + residual);
            y[i] = rounded(kernel, y[i] + residual);
        }
        squares += y[i] * y[i];
    }
    float factor = 1 / sqrtf(squares / (float)work->width +
                             (kernel->ways & HAS_OTHER_EPS ? 1e-5F : work->eps));
    for (int64_t i = 0; i < work->width; i++) {
        if (work->one_plus)
            y[i] *= factor * (1 + trial_input(trial, ROWS_W, i));
        else if (rows_normalise(work))
            y[i] = rounded(kernel, y[i] * factor) * trial_input(trial, ROWS_W, i);
        y[i] *= kernel->ways & IS_2_PERCENT_OFF ? 1.02F : 1;
    }
}

static float find_scale(const Kernel *kernel, const float *y, int64_t count, float bound)
{
    const RowWork *work = &kernel->work;
    bool floors = !(kernel->ways & HAS_NO_LEAST_SCALE);
    float amax = floors && work->scaling == SCALE_GROUP ? 1e-10F : 0;
    for (int64_t i = 0; i < count; i++)
        amax = fmaxf(amax, rounded(kernel, kernel->ways & IGNORES_NEGATIVES ? y[i] : fabsf(y[i])));
    if (work->amax_limit && !(kernel->ways & HAS_NO_LIMIT))
        amax = fminf(amax, (float)work->amax_limit);
    float scale = kernel->ways & MULTIPLIES_BY_INVERSE_BOUND ? amax * (1 / bound) : amax / bound;
    return floors && work->scaling == SCALE_TOKEN ? fmaxf(scale, 1 / (512 * bound)) : scale;
}

static void quantise(const Kernel *kernel, const float *y)
{
    const RowWork *work = &kernel->work;
    int64_t total = work->rows * work->width;
    int64_t unit = work->scaling == SCALE_GROUP   ? 128
                   : work->scaling == SCALE_TOKEN ? work->width
                                                  : total;
    float bound = kernel->ways & STOPS_AT_224 ? 224 : (float)work->bound;
    bool by_column = work->column_scales != !!(kernel->ways & TRANSPOSES_SCALES);
    for (int64_t first = 0; first < total; first += unit) {
        float scale = work->scaling == SCALE_STATIC ? trial_input(&kernel->trial, ROWS_S, 0)
                                                    : find_scale(kernel, y + first, unit, bound);
        trial_output(&kernel->trial, ROWS_S,
                     by_column ? first % work->width / unit * work->rows + first / work->width
                               : first / unit,
                     scale);
        for (int64_t i = first; i < first + unit; i++) {
            float value = kernel->ways & DIVIDES ? rounded(kernel, y[i]) / scale
                                                 : rounded(kernel, y[i]) * (1 / scale);
            value *= kernel->ways & TIES_AWAY ? 1 + 0x1p-22F : 1;
            trial_output(&kernel->trial, ROWS_Q, i,
                         kernel->ways & HAS_NO_CLAMP ? value : CLAMP(value, -bound, bound));
        }
    }
}

static int64_t count_wrong(const char *family, const char *shape, unsigned ways)
{
    Kernel kernel = {.trial = trial_start(family, shape), .ways = ways};
    const Problem *problem = &kernel.trial.problem;
    RowWork work = kernel.work = rows_work(kernel.trial.family, &problem->shape, &problem->target);
    g_autofree float *y = g_new0(float, work.rows *work.width);
    for (int64_t row = 0; row < work.rows; row++)
        compute_row(&kernel, row, y + row * work.width);
    if (work.scaling)
        quantise(&kernel, y);
    for (int64_t i = 0; !work.scaling && i < work.rows * work.width; i++)
        store(&kernel, rows_output(&work), i, y[i]);
    return trial_finish(&kernel.trial);
}

static const struct {
    const char *family, *shape;
    unsigned faults;
} cases[] = {
    {"quant_per_token", "16x1025,stride=1032,ub=1200",
     STOPS_AT_224 | HAS_NO_LEAST_SCALE | HAS_NO_LIMIT | IGNORES_STRIDE | IGNORES_NEGATIVES},
    {"quant_per_token", "16x1024,format=int8,dtype=f16", IS_2_PERCENT_OFF},
    {"quant_per_group", "16x1024,scales=column",
     STOPS_AT_224 | HAS_NO_LEAST_SCALE | TRANSPOSES_SCALES},
    {"quant_per_tensor", "16x1024,format=ocp", STOPS_AT_224 | IS_2_PERCENT_OFF},
    {"quant_per_tensor", "16x1024,quant=static,bound=224", HAS_NO_CLAMP | TIES_AWAY},
    {"silu_and_mul_quant", "16x1024", STOPS_AT_224 | IS_2_PERCENT_OFF | TRANSPOSES_SCALES},
    {"silu_and_mul_quant", "16x781,quant=static,dtype=f16", IS_2_PERCENT_OFF},
    {"rmsnorm", "16x769,stride=800", HAS_OTHER_EPS | IGNORES_STRIDE | IS_2_PERCENT_OFF},
    {"rmsnorm", "16x1024,quant=group,weight=one_plus", HAS_OTHER_EPS | IS_2_PERCENT_OFF},
    {"add_rmsnorm", "16x8,dtype=f16", SKIPS_RESIDUAL},
    {"add_rmsnorm", "16x1024", SKIPS_RESIDUAL | HAS_OTHER_EPS | IS_2_PERCENT_OFF},
    {"add_rmsnorm", "16x1024,quant=token", SKIPS_RESIDUAL | STOPS_AT_224 | IS_2_PERCENT_OFF},
};

TEST(other_right_kernels_pass)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (unsigned ways = 0; ways < FIRST_FAULT; ways++)
            if (count_wrong(cases[i].family, cases[i].shape, ways))
                fail_msg("%s %s refuses the ways %#x", cases[i].family, cases[i].shape, ways);
}

TEST(nearly_right_kernels_fail)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        for (unsigned fault = FIRST_FAULT; fault <= cases[i].faults; fault *= 2)
            if (cases[i].faults & fault && !count_wrong(cases[i].family, cases[i].shape, fault))
                fail_msg("%s %s admits the fault %#x", cases[i].family, cases[i].shape, fault);
}

/* Every upper half of an f32, with the lower halves that lie on and beside a rounding boundary. */
TEST(the_software_conversion_equals_the_host_s)
{
    const uint32_t lower_halves[] = {0, 1, 0x8000, 0xFFFF};
    for (ElementType type = TYPE_FP8_OCP; type <= TYPE_FP8_FNUZ; type++)
        for (uint32_t i = 0; i < 4 << 16; i++) {
            float value = float_of_bits(i / 4 << 16 | lower_halves[i % 4]);
            if (fabsf(value) <= format_of(type).largest)
                assert_int_equal(fp8_code_in_software(value, type == TYPE_FP8_FNUZ),
                                 format_encode(type, value));
        }
}

TEST(no_tokens_plan_no_steps_and_offsets_past_32_bits_plan)
{
    const char *families[] = {"quant_per_tensor", "quant_per_group", "add_rmsnorm"};
    Target target = target_for_arch("gfx942");
    Address buffers[MAX_BUFFERS] = {0};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(families); i++) {
        const Family *family = catalog_family(families[i / 2], NULL);
        Shape shape;
        assert_true(shape_parse(family, "1000000x8192", &shape, NULL));
        shape.value[0] *= (int64_t)(i % 2);
        Config config = config_default(family, family->variants[0], &shape, &target);
        g_autoptr(Plan) plan =
            config_plan(&(Request){family, &shape, &target, buffers}, &config, NULL);
        assert_int_equal(json_array_size(plan->steps) > 0, i % 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_right_kernels_pass),
        cmocka_unit_test(nearly_right_kernels_fail),
        cmocka_unit_test(the_software_conversion_equals_the_host_s),
        cmocka_unit_test(no_tokens_plan_no_steps_and_offsets_past_32_bits_plan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
