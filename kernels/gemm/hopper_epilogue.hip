/* How the Hopper GEMM's sums reach the output. */

typedef struct {
    WgmmaSums slab[SLABS];
} TileSums;

#define GROUPS (TILE_N / 8)
#define THREAD_COLUMNS ((TILE_N + 127) / 128)

/* Asked for before a tile's first step and used after its last. */
typedef struct {
    float row[SLABS][2];
    Column column[THREAD_COLUMNS];
} EpilogueScales;

/* The first of the warp's sixteen rows of a slab, within the tile. */
DEVICE int warp_row(int warp, int slab)
{
    return (warp / 4 * SLABS + slab) * 64 + warp % 4 * 16;
}

DEVICE EpilogueScales load_epilogue_scales(Gemm g, Tile origin, int warp)
{
    EpilogueScales scales;
    UNROLL
    for (int i = 0; i < 2 * SLABS; i++)
        scales.row[i / 2][i % 2] =
            token_scale(g, origin.m + warp_row(warp, i / 2) + i % 2 * 8 + lane_id() / 4);
    UNROLL
    for (int i = 0; i < THREAD_COLUMNS; i++)
        scales.column[i] = load_column(g, origin.n + i * 128 + thread_id() % 128);
    return scales;
}

/* A consumer's table of the columns' scales, and then of their biases. */
DEVICE float *column_table(int warp)
{
    return (float *)(dynamic_shared() + COLUMNS_OFFSET + warp / 4 * (COLUMNS_BYTES / CONSUMERS));
}

#define BIASES_AT (SCALING == SCALING_ROWS ? TILE_N : 0)

DEVICE void share_columns(const EpilogueScales *scales, int warp, bool adds_bias)
{
    if (COLUMNS_BYTES == 0)
        return;
    sync_warpgroup(warp / 4);
    UNROLL
    for (int i = 0; i < THREAD_COLUMNS; i++) {
        int column = i * 128 + thread_id() % 128;
        if (SCALING == SCALING_ROWS && column < TILE_N)
            column_table(warp)[column] = scales->column[i].scale;
        if (BIAS && column < TILE_N)
            column_table(warp)[BIASES_AT + column] = adds_bias ? scales->column[i].bias : 0;
    }
    sync_warpgroup(warp / 4);
}

/* The lane's four outputs in a group of eight columns: two in its row, and two eight rows on. */
DEVICE float4 finish_group(const TileSums *sums, const EpilogueScales *scales, int warp, int slab,
                           int group)
{
    const float *table = column_table(warp) + 8 * group + lane_id() % 4 * 2;
    float2 scale = SCALING == SCALING_ROWS ? *(const float2 *)table : float2{};
    float2 bias = BIAS ? *(const float2 *)(table + BIASES_AT) : float2{};
    const Sum *sum = &sums->slab[slab].value[4 * group];
    const float *row = scales->row[slab];
    return float4{finish_sum(sum[0], row[0], Column{scale.x, bias.x}),
                  finish_sum(sum[1], row[0], Column{scale.y, bias.y}),
                  finish_sum(sum[2], row[1], Column{scale.x, bias.x}),
                  finish_sum(sum[3], row[1], Column{scale.y, bias.y})};
}

#if SPLITS == 1
/* Each warp stages pieces of 16 rows by PIECE_N columns, which the copy engine stores behind its
 * back. */
#define PIECE_BYTES (16 * PIECE_N * 2)
#define PIECES (EPILOGUE_BYTES / CONSUMER_WARPS / PIECE_BYTES)

DEVICE void store_tile(const TileSums *sums, const EpilogueScales *scales, Tile origin, int warp,
                       const TensorMap *output, u32 *turn)
{
    UNROLL
    for (int i = 0; i < SLABS * (TILE_N / PIECE_N); i++) {
        int slab = i / (TILE_N / PIECE_N);
        int first_column = i % (TILE_N / PIECE_N) * PIECE_N;
        u32 piece = shared_at(EPILOGUE_OFFSET + (warp * PIECES + *turn) * PIECE_BYTES);
        *turn = *turn + 1 == PIECES ? 0 : *turn + 1;
        if (lane_id() == 0)
            TMA_WAIT_READS(PIECES - 1);
        __syncwarp();
        UNROLL
        for (int column = 0; column < PIECE_N; column += 16) {
            float4 left = finish_group(sums, scales, warp, slab, (first_column + column) / 8);
            float4 right = finish_group(sums, scales, warp, slab, (first_column + column) / 8 + 1);
            u32 offset = 2 * (lane_id() % 16 * PIECE_N + column + lane_id() / 16 * 8);
            store_matrices(piece + (offset ^ (offset >> 7) % (PIECE_N / 8) << 4),
                           Vector{{bf16_pack(left.x, left.y), bf16_pack(left.z, left.w),
                                   bf16_pack(right.x, right.y), bf16_pack(right.z, right.w)}});
        }
        tma_publish();
        __syncwarp();
        if (lane_id() == 0)
            tma_store_2d(output, origin.n + first_column, origin.m + warp_row(warp, slab), piece);
    }
}
#else
/*
 * The tile is dealt out to the cluster's blocks in units of 16 rows by 8 columns. Each block sends
 * its part of every unit to that unit's owner, which adds the parts in a fixed order.
 */
#define UNIT_BYTES (16 * 8 * 4)

DEVICE void reduce_tile(Gemm g, const TileSums *sums, const EpilogueScales *scales, Tile origin,
                        int warp, u32 rank)
{
    int live_warps = (smaller(g.m - origin.m, TILE_M) + 15) / 16;
    int owned = (live_warps * GROUPS + SPLITS - 1 - (int)rank) / SPLITS;
    if (thread_id() == 0)
        barrier_expect(partials_barrier(), owned * SPLITS * UNIT_BYTES);
    cluster_wait();
    UNROLL
    for (int group = 0; group < GROUPS; group++) {
        u32 unit = warp * GROUPS + group;
        u32 to = shared_at(EPILOGUE_OFFSET + (unit / SPLITS * SPLITS + rank) * UNIT_BYTES +
                           16 * lane_id());
        if (warp < live_warps)
            send_to_block(unit % SPLITS, to, partials_barrier(),
                          finish_group(sums, scales, warp, 0, group));
    }

    barrier_wait(partials_barrier(), 0);
    for (int mine = warp; mine < owned; mine += CONSUMER_WARPS) {
        const float4 *parts =
            (const float4 *)(dynamic_shared() + EPILOGUE_OFFSET + mine * SPLITS * UNIT_BYTES) +
            lane_id();
        float4 total = {};
        UNROLL
        for (int split = 0; split < SPLITS; split++) {
            float4 part = parts[split * LANES];
            total = float4{total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
        }
        u32 unit = mine * SPLITS + rank;
        int m = origin.m + unit / GROUPS * 16 + lane_id() / 4;
        int n = origin.n + unit % GROUPS * 8 + lane_id() % 4 * 2;
        if (m < g.m && n < g.n)
            *(u32 *)&g.c[(i64)m * g.n + n] = bf16_pack(total.x, total.y);
        if (m + 8 < g.m && n < g.n)
            *(u32 *)&g.c[(i64)(m + 8) * g.n + n] = bf16_pack(total.z, total.w);
    }
}
#endif
