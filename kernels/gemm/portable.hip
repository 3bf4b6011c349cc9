/* Needs no matrix unit, no FP8 hardware and no alignment. Operands are decoded into shared memory.
 */
#include "kernels/gemm/common.hip"

#define BLOCK 256
#define SIDE 16 /* threads along each edge of the tile */
#define DEPTH 32
#define ROWS (TILE_M / SIDE)
#define COLUMNS (TILE_N / SIDE)

DEVICE Sum token_at(Gemm g, int m, int byte)
{
    Sum value = operand_value(*(const Code *)(token_row(g, m) + byte));
    return SCALING == SCALING_BLOCKS ? value * token_block_scale(g, m, byte / STEP_BYTES) : value;
}

DEVICE Sum weight_at(Gemm g, int n, int byte)
{
    Sum value = operand_value(*(const Code *)(weight_row(g, n) + weight_offset(byte)));
    return SCALING == SCALING_BLOCKS ? value * weight_block_scale(g, n, byte / STEP_BYTES) : value;
}

KERNEL(BLOCK) void gemm_portable(GEMM_PARAMETERS)
{
    Gemm g = {GEMM_ARGUMENTS};
    SHARED Sum tokens[TILE_M][DEPTH + 1];
    SHARED Sum weights[TILE_N][DEPTH + 1];
    Tile tile = tile_at(block_id(), (m + TILE_M - 1) / TILE_M, (n + TILE_N - 1) / TILE_N, 8);
    int first_m = tile.m * TILE_M;
    int first_n = tile.n * TILE_N;
    int row = thread_id() / SIDE;
    int column = thread_id() % SIDE;

    Sum sums[ROWS][COLUMNS] = {};
    int end = smaller(split_start(g, block_id_y() + 1) * STEP_BYTES, k_bytes);
    for (int start = split_start(g, block_id_y()) * STEP_BYTES; start < end;
         start += DEPTH * OPERAND_BYTES) {
        int k = thread_id() % DEPTH;
        int byte = start + k * OPERAND_BYTES;
        for (int i = thread_id() / DEPTH; i < TILE_M; i += BLOCK / DEPTH)
            tokens[i][k] = byte < end ? token_at(g, first_m + i, byte) : 0;
        for (int i = thread_id() / DEPTH; i < TILE_N; i += BLOCK / DEPTH)
            weights[i][k] = byte < end ? weight_at(g, first_n + i, byte) : 0;
        sync_block();
        for (k = 0; k < DEPTH; k++) {
            UNROLL
            for (int i = 0; i < ROWS * COLUMNS; i++)
                sums[i / COLUMNS][i % COLUMNS] +=
                    tokens[row + i / COLUMNS * SIDE][k] * weights[column + i % COLUMNS * SIDE][k];
        }
        sync_block();
    }
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int out_m = first_m + row + i / COLUMNS * SIDE;
        int out_n = first_n + column + i % COLUMNS * SIDE;
        store_sum(g, block_id_y(), out_m, out_n, sums[i / COLUMNS][i % COLUMNS],
                  token_scale(g, out_m), load_column(g, out_n));
    }
}
