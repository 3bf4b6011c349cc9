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
    return gated_vector(loaded.x, loaded.other);
#else
    return loaded.x;
#endif
}

/* The code of the largest magnitude, in the high half. Such codes compare as integers. */
DEVICE u32 piece_peak(Vector piece)
{
    u32 peak = 0;
    UNROLL
    for (int i = 0; i < 4; i++) {
        u32 magnitudes = piece.word[i] & 0x7FFF7FFF;
        peak = larger(peak, larger(magnitudes, magnitudes << 16));
    }
    return peak;
}

DEVICE float scale_for(u32 peak)
{
    float amax = half_high(peak, F16);
    if (SCALING == SCALE_GROUP)
        return maximum(amax, 1e-10F) / BOUND;
    if (SCALING == SCALE_TENSOR)
        return amax / BOUND;
    if (AMAX_LIMIT && amax > AMAX_LIMIT)
        amax = AMAX_LIMIT;
    return maximum(amax / BOUND, 1.0F / (512 * BOUND));
}

DEVICE void store_codes(u8 *row, u32 piece, u32 width, Vector values, float scale)
{
    float inverse = SCALING == SCALE_TENSOR && scale == 0 ? 0 : 1 / scale;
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
