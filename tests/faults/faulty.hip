/* silu_and_mul with a planted fault for each value of FAULT. */
// kdeck: family silu_and_mul
// kdeck: param FAULT = 0, 1, 2, 3, 4, 5, 6, 7, 8
// kdeck: define GATE = 0
// kdeck: define F16 = dtype == f16
// kdeck: launch faulty<<<ceil_div(T * d, 64), 64>>>(y, x, d, T * d)
#include "kernels/activation/gates.hip"

enum {
    NONE,
    ONE_WRONG,
    TAIL_SKIPPED,
    OUT_OF_BOUNDS,
    CRASH,
    HANG,
    BAD_SOURCE,
    ONE_NAN,
    INPUT_CHANGED
};

#if FAULT == 6
this line does not compile;
#endif

KERNEL(64) void faulty(u16 *y, u16 *x, i64 width, i64 count)
{
    i64 at = (i64)block_id() * 64 + thread_id();
    if (at >= count - (FAULT == TAIL_SKIPPED ? 3 : 0))
        return;
    u16 *g = x + at + at / width * width;
    y[at] = gated_element(g[0], g[width]);
    if (at != count - 1)
        return;

    if (FAULT == ONE_WRONG)
        y[at] += 4; /* ulps */
    if (FAULT == ONE_NAN)
        y[at] = 0x7FFF;
    if (FAULT == OUT_OF_BOUNDS)
        y[count] = 0;
    if (FAULT == INPUT_CHANGED)
        g[0] ^= 0x0101;
    if (FAULT == CRASH)
        *(volatile u16 *)(width << 24) = 0;
    /* Minutes on any device, yet not for ever. */
    for (i64 turn = 0; FAULT == HANG && turn < (i64)1 << 36; turn++)
        *(volatile u16 *)&y[at] = *(volatile u16 *)&y[at];
}
