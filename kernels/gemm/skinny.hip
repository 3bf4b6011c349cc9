/*
 * For decode, where reading the weights is all the work. They go from global memory straight into
 * matrix operands. A block takes TILE_N of their rows, and its waves share out K so that the whole
 * tile is in flight at once.
 */
#define WAVE_M (TILE_M / FRAGMENT_ROWS)
#define WAVE_N (TILE_N / 16)
#include "kernels/gemm/wave_tile.hip"

#define BLOCK (WAVES * LANES)
#define OUTPUTS ((TILE_M * TILE_N + BLOCK - 1) / BLOCK)

typedef struct {
    WaveWeights weights;
    Fragment tokens[WAVE_M];
    StepScales scales;
} Operands;

DEVICE Operands load_operands(Gemm g, int first_m, int first_n, int step)
{
    Operands operands;
    operands.weights = load_wave_weights(g, first_n, step, true);
    UNROLL
    for (int i = 0; i < WAVE_M; i++) {
        const u8 *row = token_row(g, first_m + i * FRAGMENT_ROWS + fragment_row());
        UNROLL
        for (int half = 0; half < 2; half++)
            operands.tokens[i].half[half] =
                load_tokens(g, row, step * STEP_BYTES + 16 * fragment_vector(half));
    }
    operands.scales = load_step_scales(g, first_m, first_n, step);
    return operands;
}

/* A wave keeps DEPTH steps in flight: it asks for a new one as soon as it has used one. */
DEVICE WaveSums multiply_share(Gemm g, int first_m, int first_n, int first_step, int end_step)
{
    WaveSums sums = {};
    Operands operands[DEPTH];
    UNROLL
    for (int d = 0; d < DEPTH; d++)
        if (first_step + d * WAVES < end_step)
            operands[d] = load_operands(g, first_m, first_n, first_step + d * WAVES);
    NO_UNROLL
    for (int step = first_step; step < end_step; step += DEPTH * WAVES) {
        UNROLL
        for (int d = 0; d < DEPTH; d++) {
            if (step + d * WAVES >= end_step)
                break;
            UNROLL
            for (int i = 0; i < WAVE_M; i++)
                multiply_step(&sums, i, &operands[d].weights, operands[d].tokens[i],
                              &operands[d].scales);
            if (step + (DEPTH + d) * WAVES < end_step)
                operands[d] = load_operands(g, first_m, first_n, step + (DEPTH + d) * WAVES);
        }
    }
    return sums;
}

KERNEL(BLOCK) void gemm_skinny(GEMM_PARAMETERS)
{
    Gemm g = {GEMM_ARGUMENTS};
    int split = SPLIT ? block_id_y() % splits : 0;
    int first_m = (SPLIT ? block_id_y() / splits : block_id_y()) * TILE_M;
    int first_n = block_id() * TILE_N;
    int wave = wave_id();

    float row_scales[OUTPUTS];
    Column columns[OUTPUTS];
    UNROLL
    for (int i = 0; i < OUTPUTS; i++) {
        int output = i * BLOCK + thread_id();
        row_scales[i] = token_scale(g, first_m + output / TILE_N);
        columns[i] = load_column(g, first_n + output % TILE_N);
    }
    WaveSums sums = multiply_share(g, first_m, first_n, split_start(g, split) + wave,
                                   split_start(g, split + 1));

    /* The padding spreads a fragment's tokens over the banks. */
    Sum(*shares)[TILE_M][TILE_N + 4] = (Sum(*)[TILE_M][TILE_N + 4]) dynamic_shared();
    UNROLL
    for (int i = 0; i < WAVE_M * WAVE_N; i++) {
        UNROLL
        for (int r = 0; r < 4; r++)
            shares[wave][i / WAVE_N * FRAGMENT_ROWS + sum_token(r)]
                  [i % WAVE_N * 16 + sum_weight_row(r)] = sums.at[i / WAVE_N][i % WAVE_N].value[r];
    }
    sync_block();
    UNROLL
    for (int i = 0; i < OUTPUTS; i++) {
        int token = (i * BLOCK + thread_id()) / TILE_N;
        int row = (i * BLOCK + thread_id()) % TILE_N;
        if (token >= smaller(TILE_M, m - first_m))
            break;
        Sum sum = 0;
        UNROLL
        for (int from = 0; from < WAVES; from++)
            sum += shares[from][token][row];
        store_sum(g, split, first_m + token, first_n + row, sum, row_scales[i], columns[i]);
    }
}
