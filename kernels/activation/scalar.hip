/* One element per access. Threads go by the output's elements, so that narrow rows fill blocks. */
#include "kernels/activation/gates.hip"

DEVICE u16 load_element(const u16 *from)
{
    return READONLY ? load_readonly(from) : *from;
}

KERNEL(BLOCK)
void gated_scalar(u16 *y, const u16 *x, u32 count, u32 width, u32 multiplier, u32 shift)
{
    u32 first = block_id() * (BLOCK * ITEMS) + thread_id();
    u16 g[ITEMS];
    u16 u[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        u32 index = first + i * BLOCK < count ? first + i * BLOCK : 0;
        const u16 *from = x + gate_index(index, width, multiplier, shift);
        g[i] = load_element(from);
        u[i] = load_element(from + row_size(width));
    }
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (first + i * BLOCK < count)
            y[first + i * BLOCK] = gated_element(g[i], u[i]);
}
