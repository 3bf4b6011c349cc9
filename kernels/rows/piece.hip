/*
 * A piece is a thread's eight 16-bit elements of a row. With VECTOR they are adjacent, and move in
 * one access. Without, they lie 16 apart and move one by one, at any width and alignment. Either
 * way 16 pieces make a group of 128 columns. With FULL, no piece lies past the row's end.
 */
#ifndef KDECK_PIECE
#define KDECK_PIECE
#include "kernels/common/prelude.hip"

DEVICE u32 piece_column(u32 piece, int element)
{
    return VECTOR ? 8 * piece + element : piece / 16 * 128 + 16 * element + piece % 16;
}

DEVICE bool piece_has(u32 piece, int element, u32 width)
{
    return FULL || piece_column(piece, element) < width;
}

DEVICE float piece_value(Vector piece, int element)
{
    u32 word = piece.word[element / 2];
    return element % 2 ? half_high(word, F16) : half_low(word, F16);
}

DEVICE Vector piece_rounded(const float *values)
{
    Vector piece;
    UNROLL
    for (int i = 0; i < 4; i++)
        piece.word[i] = half_pack(values[2 * i], values[2 * i + 1], F16);
    return piece;
}

DEVICE Vector piece_product(Vector a, Vector b)
{
    UNROLL
    for (int i = 0; i < 4; i++)
        a.word[i] = half_products(a.word[i], b.word[i], F16);
    return a;
}

/* A read in order stays before the next barrier or store. NVIDIA's assembler may delay the others.
 */
enum { READ_ONCE, READ_SHARED, READ_IN_ORDER };

/* Zeros stand for what lies past the row's end. */
DEVICE Vector load_piece(const u16 *row, u32 piece, u32 width, int use)
{
    Vector loaded = {};
    if (VECTOR && piece_has(piece, 0, width)) {
        const Vector *from = (const Vector *)row + piece;
        loaded = use == READ_IN_ORDER ? *from : load_vector(from, STREAMING && use == READ_ONCE);
    }
    /* With a branch around each load, AMD's compiler would wait for each in turn. */
    UNROLL
    for (int i = 0; i < (VECTOR ? 0 : 8); i++) {
        bool inside = piece_has(piece, i, width);
        if (BLOCK > 512 && !inside) /* too few registers for an address each */
            continue;
        loaded.word[i / 2] |= pick(inside, row[inside ? piece_column(piece, i) : 0], 0)
                              << 16 * (i % 2);
    }
    return loaded;
}

DEVICE void store_piece(u16 *row, u32 piece, u32 width, Vector values)
{
    if (VECTOR && piece_has(piece, 0, width))
        store_vector((Vector *)row + piece, values, STREAMING);
    UNROLL
    for (int i = 0; i < 8; i++)
        if (!VECTOR && piece_has(piece, i, width))
            row[piece_column(piece, i)] = (u16)(values.word[i / 2] >> 16 * (i % 2));
}

/* Where a piece lies when threads go through all rows' pieces in order. */
typedef struct {
    u32 row, piece;
} Spot;

/* An index past the end gives the last piece, so that loading it needs no branch. */
DEVICE Spot spot_at(u32 index, u32 count, u32 row_pieces, u32 multiplier, u32 shift)
{
    index = index < count ? index : count - 1;
    u32 row = divide(index, multiplier, shift);
    return Spot{row, index - row * row_pieces};
}

#endif
