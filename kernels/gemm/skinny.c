#include "kernels/gemm/launch.h"

#define MAX_TOKENS 256
#define ROUND_TRIP_US 1.1
#define LOADED_BYTES_PER_US 43e3 /* by one CU, half a cache line at a time */
#define WAVE_REGISTERS 2048      /* that the waves on a CU share, for each lane */
#define OTHER_REGISTERS 40

enum { TILE_M, TILE_N, WAVES, DEPTH, SPLITS };

static int shared_bytes(const int *value)
{
    return value[WAVES] * value[TILE_M] * (value[TILE_N] + 4) * (int)sizeof(float);
}

static int registers(const Gemm *gemm, const Target *target, const int *value)
{
    int lanes = target->lanes;
    int scales =
        gemm->scaling == SCALING_BLOCKS ? 1 + value[TILE_M] * (lanes == 64 ? 1 : 4) / 16 : 0;
    int step = (value[TILE_M] + value[TILE_N]) * STEP_BYTES / 4 / lanes + scales;
    return value[DEPTH] * step + value[TILE_N] / 2 + value[TILE_M] * value[TILE_N] / lanes +
           OTHER_REGISTERS;
}

static bool applies(const Gemm *gemm, const Target *target, const int *value, GError **error)
{
    if (gemm->m > MAX_TOKENS)
        return fail(error, "is for M up to %d", MAX_TOKENS);
    if (value[TILE_M] < target->lanes / 4)
        return fail(error, "this device's matrix instructions take %d tokens", target->lanes / 4);
    if (value[WAVES] * target->lanes > 1024 || shared_bytes(value) > target->shared_bytes ||
        registers(gemm, target, value) > MIN(WAVE_REGISTERS / value[WAVES], 200))
        return fail(error, "needs more threads, shared memory or registers than a block has");
    return gemm_fits_matrix_unit(gemm, target, value[SPLITS], error);
}

static double estimate_us(const Request *request, const Config *config)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const Target *target = request->target;
    const int *value = config->value;
    int64_t steps = ceil_div(gemm.steps, value[SPLITS]);
    int64_t wave_steps = ceil_div(steps, value[WAVES]);
    if (!applies(&gemm, target, value, NULL) || value[DEPTH] > wave_steps ||
        value[WAVES] >= MAX(2 * steps, 3))
        return INFINITY;
    int64_t tokens = MIN(gemm.m, value[TILE_M]);
    int64_t blocks =
        ceil_div(gemm.m, value[TILE_M]) * ceil_div(gemm.n, value[TILE_N]) * value[SPLITS];
    int64_t turns = ceil_div(MAX(blocks, 1), target->cu_count);
    int64_t rounds =
        ceil_div(turns, WAVE_REGISTERS / value[WAVES] / registers(&gemm, target, value));
    double waiting_us =
        ROUND_TRIP_US * (double)(ceil_div(wave_steps, value[DEPTH]) * rounds) / (double)turns;
    double loading_us =
        (double)(steps * (tokens + value[TILE_N]) * STEP_BYTES) / LOADED_BYTES_PER_US;
    double multiplying_us = 3 * (double)steps * gemm_step_us(target, value[TILE_M], value[TILE_N]);
    GemmCost cost = {.blocks = blocks,
                     .block_bytes = (double)(steps * (2 * tokens + value[TILE_N]) * STEP_BYTES),
                     .block_us = fmax(waiting_us, fmax(loading_us, multiplying_us)),
                     .fixed_us = 0.23 + shared_bytes(value) / 30e3,
                     .splits = value[SPLITS]};
    return gemm_estimate_us(&gemm, target, cost);
}

static bool plan_skinny(const Request *request, const Config *config, Plan *plan, GError **error)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const int *value = config->value;
    g_autofree char *defines =
        g_strdup_printf("TILE_M=%d TILE_N=%d WAVES=%d DEPTH=%d", value[TILE_M], value[TILE_N],
                        value[WAVES], value[DEPTH]);
    Launch launch = {
        .source = config->variant->source,
        .entry = "gemm_skinny",
        .defines = defines,
        .grid = {ceil_div(gemm.n, value[TILE_N]), ceil_div(gemm.m, value[TILE_M]) * value[SPLITS]},
        .block = {value[WAVES] * request->target->lanes},
        .shared_bytes = shared_bytes(value)};
    return applies(&gemm, request->target, value, error) &&
           gemm_launch(request, launch, value[SPLITS], plan, error);
}

const Variant gemm_skinny_variant = {
    .name = "skinny",
    .summary = "for decode: weights stream from memory straight into matrix operands",
    .source = "kernels/gemm/skinny.hip",
    .params =
        (const Param[]){
            [TILE_M] = {.name = "tile_m", .help = TILE_M_HELP, VALUES(8, 16, 32, 64)},
            [TILE_N] = {.name = "tile_n", .help = TILE_N_HELP, VALUES(16, 32, 64)},
            [WAVES] = {.name = "waves",
                       .help = "waves that share out a tile's K",
                       VALUES(2, 4, 8, 16)},
            [DEPTH] = {.name = "depth",
                       .help = "steps of 128 bytes that a wave keeps in flight",
                       VALUES(1, 2, 3, 4)},
            [SPLITS] = {.name = "splits", .help = SPLITS_HELP " across blocks", VALUES(1, 2, 4, 8)},
            {0}},
    .needs = FEATURE_MATRIX,
    .estimate_us = estimate_us,
    .plan = plan_skinny,
};
