/* Scales and codes, for pieces of the input or of the gated activation. */
#ifndef KDECK_QUANTISE
#define KDECK_QUANTISE
#include "kernels/common/codes.hip"
#include "kernels/common/wave.hip"
#include "kernels/rows/piece.hip"
#ifdef GATE
#include "kernels/activation/gates.hip"
#endif

/* As rows.h numbers them. */
enum { STEP_NONE, STEP_GATE, STEP_NORM, STEP_ADD_NORM };
enum { SCALE_NONE, SCALE_TOKEN, SCALE_GROUP, SCALE_STATIC, SCALE_TENSOR };

/* A piece of x, and that of the up half or the residual. */
typedef struct {
    Vector x, other;
} Loaded;

DEVICE Loaded load_input(const u16 *row, u32 piece, u32 width, int use)
{
    Loaded loaded = {load_piece(row, piece, width, use)};
    if (STEP == STEP_GATE)
        loaded.other = load_piece(row + width, piece, width, use);
    return loaded;
}

DEVICE Vector activated(Loaded loaded)
{
#ifdef GATE
    UNROLL
    for (int i = 0; i < 4; i++)
        loaded.x.word[i] = gated_pair(loaded.x.word[i], loaded.other.word[i]);
#endif
    return loaded.x;
}

/* The bits of the largest magnitude, which compare as integers. */
DEVICE u32 piece_peak(Vector piece)
{
    float peaks[2] = {};
    UNROLL
    for (int i = 0; i < 8; i++)
        peaks[i / 4] = i % 4 ? maximum(peaks[i / 4], absolute(piece_value(piece, i)))
                             : absolute(piece_value(piece, i));
    return as_bits(maximum(peaks[0], peaks[1]));
}

/* What division does for normal numbers, without its branch for the others. */
DEVICE float quotient(float dividend, float divisor, float rough_inverse)
{
    float rough = dividend * rough_inverse;
    return rough + (dividend - rough * divisor) * rough_inverse;
}

DEVICE float scale_for(u32 peak)
{
    float amax = SCALING == SCALE_GROUP ? maximum(as_float(peak), 1e-10F) : as_float(peak);
    if (AMAX_LIMIT && amax > AMAX_LIMIT)
        amax = AMAX_LIMIT;
    float scale = quotient(amax, BOUND, 1.0F / BOUND);
    return SCALING == SCALE_TOKEN ? maximum(scale, 1.0F / (512 * BOUND)) : scale;
}

DEVICE void store_codes(u8 *row, u32 piece, u32 width, Vector values, float scale)
{
    float inverse = SCALING == SCALE_TENSOR && scale < 0x1p-126F
                        ? 0
                        : quotient(1, scale, fast_reciprocal(scale));
    float scaled[8];
    UNROLL
    for (int i = 0; i < 8; i++)
        scaled[i] = piece_value(values, i) * inverse;
    u64 codes = codes_pack(scaled, CODE, BOUND) | (u64)codes_pack(scaled + 4, CODE, BOUND) << 32;
    if (VECTOR && piece_has(piece, 0, width))
        ((u64 *)row)[piece] = codes;
    UNROLL
    for (int i = 0; i < 8; i++)
        if (!VECTOR && piece_has(piece, i, width))
            row[piece_column(piece, i)] = (u8)(codes >> 8 * i);
}

/* Every lane must call it. The first of each group writes the scale, if it `owns` a piece. */
DEVICE float group_scale(float *s, Spot spot, u32 rows, u32 width, Vector values, bool owns)
{
    float scale = scale_for(lanes_max(piece_peak(values), 16));
    u32 group = spot.piece / 16;
    if (owns && spot.piece % 16 == 0)
        s[COLUMN_SCALES ? (u64)group * rows + spot.row : (u64)spot.row * (width / 128) + group] =
            scale;
    return scale;
}

#endif
