/* The GEMMs' reference against a plain loop over the buffers, and against planted faults. */
#include "tests/unit/unit.h"

#include "kernels/catalog.h"
#include "kernels/gemm/gemm.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "tuner/compare.h"

typedef enum { RIGHT, LAST_TERM_LOST, SCALES_TRANSPOSED, SUMS_IN_BF16, BIAS_LOST } Fault;

static void multiply_add(int m, int n, int k, const double *a, const double *w, double *c)
{
    for (int i = 0; i < m * n; i++)
        for (int term = 0; term < k; term++)
            c[i] += a[i / n * k + term] * w[i % n * k + term];
}

static float scale_at(const Problem *problem, const Gemm *gemm, int64_t m, int64_t n, int64_t k,
                      Fault fault)
{
    const float *a = problem->input[GEMM_A_SCALE];
    const float *w = problem->input[GEMM_W_SCALE];
    if (gemm->scaling != SCALING_BLOCKS)
        return gemm->scaling ? a[m] * w[n] : 1;
    bool by_column = gemm->shuffled != (fault == SCALES_TRANSPOSED);
    return a[by_column ? k / 128 * gemm->m + m : m * gemm->steps + k / 128] *
           w[n / 128 * gemm->steps + k / 128];
}

static float compute(const Problem *problem, const Gemm *gemm, int64_t m, int64_t n, Fault fault)
{
    float sum = 0;
    for (int64_t k = 0; k < gemm->k - (fault == LAST_TERM_LOST); k++) {
        int64_t at = gemm->shuffled ? gemm_shuffled_index(gemm, n, k) : n * gemm->k + k;
        sum += (float)(element_get(gemm->operand, problem->input[GEMM_A], m * gemm->k + k) *
                       element_get(gemm->operand, problem->input[GEMM_W], at)) *
               scale_at(problem, gemm, m, n, k, fault);
        if (fault == SUMS_IN_BF16 && k % 32 == 31)
            sum = format_round(TYPE_BF16, sum);
    }
    return sum + (gemm->has_bias && fault != BIAS_LOST
                      ? (float)element_get(TYPE_BF16, problem->input[GEMM_BIAS], n)
                      : 0);
}

static int64_t count_wrong(const char *name, const char *shape, const char *arch, Fault fault)
{
    const Family *family = catalog_family(name, NULL);
    Problem problem = {.target = target_for_arch(arch), .seed = 3, .multiply_add = multiply_add};
    assert_true(shape_parse(family, shape, &problem.shape, NULL));
    family->describe(family, &problem);
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; problem.buffers[i].name; i++)
        g_ptr_array_add(memory,
                        problem.input[i] = g_malloc0((gsize)buffer_bytes(&problem.buffers[i])));
    Gemm gemm = gemm_of(family, &problem.shape, &problem.target);
    g_autofree uint16_t *got = g_new(uint16_t, gemm.m * gemm.n);
    g_ptr_array_add(memory, problem.expected[GEMM_C] = g_new(uint16_t, gemm.m * gemm.n));
    g_ptr_array_add(memory, problem.tolerance[GEMM_C] = g_new(uint16_t, gemm.m * gemm.n));
    family->reference(family, &problem);

    for (int64_t i = 0; i < gemm.m * gemm.n; i++)
        element_set(TYPE_BF16, got, i, compute(&problem, &gemm, i / gemm.n, i % gemm.n, fault));
    Comparison comparison;
    compare_output(&(Output){.buffer = problem.buffers[GEMM_C],
                             .got = got,
                             .before = problem.input[GEMM_C],
                             .expected = problem.expected[GEMM_C],
                             .tolerance = problem.tolerance[GEMM_C]},
                   &comparison, NULL);
    return comparison.verdict.wrong;
}

TEST(a_plain_f32_loop_passes_and_planted_faults_fail)
{
    const struct {
        const char *family, *shape;
        Fault own_fault;
    } cases[] = {
        {"gemm_bf16", "3x48x2048,bias=yes,layout=shuffled", BIAS_LOST},
        {"gemm_a8w8", "3x48x2048,bias=yes,dtype=int8", BIAS_LOST},
        {"gemm_a8w8", "3x48x2048", SUMS_IN_BF16},
        {"gemm_a8w8_blockscale", "3x144x1100", SCALES_TRANSPOSED},
        {"gemm_a8w8_blockscale", "3x144x640,layout=shuffled", SCALES_TRANSPOSED},
    };
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        const char *arch = i % 2 ? "gfx942" : "sm_90a";
        const char *family = cases[i / 2].family;
        const char *shape = cases[i / 2].shape;
        assert_int_equal(count_wrong(family, shape, arch, RIGHT), 0);
        assert_true(count_wrong(family, shape, arch, LAST_TERM_LOST) > 10);
        assert_true(count_wrong(family, shape, arch, cases[i / 2].own_fault) > 10);
    }
}

TEST(the_shuffle_is_aiters)
{
    Gemm bytes = {.k = 64, .operand = TYPE_I8};
    Gemm halves = {.k = 64, .operand = TYPE_BF16};
    assert_int_equal(gemm_shuffled_index(&bytes, 1, 0), 16);
    assert_int_equal(gemm_shuffled_index(&bytes, 0, 16), 256);
    assert_int_equal(gemm_shuffled_index(&bytes, 17, 35), 1555);
    assert_int_equal(gemm_shuffled_index(&halves, 1, 0), 8);
    assert_int_equal(gemm_shuffled_index(&halves, 17, 35), 1547);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_f32_loop_passes_and_planted_faults_fail),
        cmocka_unit_test(the_shuffle_is_aiters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
