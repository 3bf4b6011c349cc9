#include "kernels/gemm/launch.h"

#define MIN_STAGES 3
#define MAX_STAGES 16
#define BARRIER_BYTES (8 * (2 * MAX_STAGES + 1))
/* What each of two blocks on one SM can have. */
#define HALF_SHARED_BYTES (113 * 1024)
#define UNIT_BYTES 512

enum { TILE_M, TILE_N, CLUSTER_M, CLUSTER_N, SPLITS, STAGING };

typedef struct {
    int consumers;
    int cluster;
    int64_t tiles; /* of a whole cluster */
    int64_t resident_clusters;
    int token_rows; /* that the copy engine loads for a stage */
    int piece_n;
    int stages;
    int epilogue_bytes;
    int columns_bytes;
    int shared_bytes;
} Geometry;

static bool check_tile(const Gemm *gemm, const int *value, GError **error)
{
    int slabs = value[TILE_M] == 256 ? 2 : 1;
    int sum_registers = (slabs + gemm_is_fp8(gemm)) * value[TILE_N] / 2;
    int sharers = value[CLUSTER_M] * value[CLUSTER_N];
    if (gemm->n % 8)
        return fail(error, "needs N to be a multiple of 8");
    if (sum_registers > (value[TILE_M] == 64 ? 128 : 192) ||
        (gemm_is_fp8(gemm) && value[TILE_N] > 192))
        return fail(error, "the tile's sums do not fit in registers");
    if (value[SPLITS] > 1 && (sharers > 1 || slabs > 1 || value[STAGING]))
        return fail(error, "a split K goes with no other cluster, no staging and tile_m up to 128");
    if (sharers > 4 || value[TILE_N] / value[CLUSTER_M] % (gemm->shuffled ? 16 : 8))
        return fail(error, "the tile does not divide among this cluster");
    return gemm_fits_vectors(gemm, value[SPLITS], error);
}

static int epilogue_bytes(const int *value, const Geometry *geometry)
{
    if (value[SPLITS] > 1)
        return (int)round_up(value[TILE_M] / 16 * (value[TILE_N] / 8), value[SPLITS]) * UNIT_BYTES;
    int whole = value[TILE_M] * value[TILE_N] * 2;
    return value[STAGING] ? whole
                          : MIN(whole, 4 * geometry->consumers * 2 * 16 * geometry->piece_n * 2);
}

/* A cluster lies within one group of SMs. The groups' sizes differ from chip to chip, but are even.
 */
static int usable_cus(const Target *target, int cluster)
{
    return cluster <= 2 ? target->cu_count : target->cu_count * 10 / 11;
}

static bool lay_out(const Gemm *gemm, const Target *target, const int *value, Geometry *geometry,
                    GError **error)
{
    if (!check_tile(gemm, value, error))
        return false;
    int tile_m = value[TILE_M];
    int tile_n = value[TILE_N];
    int cluster = value[CLUSTER_M] * value[CLUSTER_N] * value[SPLITS];
    *geometry = (Geometry){.consumers = tile_m == 64 ? 1 : 2,
                           .cluster = cluster,
                           .tiles = ceil_div(gemm->m, (int64_t)tile_m * value[CLUSTER_M]) *
                                    ceil_div(gemm->n, (int64_t)tile_n * value[CLUSTER_N]),
                           .resident_clusters = usable_cus(target, cluster) / cluster,
                           .token_rows = value[CLUSTER_N] > 1
                                             ? tile_m
                                             : (int)MIN(tile_m, round_up(MAX(gemm->m, 1), 8)),
                           .piece_n = MIN(tile_n & -tile_n, 64)};
    geometry->epilogue_bytes = epilogue_bytes(value, geometry);
    geometry->columns_bytes =
        geometry->consumers * ((gemm->scaling == SCALING_ROWS) + gemm->has_bias) * tile_n * 4;

    int room = target->shared_bytes;
    if (geometry->consumers == 1 && geometry->tiles > geometry->resident_clusters) {
        room = HALF_SHARED_BYTES;
        geometry->resident_clusters *= 2;
    }
    int others = geometry->epilogue_bytes + geometry->columns_bytes + BARRIER_BYTES;
    int stage_bytes = (tile_m + tile_n) * STEP_BYTES;
    geometry->stages = MIN((room - others) / stage_bytes, MAX_STAGES);
    geometry->shared_bytes = others + geometry->stages * stage_bytes;
    return geometry->stages >= MIN_STAGES ||
           fail(error, "shared memory holds fewer than %d stages", MIN_STAGES);
}

/* Such a config runs, but another one does the same better. */
static bool is_pointless(const Gemm *gemm, const int *value, const Geometry *geometry)
{
    bool one_turn = geometry->tiles <= geometry->resident_clusters;
    bool small_tile = value[TILE_M] * value[TILE_N] <= 128 * 128;
    return (value[TILE_M] * value[CLUSTER_M] > 64 &&
            value[TILE_M] * value[CLUSTER_M] >= 2 * gemm->m) ||
           (value[SPLITS] > 1 ? !one_turn : small_tile && !value[STAGING]);
}

/* Multicast spares the cache its reads, but not the network its traffic. */
static double shared_load(double rows, int sharers)
{
    return rows * (0.85 + 0.15 / sharers);
}

static double estimate_us(const Request *request, const Config *config)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const Target *target = request->target;
    const int *value = config->value;
    Geometry geometry;
    if (!lay_out(&gemm, target, value, &geometry, NULL) || is_pointless(&gemm, value, &geometry))
        return INFINITY;
    GemmCost cost = {.blocks = geometry.tiles * geometry.cluster,
                     .usable_cus = usable_cus(target, geometry.cluster)};
    double steps = (double)ceil_div(gemm.steps, value[SPLITS]);
    double tokens = (double)MIN(gemm.m, value[TILE_M]);
    /* A narrow product waits for shared memory. */
    double step_us =
        gemm_step_us(target, value[TILE_M], MAX(value[TILE_N], 28 + value[TILE_N] * 3 / 4));
    if (gemm_is_fp8(&gemm))
        step_us *= value[TILE_M] == 256 ? 1.29 : 1.21;
    /* A lone consumer has no other to multiply while it adds. */
    if (gemm_is_fp8(&gemm) && geometry.consumers == 1)
        step_us += cost.blocks > cost.usable_cus ? 0.05 : 0.1;
    double epilogue_us = tokens * value[TILE_N] / (value[SPLITS] > 1 ? 9.6e3 : 48e3);
    cost.block_bytes =
        steps * STEP_BYTES *
        (shared_load(tokens, value[CLUSTER_N]) + shared_load(value[TILE_N], value[CLUSTER_M]));
    cost.block_us = steps * step_us * (geometry.stages < 4 ? 1.02 : 1) + epilogue_us;
    cost.fixed_us = 1.05 + (value[CLUSTER_M] * value[CLUSTER_N] > 1 ? 0.2 : 0) + epilogue_us;
    return gemm_estimate_us(&gemm, target, cost);
}

static TensorMap map_rows(Address base, int64_t rows, int64_t row_bytes, int box_rows)
{
    return (TensorMap){.base = base,
                       .element_bytes = 1,
                       .rank = 2,
                       .size = {row_bytes, rows},
                       .stride_bytes = {1, row_bytes},
                       .box = {STEP_BYTES, box_rows},
                       .swizzle_bytes = STEP_BYTES};
}

/* The shuffle is made of the blocks of 8 rows by 16 bytes that wgmma reads; the copy only sorts
 * them. */
static TensorMap map_shuffled(Address base, int64_t rows, int64_t row_bytes, int box_rows)
{
    return (TensorMap){.base = base,
                       .element_bytes = 1,
                       .rank = 4,
                       .size = {128, row_bytes / 16, 2, rows / 16},
                       .stride_bytes = {1, 256, 128, 16 * row_bytes},
                       .box = {128, STEP_BYTES / 16, 2, box_rows / 16}};
}

static bool plan_hopper(const Request *request, const Config *config, Plan *plan, GError **error)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    const int *value = config->value;
    Geometry geometry;
    if (!lay_out(&gemm, request->target, value, &geometry, error))
        return false;
    TensorMap tokens = map_rows(request->buffers[GEMM_A], gemm.m, gemm.k_bytes,
                                geometry.token_rows / value[CLUSTER_N]);
    TensorMap weights = (gemm.shuffled ? map_shuffled : map_rows)(
        request->buffers[GEMM_W], gemm.n, gemm.k_bytes, value[TILE_N] / value[CLUSTER_M]);
    TensorMap output = {.base = request->buffers[GEMM_C],
                        .element_bytes = 2,
                        .rank = 2,
                        .size = {gemm.n, gemm.m},
                        .stride_bytes = {2, 2 * gemm.n},
                        .box = {geometry.piece_n, 16},
                        .swizzle_bytes = 2 * geometry.piece_n};
    g_autofree char *defines = g_strdup_printf(
        "TILE_M=%d TILE_N=%d CLUSTER_M=%d CLUSTER_N=%d SPLITS=%d STAGES=%d "
        "PIECE_N=%d EPILOGUE_BYTES=%d COLUMNS_BYTES=%d",
        value[TILE_M], value[TILE_N], value[CLUSTER_M], value[CLUSTER_N], value[SPLITS],
        geometry.stages, geometry.piece_n, geometry.epilogue_bytes, geometry.columns_bytes);
    int64_t clusters =
        value[SPLITS] > 1 ? geometry.tiles : MIN(geometry.tiles, geometry.resident_clusters);
    Launch launch = {.source = config->variant->source,
                     .entry = "gemm_hopper",
                     .defines = defines,
                     .grid = {clusters * geometry.cluster},
                     .block = {geometry.consumers == 2 ? 384 : 160},
                     .shared_bytes = geometry.shared_bytes,
                     .args = {MAP(&tokens), MAP(&weights), MAP(&output),
                              INTEGER((geometry.token_rows + value[TILE_N]) * STEP_BYTES)}};
    return gemm_launch(request, launch, 1, plan, error);
}

const Variant gemm_wgmma_variant = {
    .name = "wgmma",
    .summary = "warp-specialised and persistent, on Hopper's wgmma and TMA",
    .source = "kernels/gemm/hopper.hip",
    .params =
        (const Param[]){
            [TILE_M] = {.name = "tile_m", .help = TILE_M_HELP, VALUES(64, 128, 256)},
            [TILE_N] = {.name = "tile_n",
                        .help = TILE_N_HELP,
                        VALUES(32, 48, 64, 80, 96, 112, 128, 144, 160, 192, 224, 256)},
            [CLUSTER_M] = {.name = "cluster_m", .help = "blocks that share weights", VALUES(1, 2)},
            [CLUSTER_N] = {.name = "cluster_n",
                           .help = "blocks that share tokens",
                           VALUES(1, 2, 4)},
            [SPLITS] = {.name = "splits",
                        .help = SPLITS_HELP " within a cluster",
                        VALUES(1, 2, 3, 4, 6, 8)},
            [STAGING] = {.name = "staging",
                         .help = "1 stages the whole output tile, for fewer stages",
                         VALUES(0, 1)},

            {0}},
    .needs = FEATURE_HOPPER,
    .estimate_us = estimate_us,
    .plan = plan_hopper,
};
