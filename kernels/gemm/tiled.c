/* The variants on tiled.hip: mfma takes K whole, and splitk cuts it across blocks. */
#include "kernels/gemm/launch.h"

#define BLOCK 256
#define STEP_LATENCY_US 0.3

enum { TILE_M, TILE_N, STAGES, SPLITS };

typedef struct {
    int splits;
    int waves_m; /* 0 if the waves cannot share out the tile */
    int shared_bytes;
    int64_t tiles;
} Tiling;

/* Shuffled weights go straight to the wave that uses them, so there no two waves share them. */
static int waves_along_m(const Gemm *gemm, const Target *target, const int *value)
{
    int waves = BLOCK / target->lanes;
    const int preferred[] = {gemm->shuffled ? 1 : 2, 2, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++)
        if (value[TILE_M] / preferred[i] >= target->lanes / 4 &&
            value[TILE_N] * preferred[i] / waves >= 16)
            return preferred[i];
    return 0;
}

static bool lay_out(const Gemm *gemm, const Target *target, const Config *config, Tiling *tiling,
                    GError **error)
{
    const int *value = config->value;
    *tiling = (Tiling){
        .splits = MAX(value[SPLITS], 1),
        .waves_m = waves_along_m(gemm, target, value),
        .shared_bytes =
            value[STAGES] * (value[TILE_M] + (gemm->shuffled ? 0 : value[TILE_N])) * STEP_BYTES,
        .tiles = ceil_div(gemm->m, value[TILE_M]) * ceil_div(gemm->n, value[TILE_N])};
    if (value[SPLITS] == 1 && target->features & FEATURE_MFMA)
        return fail(error, "with one split, this is the mfma variant");
    if (!tiling->waves_m)
        return fail(error, "the tile is too small for a block's waves");
    if (value[TILE_M] * value[TILE_N] > (target->lanes == 64 ? 256 * 128 : 128 * 128) ||
        tiling->shared_bytes > target->shared_bytes)
        return fail(error, "needs more shared memory or registers than a block has");
    return gemm_fits_matrix_unit(gemm, target, tiling->splits, error);
}

static double estimate_us(const Request *request, const Config *config)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const Target *target = request->target;
    const int *value = config->value;
    Tiling tiling;
    if (!lay_out(&gemm, target, config, &tiling, NULL))
        return INFINITY;
    double steps = (double)ceil_div(gemm.steps, tiling.splits);
    int64_t blocks = tiling.tiles * tiling.splits;
    /* Blocks that share a CU fill each other's waits. */
    int room = MIN(target->shared_bytes / tiling.shared_bytes,
                   value[TILE_M] * value[TILE_N] > 128 * 128 ? 1 : 2);
    double together = (double)MIN(room, ceil_div(MAX(blocks, 1), target->cu_count));
    double multiply_us = gemm_step_us(target, value[TILE_M], value[TILE_N]) *
                         (target->features & FEATURE_HOPPER ? 4 : 1);
    GemmCost cost = {
        .blocks = blocks,
        .block_bytes = steps * (double)(MIN(gemm.m, value[TILE_M]) + value[TILE_N]) * STEP_BYTES,
        .block_us =
            steps * (multiply_us + STEP_LATENCY_US * (value[STAGES] == 1 ? 1.2 : 1) / together),
        .fixed_us = 2,
        .splits = tiling.splits};
    return gemm_estimate_us(&gemm, target, cost);
}

static bool plan_tiled(const Request *request, const Config *config, Plan *plan, GError **error)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const int *value = config->value;
    Tiling tiling;
    if (!lay_out(&gemm, request->target, config, &tiling, error))
        return false;
    g_autofree char *defines =
        g_strdup_printf("TILE_M=%d TILE_N=%d STAGES=%d WAVES_M=%d", value[TILE_M], value[TILE_N],
                        value[STAGES], tiling.waves_m);
    Launch launch = {.source = config->variant->source,
                     .entry = "gemm_tiled",
                     .defines = defines,
                     .grid = {tiling.tiles, tiling.splits},
                     .block = {BLOCK},
                     .shared_bytes = tiling.shared_bytes};
    return gemm_launch(request, launch, tiling.splits, plan, error);
}

#define TILE_PARAMS                                                                                \
    {.name = "tile_m", .help = TILE_M_HELP, VALUES(32, 64, 128, 256)},                             \
        {.name = "tile_n", .help = TILE_N_HELP, VALUES(32, 64, 128, 256)},                         \
    {                                                                                              \
        .name = "stages", .help = "copies of the tile in shared memory; 2 saves a barrier",        \
        VALUES(1, 2)                                                                               \
    }

const Variant gemm_mfma_variant = {
    .name = "mfma",
    .summary = "pipelined tiles on AMD's matrix instructions",
    .source = "kernels/gemm/tiled.hip",
    .params = (const Param[]){TILE_PARAMS, {0}},
    .needs = FEATURE_MFMA,
    .estimate_us = estimate_us,
    .plan = plan_tiled,
};

const Variant gemm_splitk_variant = {
    .name = "splitk",
    .summary = "pipelined tiles with K cut across blocks, then a reduction",
    .source = "kernels/gemm/tiled.hip",
    .params = (const Param[]){TILE_PARAMS,
                              {.name = "splits", .help = SPLITS_HELP, VALUES(1, 2, 3, 4, 6, 8, 16)},
                              {0}},
    .needs = FEATURE_MATRIX,
    .estimate_us = estimate_us,
    .plan = plan_tiled,
};
