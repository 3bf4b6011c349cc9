/* A warp-specialised GEMM for Hopper: one warp drives the copy engine, and warpgroups multiply. */
#define WGMMA_N TILE_N
#include "kernels/common/wgmma.hip"
#include "kernels/gemm/hopper_pipeline.hip"

#include "kernels/gemm/hopper_epilogue.hip"

/* The widest run of a tile's columns that always lies within one block of weight scales. */
#define SCALE_RUN ((TILE_N & -TILE_N) < 128 ? (TILE_N & -TILE_N) : 128)
#define SCALE_BLOCKS (SCALE_RUN == TILE_N ? 1 : 2)

/* The block scales of four steps, one in each lane of a quad. */
typedef struct {
    float token[SLABS][2];
    float weight[SCALE_BLOCKS];
} QuadScales;

DEVICE QuadScales load_quad_scales(Gemm g, Tile origin, int warp, int first_step)
{
    QuadScales scales;
    int step = smaller(first_step + lane_id() % 4, step_count(g) - 1);
    UNROLL
    for (int i = 0; i < 2 * SLABS; i++)
        scales.token[i / 2][i % 2] = token_block_scale(
            g, origin.m + warp_row(warp, i / 2) + i % 2 * 8 + lane_id() / 4, step);
    UNROLL
    for (int i = 0; i < SCALE_BLOCKS; i++)
        scales.weight[i] = weight_block_scale(g, origin.n + 128 * i, step);
    return scales;
}

/* Scales are loaded a batch ahead. A narrow tile's steps are short, so it needs a longer batch. */
#define QUADS (SCALING != SCALING_BLOCKS || SLABS * TILE_N > 128 ? 1 : TILE_N > 96 ? 2 : 4)

typedef struct {
    QuadScales quad[QUADS];
} ScaleBatch;

DEVICE ScaleBatch load_scale_batch(Gemm g, Tile origin, int warp, int first_step, int end_step)
{
    ScaleBatch batch = {};
    UNROLL
    for (int i = 0; i < QUADS; i++)
        if (SCALING == SCALING_BLOCKS && first_step + 4 * i < end_step)
            batch.quad[i] = load_quad_scales(g, origin, warp, first_step + 4 * i);
    return batch;
}

DEVICE void start_products(WgmmaSums *sums, u32 stage, int warp, int slab, bool adds)
{
    u32 tokens = shared_at(stage * STAGE_BYTES + (warp / 4 * SLABS + slab) * 64 * STEP_BYTES);
    u32 weights = shared_at(stage * STAGE_BYTES + TOKEN_BYTES);
    UNROLL
    for (int k = 0; k < STEP_BYTES / 32; k++)
        wgmma(sums, describe_swizzled(tokens) + 2 * k,
              SHUFFLED ? describe_blocked(weights) + 16 * k : describe_swizzled(weights) + 2 * k,
              adds || k > 0);
}

#if IS_FP8
/* The factors for one step of a slab: for each run of columns, in the lane's two rows. */
typedef struct {
    float at[TILE_N / SCALE_RUN][2];
} Factors;

DEVICE Factors step_factors(const QuadScales *scales, Tile origin, int slab, int quad_lane)
{
    Factors factors;
    float rows[2];
    float weights[SCALE_BLOCKS];
    UNROLL
    for (int i = 0; i < 2; i++)
        rows[i] = __shfl_sync(~0U, scales->token[slab][i], quad_lane, 4);
    UNROLL
    for (int i = 0; i < SCALE_BLOCKS; i++)
        weights[i] = __shfl_sync(~0U, scales->weight[i], quad_lane, 4);
    UNROLL
    for (int i = 0; i < 2 * (TILE_N / SCALE_RUN); i++)
        factors.at[i / 2][i % 2] =
            rows[i % 2] *
            ((origin.n & 127) + i / 2 * SCALE_RUN < 128 ? weights[0] : weights[SCALE_BLOCKS - 1]);
    return factors;
}

/*
 * The FP8 units keep about 14 bits, so each step is summed apart and then added in f32. One
 * consumer adds while the other multiplies.
 */
DEVICE void multiply_tile(Gemm g, Schedule schedule, Tile origin, int warp, ScaleBatch coming,
                          Cursor *cursor, TileSums *sums)
{
    *sums = TileSums{};
    WgmmaSums product;
    ScaleBatch batch = {};
    for (int quad = schedule.first_step; quad < schedule.end_step; quad += 4) {
        if ((quad - schedule.first_step) % (4 * QUADS) == 0) {
            batch = coming;
            coming = load_scale_batch(g, origin, warp, quad + 4 * QUADS, schedule.end_step);
        } else {
            UNROLL
            for (int i = 1; i < QUADS; i++)
                batch.quad[i - 1] = batch.quad[i];
        }
        NO_UNROLL
        for (int turn = 0; turn < smaller(4, schedule.end_step - quad); turn++, advance(cursor)) {
            barrier_wait(filled_barrier(cursor->stage), cursor->phase);
            UNROLL
            for (int slab = 0; slab < SLABS; slab++) {
                wgmma_pin(&product);
                wgmma_begin();
                start_products(&product, cursor->stage, warp, slab, false);
                wgmma_commit();
                Factors factors = SCALING == SCALING_BLOCKS
                                      ? step_factors(batch.quad, origin, slab, turn)
                                      : Factors{};
                WGMMA_WAIT(0);
                wgmma_pin(&product);
                if (slab == SLABS - 1)
                    release_stage(cursor->stage);
                UNROLL
                for (int i = 0; i < TILE_N / 2; i++)
                    sums->slab[slab].value[i] +=
                        product.value[i] *
                        (SCALING == SCALING_BLOCKS ? factors.at[2 * i / SCALE_RUN][i / 2 % 2] : 1);
            }
        }
    }
}
#else
/* One step's products stay in flight while the next are started. */
DEVICE void multiply_tile(Gemm, Schedule schedule, Tile, int warp, ScaleBatch, Cursor *cursor,
                          TileSums *sums)
{
    u32 previous = 0;
    NO_UNROLL
    for (int step = schedule.first_step; step < schedule.end_step; step++, advance(cursor)) {
        barrier_wait(filled_barrier(cursor->stage), cursor->phase);
        wgmma_begin();
        UNROLL
        for (int slab = 0; slab < SLABS; slab++)
            start_products(&sums->slab[slab], cursor->stage, warp, slab,
                           step > schedule.first_step);
        wgmma_commit();
        WGMMA_WAIT(1);
        if (step > schedule.first_step)
            release_stage(previous);
        previous = cursor->stage;
    }
    WGMMA_WAIT(0);
    release_stage(previous);
    UNROLL
    for (int slab = 0; slab < SLABS; slab++)
        wgmma_pin(&sums->slab[slab]);
}
#endif

DEVICE void consume(Gemm g, Schedule schedule, int warp, const TensorMap *output)
{
    Cursor cursor = {0, 0};
    u32 piece_turn = 0;
    Tile next = tile_origin(schedule, schedule.first);
    ScaleBatch first_scales =
        load_scale_batch(g, next, warp, schedule.first_step, schedule.end_step);
    TileSums sums;
    for (u32 index = schedule.first; index < schedule.count; index += schedule.stride) {
        Tile origin = next;
        EpilogueScales scales = load_epilogue_scales(g, origin, warp);
        multiply_tile(g, schedule, origin, warp, first_scales, &cursor, &sums);
        if (index + schedule.stride < schedule.count) {
            next = tile_origin(schedule, index + schedule.stride);
            first_scales = load_scale_batch(g, next, warp, schedule.first_step, schedule.end_step);
        }
        share_columns(&scales, warp, SPLITS == 1 || schedule.rank == 0);
#if SPLITS == 1
        store_tile(&sums, &scales, origin, warp, output, &piece_turn);
#else
        reduce_tile(g, &sums, &scales, origin, warp, schedule.rank);
        break;
#endif
    }
    TMA_WAIT_READS(0);
}

extern "C" __global__
#if CLUSTER > 1
__cluster_dims__(CLUSTER, 1, 1)
#endif
    __launch_bounds__(BLOCK, CONSUMERS == 2 ? 1 : 2) void gemm_hopper(MAP_PARAMETER tokens,
                                                                      MAP_PARAMETER weights,
                                                                      MAP_PARAMETER output,
                                                                      u32 stage_bytes,
                                                                      GEMM_PARAMETERS)
{
    Gemm g = {GEMM_ARGUMENTS};
    int warp = wave_id();
    if (warp == 0 && elect_lane()) {
        map_prefetch(&weights);
        map_prefetch(&tokens);
    }
    Schedule schedule = make_schedule(g);
    if (warp == CONSUMER_WARPS)
        init_barriers();
    sync_block();
    /* Another block's barriers may be used only after this. A split K waits for it much later. */
    if (CLUSTER > 1)
        cluster_arrive();
    if (SHARERS > 1)
        cluster_wait();

    if (warp >= CONSUMER_WARPS) {
        if (CONSUMERS == 2)
            GIVE_UP_REGISTERS(40);
        if (warp == CONSUMER_WARPS && elect_lane())
            produce(schedule, &tokens, &weights, stage_bytes);
        if (SPLITS > 1)
            cluster_wait();
    } else {
        if (CONSUMERS == 2)
            TAKE_REGISTERS(232);
        if (SPLITS == 1 && warp == 0 && elect_lane())
            map_prefetch(&output);
        consume(g, schedule, warp, &output);
    }
    /* No block may leave while another can still signal it. */
    if (SHARERS > 1) {
        cluster_arrive();
        cluster_wait();
    }
}
