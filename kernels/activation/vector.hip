/*
 * Eight elements per access, or fewer with WORDS below 4. Threads go by the output's vectors, not
 * by rows, so that narrow rows fill blocks and every store is aligned. Each thread issues all its
 * loads before it uses one.
 */
#include "kernels/activation/gates.hip"
#include "kernels/common/packet.hip"

DEVICE Packet gated_vector(Packet g, Packet u)
{
    Packet y;
    UNROLL
    for (int i = 0; i < WORDS; i++)
        y.word[i] = gated_pair(g.word[i], u.word[i]);
    return y;
}

#if ALIGNED
KERNEL(BLOCK)
void gated_vectors(Packet *y, const Packet *x, u32 count, u32 row_vectors, u32 multiplier,
                   u32 shift)
{
    u32 first = block_id() * (BLOCK * ITEMS) + thread_id();
    if (first >= count)
        return;
    Packet g[ITEMS];
    Packet u[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        u32 index = first + i * BLOCK;
        if (index < count) {
            const Packet *from = x + gate_index(index, row_vectors, multiplier, shift);
            g[i] = load_packet(from);
            u[i] = load_packet(from + row_size(row_vectors));
        }
    }
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (first + i * BLOCK < count)
            store_packet(y + first + i * BLOCK, gated_vector(g[i], u[i]));
}
#else
/* Rows start anywhere, so eight inputs lie across two aligned vectors. */
typedef struct {
    Vector low, high;
} Window;

DEVICE Window load_window(const u16 *x, u32 start)
{
    const u16 *aligned = x + (start & ~7U);
    return Window{load_cached(aligned), load_cached(aligned + 8)};
}

/* Shifts by selection, since an index that is not a constant would put the words in memory. */
DEVICE Vector window_elements(Window window, u32 start)
{
    u32 w[8];
    UNROLL
    for (int i = 0; i < 4; i++) {
        w[i] = window.low.word[i];
        w[i + 4] = window.high.word[i];
    }
    UNROLL
    for (int i = 0; i < 6; i++)
        w[i] = pick(start & 4, w[i + 2], w[i]);
    UNROLL
    for (int i = 0; i < 5; i++)
        w[i] = pick(start & 2, w[i + 1], w[i]);
    Vector elements;
    UNROLL
    for (int i = 0; i < 4; i++)
        elements.word[i] = (u32)(((u64)w[i + 1] << 32 | w[i]) >> (16 * (start & 1)));
    return elements;
}

/* The first `count` elements of `a`, then the rest of `b`. */
DEVICE Vector splice(Vector a, Vector b, u32 count)
{
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        u32 mask = (2 * i < count ? 0xFFFFU : 0) | (2 * i + 1 < count ? 0xFFFF0000U : 0);
        a.word[i] = (a.word[i] & mask) | (b.word[i] & ~mask);
    }
    return a;
}

/*
 * One launch takes fewer than 2^31 outputs. Its first `count` vectors can read whole windows
 * without leaving the input; the last block does the elements after them one by one.
 */
KERNEL(BLOCK)
void gated_vectors(u16 *y, const u16 *x, u32 count, u32 width, u32 multiplier, u32 shift,
                   u32 elements)
{
    if (block_id() == block_count() - 1) {
        for (u32 at = 8 * count + thread_id(); at < elements; at += BLOCK) {
            const u16 *g = x + gate_index(at, width, multiplier, shift);
            y[at] = gated_element(g[0], g[width]);
        }
        return;
    }
    u32 first = block_id() * (BLOCK * ITEMS) + thread_id();
    Window windows[ITEMS][3];
    u32 starts[ITEMS];
    u32 left_in_row[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        u32 at = 8 * (first + i * BLOCK);
        if (first + i * BLOCK < count) {
            u32 row_start = divide(at, multiplier, shift) * width;
            starts[i] = at + row_start;
            left_in_row[i] = row_start + width - at;
            windows[i][0] = load_window(x, starts[i]);
            windows[i][1] = load_window(x, starts[i] + width);
            if (left_in_row[i] < 8)
                windows[i][2] = load_window(x, starts[i] + 2 * width);
        }
    }
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        if (first + i * BLOCK >= count)
            continue;
        Vector g = window_elements(windows[i][0], starts[i]);
        Vector u = window_elements(windows[i][1], starts[i] + width);
        /* Past a row's end, the inputs lie one width further on. */
        if (left_in_row[i] < 8) {
            g = splice(g, u, left_in_row[i]);
            u = splice(u, window_elements(windows[i][2], starts[i] + 2 * width), left_in_row[i]);
        }
        store_vector(y + 8 * (first + i * BLOCK), gated_vector(g, u), STREAMING);
    }
}
#endif
