/* Sums, maxima and votes across a wave. Every lane of the wave must call them. */
#ifndef KDECK_WAVE
#define KDECK_WAVE
#include "kernels/common/prelude.hip"

/*
 * from_other_half gives the value of some lane in the other half of an aligned run of 2 * span
 * lanes. That is all that a reduction needs, and AMD has it without going through shared memory.
 */
#if defined(KDECK_CPU)
DEVICE u32 from_other_half(u32 value, int span)
{
    return shuffle(value, lane_id() ^ span);
}

DEVICE u64 lanes_where(bool condition)
{
    const u8 *slots = simt_exchange(&condition, sizeof condition);
    u64 lanes = 0;
    for (int lane = 0; lane < LANES; lane++)
        lanes |= (u64)slots[lane * SIMT_SLOT_BYTES] << lane;
    return lanes;
}

DEVICE void sync_wave(void)
{
    shuffle(0, 0);
}

DEVICE void shared_add(u32 *to, u32 value)
{
    *to += value;
}
#elif defined(__CUDACC__)
DEVICE u32 from_other_half(u32 value, int span)
{
    return __shfl_xor_sync(~0U, value, span);
}

DEVICE u64 lanes_where(bool condition)
{
    return __ballot_sync(~0U, condition);
}

DEVICE void sync_wave(void)
{
    __syncwarp();
}

DEVICE void shared_add(u32 *to, u32 value)
{
    atomicAdd(to, value);
}
#else
DEVICE u32 from_other_half(u32 value, int span)
{
    switch (span) {
    case 1: /* quad_perm:[1,0,3,2] */
        return __builtin_amdgcn_update_dpp(0U, value, 0xB1, 15, 15, true);
    case 2: /* quad_perm:[2,3,0,1] */
        return __builtin_amdgcn_update_dpp(0U, value, 0x4E, 15, 15, true);
    case 4: /* row_half_mirror */
        return __builtin_amdgcn_update_dpp(0U, value, 0x141, 15, 15, true);
    case 8: /* row_mirror */
        return __builtin_amdgcn_update_dpp(0U, value, 0x140, 15, 15, true);
    default:
        return shuffle(value, lane_id() ^ span);
    }
}

DEVICE u64 lanes_where(bool condition)
{
    const int not_equal = 33;
    return __builtin_amdgcn_uicmp((u32)condition, 0, not_equal);
}

DEVICE void sync_wave(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

DEVICE void shared_add(u32 *to, u32 value)
{
    __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
#endif

#if defined(__CUDACC__) && !defined(KDECK_CPU)
DEVICE u32 count_lanes(u64 lanes)
{
    return __popc((u32)lanes);
}

DEVICE int lowest_bit(u32 bits)
{
    return __ffs(bits) - 1;
}
#else
DEVICE u32 count_lanes(u64 lanes)
{
    return __builtin_popcountll(lanes);
}

DEVICE int lowest_bit(u32 bits)
{
    return __builtin_ctz(bits);
}
#endif

/* How many of these lanes are below this one. */
DEVICE u32 count_below(u64 lanes)
{
#ifdef __AMDGCN__
    u32 count = __builtin_amdgcn_mbcnt_lo((u32)lanes, 0);
    return LANES == 64 ? __builtin_amdgcn_mbcnt_hi((u32)(lanes >> 32), count) : count;
#else
    return count_lanes(lanes & ((1ULL << lane_id()) - 1));
#endif
}

DEVICE u32 larger(u32 a, u32 b)
{
    return a > b ? a : b;
}

/* Over each aligned run of `lanes` lanes, a power of two. */
DEVICE u32 lanes_max(u32 value, int lanes)
{
#if __CUDA_ARCH__ >= 800
    if (lanes == LANES)
        return __reduce_max_sync(~0U, value);
#endif
    UNROLL
    for (int step = 0; step < 6; step++)
        if (1 << step < lanes)
            value = larger(value, from_other_half(value, 1 << step));
    return value;
}

DEVICE float lanes_sum(float value, int lanes)
{
    UNROLL
    for (int step = 0; step < 6; step++)
        if (1 << step < lanes)
            value += as_float(from_other_half(as_bits(value), 1 << step));
    return value;
}

/* The sum over this lane and those below it. */
DEVICE u32 running_sum(u32 value)
{
    UNROLL
    for (int span = 1; span < LANES; span *= 2) {
        u32 below = shuffle(value, (lane_id() - span) & (LANES - 1));
        value += lane_id() >= span ? below : 0;
    }
    return value;
}

DEVICE u32 lanes_total(u32 value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0U, value);
#else
    UNROLL
    for (int span = 1; span < LANES; span *= 2)
        value += from_other_half(value, span);
    return value;
#endif
}

#endif
