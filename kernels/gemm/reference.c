/* The GEMMs' inputs, and their product in f64 from the operands as they were quantised. */
#include "kernels/gemm/gemm.h"

/* One thread's piece of the output, and how much of K it decodes at a time. */
enum { TILE_M = 512, TILE_N = 256, SMALL_TILE_N = 64, PANEL_K = 4 * SCALE_BLOCK };

typedef struct {
    Gemm gemm;
    const Problem *problem;
    const void *plain_weights;
    double values[256]; /* of the 8-bit codes */
    double error_share;
} Reference;

/* Codes spread as a quantiser spreads them: four deviations reach the largest. */
static float code_spread(const Gemm *gemm)
{
    return gemm->scaling == SCALING_NONE ? 1 : format_of(gemm->operand).largest / 4;
}

static void fill_normal(const Problem *problem, int buffer, void *data, float deviation)
{
    const Buffer *about = &problem->buffers[buffer];
    uint64_t stream = random_bits(problem->seed, buffer);
#pragma omp parallel for
    for (int64_t i = 0; i < about->rows * about->columns; i++)
        element_set(about->type, data, i, deviation * random_normal(stream, i));
}

/* Far enough apart that a scale from the wrong place shows. */
static void fill_scales(const Problem *problem, int buffer, float mean)
{
    const Buffer *about = &problem->buffers[buffer];
    uint64_t stream = random_bits(problem->seed, buffer);
    for (int64_t i = 0; i < about->rows * about->columns; i++)
        ((float *)problem->input[buffer])[i] = mean * (0.5F + random_uniform(stream, i));
}

static void shuffle_weights(const Gemm *gemm, const uint8_t *plain, uint8_t *shuffled)
{
    int64_t bytes = format_of(gemm->operand).bytes;
#pragma omp parallel for
    for (int64_t n = 0; n < gemm->n; n++)
        for (int64_t k = 0; k < gemm->k; k += 16 / bytes)
            memcpy(shuffled + gemm_shuffled_index(gemm, n, k) * bytes,
                   plain + (n * gemm->k + k) * bytes, 16);
}

static double scale_of(const Reference *reference, int buffer, int64_t row, int64_t block)
{
    const Gemm *gemm = &reference->gemm;
    const float *scales = reference->problem->input[buffer == GEMM_A ? GEMM_A_SCALE : GEMM_W_SCALE];
    if (gemm->scaling != SCALING_BLOCKS)
        return gemm->scaling == SCALING_ROWS ? scales[row] : 1;
    if (buffer == GEMM_W)
        return scales[row / SCALE_BLOCK * gemm->steps + block];
    return scales[gemm->shuffled ? block * gemm->m + row : row * gemm->steps + block];
}

typedef struct {
    int buffer;
    int64_t first_row;
    int rows;
    double *values;  /* [rows][depth] */
    double *squares; /* each row's sum of squares so far */
} Panel;

static void decode_panel(const Reference *reference, const Panel *panel, int64_t first_k, int depth)
{
    const Gemm *gemm = &reference->gemm;
    const void *codes =
        panel->buffer == GEMM_A ? reference->problem->input[GEMM_A] : reference->plain_weights;
    for (int row = 0; row < panel->rows; row++)
        for (int start = 0; start < depth; start += SCALE_BLOCK) {
            double scale = scale_of(reference, panel->buffer, panel->first_row + row,
                                    (first_k + start) / SCALE_BLOCK);
            int64_t from = (panel->first_row + row) * gemm->k + first_k + start;
            double *to = panel->values + (ptrdiff_t)row * depth + start;
            double squares = 0;
#pragma omp simd reduction(+ : squares)
            for (int k = 0; k < MIN(SCALE_BLOCK, depth - start); k++) {
                to[k] = gemm->operand == TYPE_BF16
                            ? element_get(TYPE_BF16, codes, from + k)
                            : scale * reference->values[((const uint8_t *)codes)[from + k]];
                squares += to[k] * to[k];
            }
            panel->squares[row] += squares;
        }
}

/* What summing may cost, as a share of the size that a sum of these terms usually has. */
static double error_share(const Gemm *gemm, const Target *target)
{
    /* NVIDIA's FP8 units keep about 14 bits. This admits sums of 128 terms there, but not of all K.
     */
    if (gemm_is_fp8(gemm) && target->features & FEATURE_MMA && !target->simulated)
        return 0x1p-7;
    /* Matrix units cut where they should round, so the f32 error grows with K, not with its root.
     */
    return 0x1p-19 + (gemm->operand == TYPE_I8 ? 0 : (double)gemm->k * 0x1p-26);
}

static void expect_tile(const Reference *reference, const Panel *a, const Panel *w,
                        const double *sums)
{
    const Gemm *gemm = &reference->gemm;
    const Problem *problem = reference->problem;
    for (int i = 0; i < a->rows; i++)
        for (int j = 0; j < w->rows; j++) {
            int64_t n = w->first_row + j;
            double bias = gemm->has_bias ? element_get(TYPE_BF16, problem->input[GEMM_BIAS], n) : 0;
            double exact = sums[i * w->rows + j] + bias;
            double slack =
                reference->error_share * sqrt(a->squares[i] * w->squares[j] / (double)gemm->k) +
                0x1p-22 * fabs(exact);
            problem_expect_between(problem, TYPE_BF16, GEMM_C, (a->first_row + i) * gemm->n + n,
                                   (float)exact, (float)(exact - slack), (float)(exact + slack));
        }
}

static void compute_tile(const Reference *reference, int64_t first_m, int64_t first_n, int tile_n,
                         double *scratch)
{
    const Gemm *gemm = &reference->gemm;
    double squares[TILE_M + TILE_N] = {0};
    Panel a = {GEMM_A, first_m, (int)MIN(TILE_M, gemm->m - first_m), scratch, squares};
    Panel w = {GEMM_W, first_n, (int)MIN(tile_n, gemm->n - first_n),
               a.values + (ptrdiff_t)TILE_M * PANEL_K, squares + TILE_M};
    double *sums = w.values + (ptrdiff_t)TILE_N * PANEL_K;
    memset(sums, 0, sizeof(double) * (size_t)a.rows * (size_t)w.rows);
    for (int64_t k = 0; k < gemm->k; k += PANEL_K) {
        int depth = (int)MIN(PANEL_K, gemm->k - k);
        decode_panel(reference, &a, k, depth);
        decode_panel(reference, &w, k, depth);
        reference->problem->multiply_add(a.rows, w.rows, depth, a.values, w.values, sums);
    }
    expect_tile(reference, &a, &w, sums);
}

void gemm_reference(const Family *family, Problem *problem)
{
    Reference reference = {.gemm = gemm_of(family, &problem->shape, &problem->target),
                           .problem = problem};
    const Gemm *gemm = &reference.gemm;
    reference.error_share = error_share(gemm, &problem->target);
    for (uint32_t code = 0; code < G_N_ELEMENTS(reference.values); code++)
        reference.values[code] = format_decode(gemm->operand, code);

    /* Outputs come out about 1 in size, like the bias. */
    float weight_size = 1 / sqrtf((float)gemm->k);
    g_autofree void *plain = gemm->shuffled ? g_malloc((gsize)(gemm->n * gemm->k_bytes)) : NULL;
    reference.plain_weights = plain ? plain : problem->input[GEMM_W];
    fill_normal(problem, GEMM_A, problem->input[GEMM_A], code_spread(gemm));
    fill_normal(problem, GEMM_W, (void *)reference.plain_weights,
                gemm->scaling ? code_spread(gemm) : weight_size);
    fill_normal(problem, GEMM_BIAS, problem->input[GEMM_BIAS], 1);
    fill_scales(problem, GEMM_A_SCALE, 1 / code_spread(gemm));
    fill_scales(problem, GEMM_W_SCALE, weight_size / code_spread(gemm));
    if (plain)
        shuffle_weights(gemm, plain, problem->input[GEMM_W]);

    int tile_n = gemm->m <= TILE_M ? SMALL_TILE_N : TILE_N;
    int64_t columns = ceil_div(gemm->n, tile_n);
#pragma omp parallel
    {
        g_autofree double *scratch = g_new(double, (TILE_M + TILE_N) * PANEL_K + TILE_M * TILE_N);
#pragma omp for schedule(dynamic)
        for (int64_t tile = 0; tile < ceil_div(gemm->m, TILE_M) * columns; tile++)
            compute_tile(&reference, tile / columns * TILE_M, tile % columns * tile_n, tile_n,
                         scratch);
    }
}
