/* One wave's share of a GEMM on matrix instructions: WAVE_M token fragments by WAVE_N x 16 weight
 * rows. */
#include "kernels/common/matrix.hip"
#include "kernels/gemm/common.hip"

/* How many different tokens a lane's four sums belong to. */
#define LANE_TOKENS (LANES == 64 ? 1 : 2)

typedef struct {
    Sums at[WAVE_M][WAVE_N];
} WaveSums;

typedef struct {
    Weights at[WAVE_N];
} WaveWeights;

/* A wave's weight rows lie within one block of scales. */
typedef struct {
    float weight;
    float token[WAVE_M][LANE_TOKENS];
} StepScales;

DEVICE StepScales load_step_scales(Gemm g, int first_m, int first_n, int step)
{
    StepScales scales = {};
    if (SCALING != SCALING_BLOCKS)
        return scales;
    scales.weight = weight_block_scale(g, first_n, step);
    UNROLL
    for (int i = 0; i < WAVE_M * LANE_TOKENS; i++)
        scales.token[i / LANE_TOKENS][i % LANE_TOKENS] = token_block_scale(
            g, first_m + i / LANE_TOKENS * FRAGMENT_ROWS + sum_token(i % LANE_TOKENS), step);
    return scales;
}

/* Straight from global memory into the matrix unit's operand order. */
DEVICE WaveWeights load_wave_weights(Gemm g, int first_n, int step, bool streaming)
{
    WaveWeights weights;
    UNROLL
    for (int i = 0; i < WAVE_N * WEIGHT_PARTS; i++) {
        const u8 *row = weight_row(g, first_n + i * FRAGMENT_ROWS + fragment_row());
        UNROLL
        for (int half = 0; half < 2; half++)
            weights.at[i / WEIGHT_PARTS].part[i % WEIGHT_PARTS].half[half] =
                load_weights(g, row, step * STEP_BYTES + 16 * fragment_vector(half), streaming);
    }
    return weights;
}

/* Adds one step for token fragment `i`. */
DEVICE void multiply_step(WaveSums *sums, int i, const WaveWeights *weights, Fragment tokens,
                          const StepScales *scales)
{
    UNROLL
    for (int j = 0; j < WAVE_N; j++) {
        if (SCALING != SCALING_BLOCKS) {
            sums->at[i][j] = matrix_multiply(weights->at[j], tokens, sums->at[i][j]);
            continue;
        }
        Sums step = matrix_multiply(weights->at[j], tokens, Sums{});
        UNROLL
        for (int r = 0; r < 4; r++)
            sums->at[i][j].value[r] +=
                step.value[r] * (scales->weight * scales->token[i][r % LANE_TOKENS]);
    }
}
