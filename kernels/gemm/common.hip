/*
 * What every GEMM kernel shares: its arguments, the weights' layouts, the scales and the epilogue.
 * OPERAND, SCALING, SHUFFLED and BIAS come from the shape, and SPLIT says whether K is split.
 */
#ifndef KDECK_GEMM
#define KDECK_GEMM
#include "kernels/common/operand.hip"

#define SCALING_NONE 0
#define SCALING_ROWS 1
#define SCALING_BLOCKS 2

/* Kernels step along K by this many bytes, which for FP8 is one block of scales. */
#define STEP_BYTES 128

typedef struct {
    u16 *c;
    const u8 *a;
    const u8 *w;
    const float *a_scale;
    const float *w_scale;
    const u16 *bias;
    Sum *partial; /* [splits][M][N] */
    int m, n, k_bytes, splits;
} Gemm;

#define GEMM_PARAMETERS                                                                            \
    u16 *c, const u8 *a, const u8 *w, const float *a_scale, const float *w_scale, const u16 *bias, \
        Sum *partial, int m, int n, int k_bytes, int splits
#define GEMM_ARGUMENTS c, a, w, a_scale, w_scale, bias, partial, m, n, k_bytes, splits

DEVICE int step_count(Gemm g)
{
    return (g.k_bytes + STEP_BYTES - 1) / STEP_BYTES;
}

/* The first step of a split; for `g.splits`, the end of the last. */
DEVICE int split_start(Gemm g, int split)
{
    return SPLIT ? step_count(g) * split / g.splits : split * step_count(g);
}

/* Rows past the edge read the last one; their sums are never stored. */
DEVICE const u8 *token_row(Gemm g, int m)
{
    return g.a + (i64)smaller(m, g.m - 1) * g.k_bytes;
}

DEVICE const u8 *weight_row(Gemm g, int n)
{
    n = smaller(n, g.n - 1);
    return g.w + (SHUFFLED ? (i64)(n & ~15) * g.k_bytes + n % 16 * 16 : (i64)n * g.k_bytes);
}

/* aiter's shuffle interleaves sixteen rows, 16 bytes at a time. */
DEVICE u32 weight_offset(u32 byte)
{
    return SHUFFLED ? byte / 16 * 256 + byte % 16 : byte;
}

/* Zeros past the end of K. */
DEVICE Vector load_tokens(Gemm g, const u8 *row, int byte)
{
    return RAGGED && byte >= g.k_bytes ? Vector{} : load_cached(row + (u32)byte);
}

DEVICE Vector load_weights(Gemm g, const u8 *row, int byte, bool streaming)
{
    return RAGGED && byte >= g.k_bytes ? Vector{}
                                       : load_vector(row + weight_offset(byte), streaming);
}

/* With shuffled weights, aiter has the tokens' block scales by column. */
DEVICE float token_block_scale(Gemm g, int m, int step)
{
    m = smaller(m, g.m - 1);
    return g.a_scale[SHUFFLED ? (u32)(step * g.m + m) : (u32)(m * step_count(g) + step)];
}

DEVICE float weight_block_scale(Gemm g, int n, int step)
{
    return g.w_scale[(u32)(smaller(n, g.n - 1) / 128 * step_count(g) + step)];
}

DEVICE float token_scale(Gemm g, int m)
{
    return SCALING == SCALING_ROWS ? g.a_scale[smaller(m, g.m - 1)] : 1;
}

/* What the epilogue needs of a column. Kernels load it early, to hide the latency. */
typedef struct {
    float scale;
    float bias;
} Column;

DEVICE Column load_column(Gemm g, int n)
{
    n = smaller(n, g.n - 1);
    return Column{SCALING == SCALING_ROWS ? g.w_scale[n] : 1, BIAS ? bf16_value(g.bias[n]) : 0};
}

DEVICE float finish_sum(Sum sum, float row_scale, Column column)
{
    float value = SCALING == SCALING_ROWS ? (float)sum * (row_scale * column.scale) : (float)sum;
    return BIAS ? value + column.bias : value;
}

DEVICE void store_output(Gemm g, int m, int n, float value)
{
    g.c[(i64)m * g.n + n] = (u16)bf16_pack(value, 0);
}

/* A split's sum goes to the partial results, which reduce.hip adds up; any other is the output. */
DEVICE void store_sum(Gemm g, int split, int m, int n, Sum sum, float row_scale, Column column)
{
    if (m >= g.m || n >= g.n)
        return;
    if (SPLIT)
        g.partial[((i64)split * g.m + m) * g.n + n] = sum;
    else
        store_output(g, m, n, finish_sum(sum, row_scale, column));
}

typedef struct {
    int m, n;
} Tile;

/* Tiles go down bands of a few rows, so that the blocks that run together share operands in L2. */
DEVICE Tile tile_at(u32 index, u32 tiles_m, u32 tiles_n, u32 band)
{
    u32 band_start = index / (band * tiles_n) * band;
    u32 height = smaller(band, tiles_m - band_start);
    u32 within = index - band_start * tiles_n;
    return Tile{(int)(band_start + within % height), (int)(within / height)};
}

#endif
