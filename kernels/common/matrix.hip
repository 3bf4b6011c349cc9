/*
 * Wave-wide matrix products, alike on AMD's MFMA and NVIDIA's mma, for operands of type OPERAND.
 *
 * A fragment is FRAGMENT_ROWS rows by 128 bytes of K, and each lane holds 32 bytes of one row. Both
 * operands are cut in the same way, so the order of K within an instruction does not matter, and a
 * lane can load its share as whole vectors.
 */
#ifndef KDECK_MATRIX
#define KDECK_MATRIX
#include "kernels/common/operand.hip"

#define FRAGMENT_ROWS (LANES / 4)
#define WEIGHT_PARTS (16 / FRAGMENT_ROWS)

typedef struct {
    Vector half[2];
} Fragment;

/* Sixteen rows. */
typedef struct {
    Fragment part[WEIGHT_PARTS];
} Weights;

/* A lane's four of the 16 x FRAGMENT_ROWS sums. */
typedef struct {
    Sum value[4];
} Sums;

DEVICE int fragment_row(void)
{
    return LANES == 64 ? lane_id() % 16 : lane_id() / 4;
}

/* Which of the row's eight vectors the lane holds in that half. */
DEVICE int fragment_vector(int half)
{
    return 4 * half + (LANES == 64 ? lane_id() / 16 : lane_id() % 4);
}

DEVICE int sum_weight_row(int index)
{
    return LANES == 64 ? lane_id() / 16 * 4 + index : lane_id() / 4 + index / 2 * 8;
}

DEVICE int sum_token(int index)
{
    return LANES == 64 ? lane_id() % 16 : lane_id() % 4 * 2 + index % 2;
}

/* What a lane gives to an instruction that takes eight bytes of each row. */
typedef struct {
    u64 weights[WEIGHT_PARTS];
    u64 tokens;
} MatrixStep;

#if defined(KDECK_CPU)
#include "kernels/common/matrix_cpu.hip"
#elif defined(__CUDACC__)
#include "kernels/common/matrix_nvidia.hip"
#else
#include "kernels/common/matrix_amd.hip"
#endif

DEVICE u64 fragment_step(const Fragment *fragment, int step)
{
    const u32 *words = &fragment->half[step / 2].word[step % 2 * 2];
    return words[0] | (u64)words[1] << 32;
}

DEVICE Sums matrix_multiply(Weights weights, Fragment tokens, Sums sums)
{
#ifdef __gfx950__
    return matrix_multiply_wide(weights.part[0], tokens, sums);
#else
    UNROLL
    for (int i = 0; i < 4; i++) {
        MatrixStep step;
        UNROLL
        for (int part = 0; part < WEIGHT_PARTS; part++)
            step.weights[part] = fragment_step(&weights.part[part], i);
        step.tokens = fragment_step(&tokens, i);
        sums = matrix_step(step, sums);
    }
    return sums;
#endif
}

#endif
