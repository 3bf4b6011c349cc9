#include "kernels/gemm/launch.h"

/* Plain arithmetic out of shared memory, against a matrix unit. */
#define SLOWDOWN 60

enum { TILE_M, TILE_N, SPLITS };

static int64_t tile_count(const Gemm *gemm, const int *value)
{
    return ceil_div(gemm->m, value[TILE_M]) * ceil_div(gemm->n, value[TILE_N]);
}

static double estimate_us(const Request *request, const Config *config)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const int *value = config->value;
    double steps = (double)ceil_div(gemm.steps, value[SPLITS]);
    int edges = value[TILE_M] + value[TILE_N];
    GemmCost cost = {.blocks = tile_count(&gemm, value) * value[SPLITS],
                     .block_bytes = steps * edges * STEP_BYTES,
                     .block_us =
                         steps * SLOWDOWN *
                         gemm_step_us(request->target, value[TILE_M] + 32, value[TILE_N] + 32),
                     .splits = value[SPLITS]};
    return value[SPLITS] > gemm.steps ? INFINITY : gemm_estimate_us(&gemm, request->target, cost);
}

static bool plan_portable(const Request *request, const Config *config, Plan *plan, GError **error)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const int *value = config->value;
    g_autofree char *defines = g_strdup_printf("TILE_M=%d TILE_N=%d", value[TILE_M], value[TILE_N]);
    Launch launch = {.source = config->variant->source,
                     .entry = "gemm_portable",
                     .defines = defines,
                     .grid = {tile_count(&gemm, value), value[SPLITS]},
                     .block = {256}};
    return gemm_launch(request, launch, value[SPLITS], plan, error);
}

const Variant gemm_portable_variant = {
    .name = "portable",
    .summary = "plain arithmetic, for any device and any K",
    .source = "kernels/gemm/portable.hip",
    .params =
        (const Param[]){[TILE_M] = {.name = "tile_m", .help = TILE_M_HELP, VALUES(16, 32, 64, 128)},
                        [TILE_N] = {.name = "tile_n", .help = TILE_N_HELP, VALUES(16, 32, 64, 128)},
                        [SPLITS] = {.name = "splits", .help = SPLITS_HELP, VALUES(1, 4, 16)},
                        {0}},
    .estimate_us = estimate_us,
    .plan = plan_portable,
};
