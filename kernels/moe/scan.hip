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
        of_wave[(u32)thread_id() / LANES] = running;
    sync_block();
    bool is_earlier = (u32)lane_id() < (u32)thread_id() / LANES;
    return lanes_total(is_earlier ? of_wave[lane_id()] : 0) + running - value;
}

#endif
