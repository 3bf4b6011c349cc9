/* One element per access. A block takes BLOCK * ITEMS columns of one row. */
#include "kernels/activation/gates.hip"

DEVICE u16 load_element(const u16 *from)
{
    return READONLY ? load_readonly(from) : *from;
}

KERNEL(BLOCK)
void gated_scalar(u16 *y, const u16 *x, u32 width, u32 row_blocks, u32 multiplier, u32 shift)
{
    i64 row = divide(block_id(), multiplier, shift);
    u32 first = (block_id() - (u32)row * row_blocks) * (BLOCK * ITEMS) + thread_id();
    const u16 *g = x + 2 * row * width;
    const u16 *u = g + width;
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        u32 column = first + i * BLOCK;
        if (column < width)
            y[row * width + column] =
                gated_element(load_element(g + column), load_element(u + column));
    }
}
