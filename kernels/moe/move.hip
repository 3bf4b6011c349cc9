/* Between a token's row and those of its CHOICES pairs. Each thread takes one piece of a token. */
#include "kernels/rows/piece.hip"

/* The pairs' rows are given by `pos` and weighted by `w` if WEIGHTED, else they are adjacent. */
EAGER_KERNEL(BLOCK)
void sum_rows(const u16 *y, u32 count, u32 row_pieces, u32 multiplier, u32 shift, u32 width,
              u16 *out, const u32 *pos, const float *w)
{
    u32 index = block_id() * BLOCK + thread_id();
    if (index >= count)
        return;
    Spot spot = spot_at(index, count, row_pieces, multiplier, shift);
    u32 rows[CHOICES];
    float weights[CHOICES];
    UNROLL
    for (int j = 0; j < CHOICES; j++) {
        rows[j] = WEIGHTED ? pos[(u64)spot.row * CHOICES + j] : spot.row * CHOICES + j;
        weights[j] = WEIGHTED ? w[(u64)spot.row * CHOICES + j] : 1;
    }
    /* At most 12 loads are in flight, so that the largest k does not spill. */
    const int batch = CHOICES < 12 ? CHOICES : 12;
    float sums[8] = {};
    UNROLL
    for (int first = 0; first < CHOICES; first += batch) {
        Vector loaded[batch];
        UNROLL
        for (int j = first; j < smaller(first + batch, CHOICES); j++)
            loaded[j - first] = load_piece(y + (u64)rows[j] * width, spot.piece, width, READ_ONCE);
        keep_order();
        UNROLL
        for (int j = first; j < smaller(first + batch, CHOICES); j++) {
            UNROLL
            for (int i = 0; i < 8; i++)
                sums[i] += weights[j] * piece_value(loaded[j - first], i);
        }
    }
    store_piece(out + (u64)spot.row * width, spot.piece, width, piece_rounded(sums));
}

/* One read, and a write for each pair. */
KERNEL(BLOCK)
void copy_rows(const u16 *x, u32 count, u32 row_pieces, u32 multiplier, u32 shift, u32 width,
               u16 *xp, const i32 *pos)
{
    u32 index = block_id() * BLOCK + thread_id();
    if (index >= count)
        return;
    Spot spot = spot_at(index, count, row_pieces, multiplier, shift);
    Vector piece = load_piece(x + (u64)spot.row * width, spot.piece, width, READ_ONCE);
    i32 rows[CHOICES];
    UNROLL
    for (int j = 0; j < CHOICES; j++)
        rows[j] = pos[(u64)spot.row * CHOICES + j];
    UNROLL
    for (int j = 0; j < CHOICES; j++)
        if (rows[j] >= 0)
            store_piece(xp + (u64)rows[j] * width, spot.piece, width, piece);
}
