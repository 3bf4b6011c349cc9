/* Each value goes through the steps with the range that right code can have it in. */
#include "kernels/rows/pieces.h"
#include "kernels/rows/rows.h"

/* For an f32 sum of squares in any order, and a fast root. */
#define NORM_SLACK 0x1p-17F
/* For dividing by the scale, or multiplying by a reciprocal, in either place. */
#define DIVISION_SLACK 0x1p-21F
/* A power of two makes every order exact, so ties must go to even. Larger inputs saturate. */
#define STATIC_SCALE 0x1p-5F

/* For functions that take a type as a constant, so that the conversions fold. */
#define FOLDED static inline __attribute__((always_inline))

typedef struct {
    float value; /* the contract's */
    float low, high;
} Range;

typedef struct {
    const Problem *problem;
    RowWork work;
    const GateRange *gates;
    Range tensor_peak;
} Job;

FOLDED Range range_between(float value, float a, float b)
{
    return (Range){value, a < b ? a : b, a < b ? b : a};
}

/* `by` is positive. */
FOLDED Range range_times(Range range, Range by)
{
    return (Range){range.value * by.value, range.low * (range.low < 0 ? by.high : by.low),
                   range.high * (range.high < 0 ? by.low : by.high)};
}

/* The contract rounds here, and other libraries do not. */
FOLDED Range range_rounded(ElementType type, Range range)
{
    float low = format_round(type, range.low);
    float high = format_round(type, range.high);
    return (Range){format_round(type, range.value), MIN(low, range.low), MAX(high, range.high)};
}

static Range peak_of(const Range *ranges, int64_t count)
{
    Range peak = {0};
    for (const Range *range = ranges; range < ranges + count; range++) {
        peak.value = MAX(peak.value, fabsf(range->value));
        peak.low = MAX(peak.low, MAX(range->low, -range->high));
        peak.high = MAX(peak.high, MAX(range->high, -range->low));
    }
    return peak;
}

/* Rows differ in size. One in 16 is zero, one as small as eps, and one past any limit on amax. */
static float row_size(const RowWork *work, int64_t row)
{
    static const float sizes[] = {1, 0.25F, 0,      0x1p-9F, 200, 2, 0.5F, 4,
                                  1, 3,     0.125F, 1,       8,   2, 1,    0.5F};
    if (work->scaling == SCALE_TENSOR) /* whose unit of zeros is the tensor of one element */
        return work->rows * work->width == 1 ? 0 : MIN(sizes[row % 16], 4);
    return work->gate && sizes[row % 16] > 0 ? CLAMP(sizes[row % 16], 0.5F, 2) : sizes[row % 16];
}

FOLDED void draw_row(const Job *job, ElementType type, int buffer, int64_t row)
{
    const RowWork *work = &job->work;
    int64_t columns = job->problem->buffers[buffer].columns;
    uint16_t *codes = job->problem->input[buffer];
    uint64_t stream = random_bits(job->problem->seed, buffer);
    float size = row_size(work, row);
    bool sweeps = work->scaling == SCALE_STATIC && work->step == STEP_NONE;
    for (int64_t column = 0, at = row * columns; column < columns; column++, at++) {
        bool in_zero_group = row % 4 == 1 && column / GROUP_COLUMNS % 8 == 1;
        float value = random_normal(stream, at) * (in_zero_group    ? 0
                                                   : at % 509 == 37 ? 16 * size
                                                                    : size);
        codes[at] = (uint16_t)format_encode(type, value);
        /* Every finite code of the type comes up once in 2^18 elements. */
        uint16_t swept = (uint16_t)(at / 4 * 40503);
        if (sweeps && at % 4 == 3 && isfinite(format_decode(type, swept)))
            codes[at] = swept;
    }
}

FOLDED float input_at(const Job *job, ElementType type, int buffer, int64_t index)
{
    return (float)element_get(type, job->problem->input[buffer], index);
}

FOLDED void read_row(const Job *job, ElementType type, int64_t row, Range *ranges)
{
    const RowWork *work = &job->work;
    for (int64_t column = 0; column < work->width; column++) {
        int64_t at = row * work->stride + column;
        float x = input_at(job, type, ROWS_X, at);
        if (job->gates) {
            GateRange f = job->gates[element_code(type, job->problem->input[ROWS_X], at)];
            float u = input_at(job, type, ROWS_X, at + work->width);
            ranges[column] =
                range_rounded(type, range_between(f.rounded * u, f.low * u, f.high * u));
        } else if (work->step == STEP_ADD_NORM) {
            at = row * work->width + column;
            float z = x + input_at(job, type, ROWS_RESIDUAL, at);
            problem_expect_between(job->problem, type, ROWS_RESIDUAL, at, z, z, z);
            ranges[column] = range_between(format_round(type, z), format_round(type, z), z);
        } else {
            ranges[column] = (Range){x, x, x};
        }
    }
}

static Range inverse_rms(const RowWork *work, const Range *ranges)
{
    double rounded = 0;
    double unrounded = 0;
    for (const Range *z = ranges; z < ranges + work->width; z++) {
        double exact = z->value == z->low ? z->high : z->low;
        rounded += (double)z->value * z->value;
        unrounded += exact * exact;
    }
    float factor = (float)(1 / sqrt(rounded / (double)work->width + work->eps));
    Range range = range_between(factor, factor,
                                (float)(1 / sqrt(unrounded / (double)work->width + work->eps)));
    return range_times(range, (Range){1, 1 - NORM_SLACK, 1 + NORM_SLACK});
}

FOLDED void normalise(const Job *job, ElementType type, Range *ranges)
{
    const RowWork *work = &job->work;
    Range factor = inverse_rms(work, ranges);
    for (int64_t column = 0; column < work->width; column++) {
        Range n = range_times(ranges[column], factor);
        float w = input_at(job, type, ROWS_W, column) + (work->one_plus ? 1.0F : 0);
        n = work->one_plus ? n : range_rounded(type, n);
        n = range_between(n.value * w, n.low * w, n.high * w);
        ranges[column] = work->scaling ? range_rounded(type, n) : n;
    }
}

static float scale_for(const RowWork *work, float amax)
{
    float bound = (float)work->bound;
    if (work->scaling == SCALE_TOKEN)
        return fmaxf(fminf(amax, work->amax_limit ? (float)work->amax_limit : amax) / bound,
                     1 / (512 * bound));
    return (work->scaling == SCALE_GROUP ? fmaxf(amax, 1e-10F) : amax) / bound;
}

/* Returns the range of the scale's inverse. An index below 0 means that another row has the scale.
 */
static Range expect_scale(const Job *job, Range peak, int64_t index)
{
    float scale = scale_for(&job->work, peak.value);
    float low = scale_for(&job->work, peak.low) * (1 - DIVISION_SLACK);
    float high = scale_for(&job->work, peak.high) * (1 + DIVISION_SLACK);
    /* Libraries differ in the scale of zeros, from 0 to 1, and all mean the same. */
    if (index >= 0)
        problem_expect(job->problem, ROWS_S, index, scale,
                       peak.high == 0 ? 1 : fmaxf(scale - low, high - scale));
    return scale == 0 ? (Range){0} : (Range){1 / scale, 1 / high, 1 / low};
}

FOLDED float code_value(ElementType code, float bound, float value)
{
    return format_round(code, CLAMP(value, -bound, bound));
}

FOLDED void expect_codes(const Job *job, ElementType code, const Range *ranges, int64_t count,
                         Range inverse, int64_t first)
{
    float bound = (float)job->work.bound;
    for (int64_t i = 0; i < count; i++) {
        Range scaled = range_times(ranges[i], inverse);
        float expected = code_value(code, bound, scaled.value);
        float below = expected - code_value(code, bound, scaled.low);
        float above = code_value(code, bound, scaled.high) - expected;
        element_set(code, job->problem->expected[ROWS_Q], first + i, expected);
        job->problem->tolerance[ROWS_Q][first + i] = tolerance_code(fabsf(MAX(below, above)));
    }
}

static void quantise_row(const Job *job, int64_t row, const Range *ranges)
{
    const RowWork *work = &job->work;
    int64_t unit = work->scaling == SCALE_GROUP ? GROUP_COLUMNS : work->width;
    int64_t units = work->width / unit;
    for (int64_t i = 0; i < units; i++) {
        const Range *part = ranges + i * unit;
        Range inverse = {1 / STATIC_SCALE, 1 / STATIC_SCALE, 1 / STATIC_SCALE};
        if (work->scaling == SCALE_TENSOR)
            inverse = expect_scale(job, job->tensor_peak, row ? -1 : 0);
        else if (work->scaling != SCALE_STATIC)
            inverse = expect_scale(job, peak_of(part, unit),
                                   work->column_scales ? i * work->rows + row : row * units + i);
        int64_t first = row * work->width + i * unit;
        if (work->code == TYPE_FP8_OCP)
            expect_codes(job, TYPE_FP8_OCP, part, unit, inverse, first);
        else if (work->code == TYPE_FP8_FNUZ)
            expect_codes(job, TYPE_FP8_FNUZ, part, unit, inverse, first);
        else
            expect_codes(job, TYPE_I8, part, unit, inverse, first);
    }
}

FOLDED void expect_row(const Job *job, ElementType type, int64_t row, Range *ranges)
{
    const RowWork *work = &job->work;
    read_row(job, type, row, ranges);
    if (rows_normalise(work))
        normalise(job, type, ranges);
    if (work->scaling) {
        quantise_row(job, row, ranges);
        return;
    }
    int output = rows_output(work);
    int64_t columns = job->problem->buffers[output].columns;
    for (int64_t column = 0, at = row * columns; column < columns; column++, at++)
        if (column < work->width)
            problem_expect_between(job->problem, type, output, at, ranges[column].value,
                                   ranges[column].low, ranges[column].high);
        else
            problem_expect(job->problem, output, at, input_at(job, type, ROWS_X, at), 0);
}

/* Returns the row's largest magnitude, if the tensor's scale needs it. */
FOLDED float draw_inputs(const Job *job, ElementType type, int64_t row)
{
    const RowWork *work = &job->work;
    draw_row(job, type, ROWS_X, row);
    if (work->step == STEP_ADD_NORM)
        draw_row(job, type, ROWS_RESIDUAL, row);
    float peak = 0;
    for (int64_t column = 0; work->scaling == SCALE_TENSOR && column < work->width; column++)
        peak = MAX(peak, fabsf(input_at(job, type, ROWS_X, row * work->stride + column)));
    return peak;
}

void rows_reference(const Family *family, Problem *problem)
{
    RowWork work = rows_work(family, &problem->shape, &problem->target);
    g_autofree GateRange *gates = work.gate ? gate_ranges(work.gate, work.type) : NULL;
    Job job = {.problem = problem, .work = work, .gates = gates};
    if (work.scaling == SCALE_STATIC)
        element_set(TYPE_F32, problem->input[ROWS_S], 0, STATIC_SCALE);
    for (int64_t i = 0; rows_normalise(&work) && i < work.width; i++)
        element_set(work.type, problem->input[ROWS_W], i,
                    (work.one_plus ? 0 : 1.0F) +
                        0.5F * random_normal(random_bits(problem->seed, ROWS_W), i));
    float peak = 0;
#pragma omp parallel for reduction(max : peak)
    for (int64_t row = 0; row < work.rows; row++)
        peak = fmaxf(peak, work.type == TYPE_F16 ? draw_inputs(&job, TYPE_F16, row)
                                                 : draw_inputs(&job, TYPE_BF16, row));
    job.tensor_peak = (Range){peak, peak, peak};
#pragma omp parallel
    {
        g_autofree Range *ranges = g_new0(Range, work.width);
#pragma omp for
        for (int64_t row = 0; row < work.rows; row++)
            if (work.type == TYPE_F16)
                expect_row(&job, TYPE_F16, row, ranges);
            else
                expect_row(&job, TYPE_BF16, row, ranges);
    }
}
