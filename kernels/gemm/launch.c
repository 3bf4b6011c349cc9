#include "kernels/gemm/launch.h"

#define REDUCE_BLOCK 256
#define MAX_PARTIALS (INT64_C(1) << 28)

/* Rates for one CU, fitted to an H100; other GPUs have more CUs of much the same rates. */
#define MEMORY_BYTES_PER_US 21e3
#define SHARED_CACHE_BYTES_PER_US 80e3
#define LONE_CACHE_BYTES_PER_US 160e3
#define LAUNCH_US 1.4
#define REDUCE_US 2.5

static bool add_launch(const Request *request, Launch launch, int splits, Address partials,
                       Plan *plan, GError **error)
{
    Gemm gemm = gemm_of(request->family, request->shape, request->target);
    g_autofree char *defines =
        g_strdup_printf("OPERAND=%d SCALING=%d SHUFFLED=%d BIAS=%d RAGGED=%d SPLIT=%d %s",
                        gemm.operand, gemm.scaling, gemm.shuffled, gemm.has_bias,
                        gemm.k_bytes % STEP_BYTES != 0, splits > 1, launch.defines);
    const Address *buffers = request->buffers;
    const Arg shared_args[] = {POINTER(buffers[GEMM_C]),
                               POINTER(buffers[GEMM_A]),
                               POINTER(buffers[GEMM_W]),
                               POINTER(buffers[GEMM_A_SCALE]),
                               POINTER(buffers[GEMM_W_SCALE]),
                               POINTER(buffers[GEMM_BIAS]),
                               POINTER(partials),
                               INTEGER(gemm.m),
                               INTEGER(gemm.n),
                               INTEGER(gemm.k_bytes),
                               INTEGER(splits)};
    Arg *end = launch.args;
    while (end->kind != ARG_END)
        end++;
    memcpy(end, shared_args, sizeof shared_args);
    launch.defines = defines;
    return gemm.m == 0 || plan_launch(plan, request->target, &launch, error);
}

bool gemm_launch(const Request *request, Launch launch, int splits, Plan *plan, GError **error)
{
    if (splits == 1)
        return add_launch(request, launch, 1, (Address){0}, plan, error);
    int64_t outputs = request->shape->value[GEMM_M] * request->shape->value[GEMM_N];
    if (outputs * splits > MAX_PARTIALS)
        return fail(error, "the output is too large to keep %d partial results of", splits);
    Address partials = plan_reserve(plan, SPACE_WORK, splits * outputs * (int64_t)sizeof(float));
    Launch reduce = {.source = "kernels/gemm/reduce.hip",
                     .entry = "gemm_reduce",
                     .defines = "",
                     .grid = {ceil_div(outputs, REDUCE_BLOCK)},
                     .block = {REDUCE_BLOCK}};
    return add_launch(request, launch, splits, partials, plan, error) &&
           add_launch(request, reduce, splits, partials, plan, error);
}

bool gemm_fits_vectors(const Gemm *gemm, int splits, GError **error)
{
    if (gemm->k_bytes % 16)
        return fail(error, "needs K to be a multiple of %d", 16 / format_of(gemm->operand).bytes);
    return splits <= gemm->steps || fail(error, "K is too short for %d splits", splits);
}

bool gemm_fits_matrix_unit(const Gemm *gemm, const Target *target, int splits, GError **error)
{
    if (gemm_is_fp8(gemm) && !(target->features & FEATURE_MATRIX_FP8))
        return fail(error, "%s has no FP8 matrix instructions", target->arch);
    return gemm_fits_vectors(gemm, splits, error);
}

double gemm_step_us(const Target *target, int64_t tile_m, int64_t tile_n)
{
    const double wgmma_outputs_per_us = 57e3;
    return (double)(tile_m * tile_n) / wgmma_outputs_per_us *
           (target->features & FEATURE_HOPPER ? 1 : 2);
}

double gemm_estimate_us(const Gemm *gemm, const Target *target, GemmCost cost)
{
    double cus = target->cu_count;
    double output_bytes = (double)(gemm->m * gemm->n) * (cost.splits > 1 ? 4 * cost.splits : 2);
    double memory_us = ((double)((gemm->m + gemm->n) * gemm->k_bytes) + output_bytes) /
                       (cus * MEMORY_BYTES_PER_US);
    double turns =
        (double)ceil_div(cost.blocks, cost.usable_cus ? cost.usable_cus : target->cu_count);
    double cache_us =
        cost.block_bytes * fmax((double)cost.blocks / (cus * SHARED_CACHE_BYTES_PER_US),
                                turns / LONE_CACHE_BYTES_PER_US);
    /* A limit that is nearly reached costs something too, which a plain maximum would miss. */
    double busy_us =
        pow(pow(memory_us, 4) + pow(cache_us, 4) + pow(turns * cost.block_us, 4), 0.25);
    double reduce_us =
        cost.splits > 1 ? REDUCE_US + output_bytes / (cus * SHARED_CACHE_BYTES_PER_US) : 0;
    return LAUNCH_US + cost.fixed_us + busy_us + reduce_us;
}
