/*
 * Quantisation that needs no whole row: by group or by tensor. Threads go by pieces, not by rows,
 * so that narrow rows fill blocks and a few rows spread over the GPU.
 */
#include "kernels/rows/quantise.hip"

/* Writes one 16-bit peak for each block. There are 8 * LANES blocks: a vector for each lane. */
KERNEL(BLOCK)
void tensor_peaks(const u16 *x, u32 count, u32 row_pieces, u32 multiplier, u32 shift, u32 stride,
                  u32 width, u16 *peaks)
{
    SHARED u32 of_wave[BLOCK / LANES];
    u32 peak = 0;
    for (u32 first = block_id() * BLOCK; first < count; first += 8 * LANES * BLOCK * ITEMS) {
        Vector loaded[ITEMS];
        UNROLL
        for (int i = 0; i < ITEMS; i++) {
            Spot spot = spot_at(first + i * (8 * LANES * BLOCK) + thread_id(), count, row_pieces,
                                multiplier, shift);
            loaded[i] = load_piece(x + (u64)spot.row * stride, spot.piece, width, READ_SHARED);
        }
        UNROLL
        for (int i = 0; i < ITEMS; i++)
            peak = larger(peak, piece_peak(loaded[i]));
    }
    peak = lanes_max(peak, LANES);
    if (lane_id() == 0)
        of_wave[(u32)thread_id() / LANES] = peak;
    sync_block();
    if (thread_id() >= LANES)
        return;
    peak = lanes_max(of_wave[(u32)thread_id() % (BLOCK / LANES)], LANES);
    if (thread_id() == 0)
        peaks[block_id()] = (u16)half_pack(as_float(peak), 0, F16);
}

EAGER_KERNEL(BLOCK)
void quantise_flat(const u16 *x, u32 count, u32 row_pieces, u32 multiplier, u32 shift, u32 stride,
                   u32 width, const Vector *peaks, u8 *q, float *s, u32 rows)
{
    /* A second reading starts where the first ended, which is still in the cache. */
    u32 block = SCALING == SCALE_TENSOR ? block_count() - 1 - block_id() : block_id();
    u32 first = block * (BLOCK * ITEMS) + thread_id();
    Spot spots[ITEMS];
    Loaded loaded[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        spots[i] = spot_at(first + i * BLOCK, count, row_pieces, multiplier, shift);
        loaded[i] = load_input(x + (u64)spots[i].row * stride, spots[i].piece, width, READ_ONCE);
    }
    float scale = SCALING == SCALE_STATIC ? *s : 0;
    if (SCALING == SCALE_TENSOR) {
        scale = scale_for(lanes_max(piece_peak(load_cached(peaks + lane_id())), LANES));
        if (first == 0)
            *s = scale;
    }
    Vector values[ITEMS];
    float scales[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        values[i] = activated(loaded[i]);
        scales[i] = SCALING == SCALE_GROUP ? group_scale(s, spots[i], rows, width, values[i],
                                                         first + i * BLOCK < count)
                                           : scale;
    }
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (first + i * BLOCK < count)
            store_codes(q + (u64)spots[i].row * width, spots[i].piece, width, values[i], scales[i]);
}
