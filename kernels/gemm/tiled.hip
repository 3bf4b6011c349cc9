/*
 * A tile for each block, on wave-wide matrix instructions. While one step is multiplied out of
 * shared memory, the next is on its way into registers. Shuffled weights are already in operand
 * order, so they skip shared memory.
 */
#define BLOCK 256
#define WAVES_N (BLOCK / LANES / WAVES_M)
#define WAVE_M (TILE_M / WAVES_M / FRAGMENT_ROWS)
#define WAVE_N (TILE_N / WAVES_N / 16)
#include "kernels/gemm/wave_tile.hip"

#define ROW_VECTORS (STEP_BYTES / 16)
#define PASS_ROWS (BLOCK / ROW_VECTORS)
#define STAGE_ROWS (TILE_M + (SHUFFLED ? 0 : TILE_N))

/* A step between global and shared memory. */
typedef struct {
    Vector vectors[STAGE_ROWS / PASS_ROWS];
    WaveWeights shuffled;
    StepScales scales;
} Transit;

typedef struct {
    int first_m, first_n; /* of the block's tile */
    int wave_m, wave_n;   /* of the wave's, within it */
} Place;

/* The exclusive-or keeps both vendors' fragment reads free of bank conflicts. */
DEVICE int slot(int row, int vector)
{
    return row * ROW_VECTORS + (vector ^ ((row & 1) << 2 | (row >> 1 & 3)));
}

DEVICE Transit fetch(Gemm g, Place place, int step)
{
    Transit transit;
    int byte = step * STEP_BYTES + thread_id() % ROW_VECTORS * 16;
    UNROLL
    for (int pass = 0; pass < STAGE_ROWS / PASS_ROWS; pass++) {
        int row = pass * PASS_ROWS + thread_id() / ROW_VECTORS;
        transit.vectors[pass] =
            pass < TILE_M / PASS_ROWS
                ? load_tokens(g, token_row(g, place.first_m + row), byte)
                : load_weights(g, weight_row(g, place.first_n + row - TILE_M), byte, false);
    }
    if (SHUFFLED)
        transit.shuffled = load_wave_weights(g, place.first_n + place.wave_n, step, false);
    transit.scales =
        load_step_scales(g, place.first_m + place.wave_m, place.first_n + place.wave_n, step);
    return transit;
}

DEVICE Fragment read_fragment(const Vector *stage, int first_row)
{
    int row = first_row + fragment_row();
    return Fragment{{stage[slot(row, fragment_vector(0))], stage[slot(row, fragment_vector(1))]}};
}

DEVICE WaveSums multiply_tile(Gemm g, Place place, int first_step, int end_step)
{
    WaveSums sums = {};
    Transit transit = fetch(g, place, first_step);
    NO_UNROLL
    for (int step = first_step; step < end_step; step++) {
        Vector *stage = (Vector *)dynamic_shared() + step % STAGES * (STAGE_ROWS * ROW_VECTORS);
        if (STAGES == 1)
            sync_block();
        UNROLL
        for (int pass = 0; pass < STAGE_ROWS / PASS_ROWS; pass++)
            stage[slot(pass * PASS_ROWS + thread_id() / ROW_VECTORS, thread_id() % ROW_VECTORS)] =
                transit.vectors[pass];
        WaveWeights weights = transit.shuffled;
        StepScales scales = transit.scales;
        sync_block();

        /* The last step fetches itself again, which costs less than a branch. */
        transit = fetch(g, place, smaller(step + 1, end_step - 1));
        keep_order();
        UNROLL
        for (int i = 0; i < (SHUFFLED ? 0 : WAVE_N * WEIGHT_PARTS); i++)
            weights.at[i / WEIGHT_PARTS].part[i % WEIGHT_PARTS] =
                read_fragment(stage, TILE_M + place.wave_n + i * FRAGMENT_ROWS);
        UNROLL
        for (int i = 0; i < WAVE_M; i++)
            multiply_step(&sums, i, &weights,
                          read_fragment(stage, place.wave_m + i * FRAGMENT_ROWS), &scales);
    }
    return sums;
}

/* On AMD a lane's four sums are neighbours in a row of the output. */
DEVICE void store_sums(Gemm g, int first_m, int first_n, Sums sums, const Column columns[4])
{
    int m = first_m + sum_token(0);
    int n = first_n + sum_weight_row(0);
    if (LANES == 64 && !SPLIT && g.n % 4 == 0) {
        float values[4];
        UNROLL
        for (int r = 0; r < 4; r++)
            values[r] = finish_sum(sums.value[r], token_scale(g, m), columns[r]);
        if (m < g.m && n < g.n)
            *(u64 *)&g.c[(i64)m * g.n + n] =
                bf16_pack(values[0], values[1]) | (u64)bf16_pack(values[2], values[3]) << 32;
        return;
    }
    UNROLL
    for (int r = 0; r < 4; r++)
        store_sum(g, block_id_y(), first_m + sum_token(r), first_n + sum_weight_row(r),
                  sums.value[r], token_scale(g, first_m + sum_token(r)), columns[r]);
}

KERNEL(BLOCK) void gemm_tiled(GEMM_PARAMETERS)
{
    Gemm g = {GEMM_ARGUMENTS};
    Tile tile = tile_at(block_id(), (m + TILE_M - 1) / TILE_M, (n + TILE_N - 1) / TILE_N, 8);
    Place place = {tile.m * TILE_M, tile.n * TILE_N, wave_id() / WAVES_N * (TILE_M / WAVES_M),
                   wave_id() % WAVES_N * (TILE_N / WAVES_N)};
    WaveSums sums =
        multiply_tile(g, place, split_start(g, block_id_y()), split_start(g, block_id_y() + 1));
    UNROLL
    for (int j = 0; j < WAVE_N; j++) {
        int first_n = place.first_n + place.wave_n + 16 * j;
        Column columns[4];
        UNROLL
        for (int r = 0; r < 4; r++)
            columns[r] = load_column(g, first_n + sum_weight_row(r));
        UNROLL
        for (int i = 0; i < WAVE_M; i++)
            store_sums(g, place.first_m + place.wave_m + i * FRAGMENT_ROWS, first_n, sums.at[i][j],
                       columns);
    }
}
