/* A prefix sum over a block. */
#ifndef KDECK_SCAN
#define KDECK_SCAN
#include "kernels/common/wave.hip"

#define WAVES (BLOCK / LANES)

/* The sum over the threads below this one. `of_wave` is shared, and not to be reused at once. */
DEVICE u32 sum_below(u32 value, u32 *of_wave)
{
    u32 running = running_sum(value);
    if (lane_id() == LANES - 1)
        of_wave[thread_id() / LANES] = running;
    sync_block();
    UNROLL
    for (int wave = 0; wave < WAVES; wave++)
        running += pick(wave < thread_id() / LANES, of_wave[wave], 0);
    return running - value;
}

#endif
