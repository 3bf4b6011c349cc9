/* The Hopper GEMM's geometry and shared memory, and the warp that keeps its stages filled. */
#include "kernels/common/hopper.hip"
#include "kernels/gemm/common.hip"

/* Consumers are the warpgroups that multiply. Each takes one or two slabs of 64 tokens. */
#define CONSUMERS (TILE_M == 64 ? 1 : 2)
#define SLABS (TILE_M / 64 / CONSUMERS)
#define CONSUMER_WARPS (4 * CONSUMERS)
/* Only a whole warpgroup can hand its registers over. */
#define BLOCK (CONSUMERS == 2 ? 384 : 160)

/* A cluster's blocks either share operands, as CLUSTER_M by CLUSTER_N tiles, or split K. */
#define SHARERS (CLUSTER_M * CLUSTER_N)
#define CLUSTER (SHARERS * SPLITS)

#define TOKEN_BYTES (TILE_M * STEP_BYTES)
#define STAGE_BYTES (TOKEN_BYTES + TILE_N * STEP_BYTES)

/* Shared memory: the stages, the epilogue's room, each consumer's columns, and the barriers. */
#define EPILOGUE_OFFSET (STAGES * STAGE_BYTES)
#define COLUMNS_OFFSET (EPILOGUE_OFFSET + EPILOGUE_BYTES)
#define BARRIERS_OFFSET (COLUMNS_OFFSET + COLUMNS_BYTES)

DEVICE u32 shared_at(u32 offset)
{
    return shared_address(dynamic_shared()) + offset;
}

DEVICE u32 filled_barrier(u32 stage)
{
    return shared_at(BARRIERS_OFFSET + 8 * stage);
}

DEVICE u32 emptied_barrier(u32 stage)
{
    return filled_barrier(STAGES + stage);
}

DEVICE u32 partials_barrier(void)
{
    return filled_barrier(2 * STAGES);
}

typedef struct {
    u32 stage, phase;
} Cursor;

DEVICE void advance(Cursor *cursor)
{
    if (++cursor->stage == STAGES)
        *cursor = Cursor{0, cursor->phase ^ 1};
}

/* The tiles and steps that fall to this block. Blocks are persistent: each takes every so-manyth.
 */
typedef struct {
    u32 rank; /* in its cluster */
    u32 first, stride, count;
    u32 rows, columns; /* of the clusters' tiles */
    int first_step, end_step;
} Schedule;

DEVICE Schedule make_schedule(Gemm g)
{
    u32 rank = block_id() % CLUSTER;
    u32 split = SPLITS > 1 ? rank : 0;
    u32 rows = (g.m + TILE_M * CLUSTER_M - 1) / (TILE_M * CLUSTER_M);
    u32 columns = (g.n + TILE_N * CLUSTER_N - 1) / (TILE_N * CLUSTER_N);
    return Schedule{rank,
                    block_id() / CLUSTER,
                    block_count() / CLUSTER,
                    rows * columns,
                    rows,
                    columns,
                    (int)(step_count(g) * split / SPLITS),
                    (int)(step_count(g) * (split + 1) / SPLITS)};
}

/* The first row and column of the block's part of a cluster's tile. */
DEVICE Tile tile_origin(Schedule schedule, u32 index)
{
    const u32 band = 2048 / (TILE_M * CLUSTER_M);
    Tile tile = schedule.rows == 1 ? Tile{0, (int)index}
                                   : tile_at(index, schedule.rows, schedule.columns, band);
    u32 rank = SHARERS > 1 ? schedule.rank : 0;
    return Tile{(int)(tile.m * CLUSTER_M + rank / CLUSTER_N) * TILE_M,
                (int)(tile.n * CLUSTER_N + rank % CLUSTER_N) * TILE_N};
}

/* By one lane: spread over the lanes, the hardware would take them in turn with a fence for each.
 */
DEVICE void init_barriers(void)
{
    if (!elect_lane())
        return;
    UNROLL
    for (int stage = 0; stage < STAGES; stage++) {
        barrier_init(filled_barrier(stage), 1);
        barrier_init(emptied_barrier(stage), CONSUMER_WARPS * SHARERS);
    }
    barrier_init(partials_barrier(), 1);
    barriers_publish();
}

/* A stage is refilled in every block that shares it, so each of them must hear that it is free. */
DEVICE void release_stage(u32 stage)
{
    if (SHARERS == 1 && lane_id() == 0)
        barrier_arrive(emptied_barrier(stage));
    if (SHARERS > 1 && lane_id() < SHARERS)
        barrier_arrive_in_block(emptied_barrier(stage), lane_id());
}

/* Each block loads a slice of the operands that it shares, for all who share them. */
DEVICE void produce(Schedule schedule, const TensorMap *tokens, const TensorMap *weights,
                    u32 stage_bytes)
{
    u32 rank_m = schedule.rank / CLUSTER_N % CLUSTER_M;
    u32 rank_n = schedule.rank % CLUSTER_N;
    int token_row = rank_n * (TILE_M / CLUSTER_N);
    int weight_row = rank_m * (TILE_N / CLUSTER_M);
    u16 same_tokens = ((1 << CLUSTER_N) - 1) << rank_m * CLUSTER_N;
    u16 same_weights = (1 | 1 << CLUSTER_N) << rank_n;

    Cursor cursor = {0, 1};
    for (u32 index = schedule.first; index < schedule.count; index += schedule.stride) {
        Tile origin = tile_origin(schedule, index);
        NO_UNROLL
        for (int step = schedule.first_step; step < schedule.end_step; step++, advance(&cursor)) {
            u32 filled = filled_barrier(cursor.stage);
            u32 stage = shared_at(cursor.stage * STAGE_BYTES);
            u32 to = stage + TOKEN_BYTES + weight_row * STEP_BYTES;
            barrier_wait(emptied_barrier(cursor.stage), cursor.phase);
            barrier_expect(filled, stage_bytes);
            if (SHUFFLED)
                tma_load_4d(to, weights, step * (STEP_BYTES / 16), (origin.n + weight_row) / 16,
                            filled, CLUSTER_M > 1, same_weights);
            else
                tma_load_2d(to, weights, step * STEP_BYTES, origin.n + weight_row, filled,
                            CLUSTER_M > 1, same_weights);
            tma_load_2d(stage + token_row * STEP_BYTES, tokens, step * STEP_BYTES,
                        origin.m + token_row, filled, CLUSTER_N > 1, same_tokens);
        }
    }
}
