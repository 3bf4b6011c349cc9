/* The prelude on the CPU device. The compiler's command line defines LANES. */
#include "kernels/common/simt.h"

#define KERNEL(threads) extern "C"
#define EAGER_KERNEL KERNEL
#define DEVICE static inline
/* A host thread runs one block at a time. */
#define SHARED static thread_local

DEVICE int thread_id(void)
{
    return simt_place()->thread.x;
}

DEVICE u32 block_id(void)
{
    return simt_place()->block.x;
}

DEVICE u32 block_id_y(void)
{
    return simt_place()->block.y;
}

DEVICE u32 block_count(void)
{
    return simt_place()->grid_size.x;
}

DEVICE u8 *dynamic_shared(void)
{
    return simt_place()->shared;
}

DEVICE void sync_block(void)
{
    simt_sync_block();
}

DEVICE u32 shuffle(u32 value, int from_lane)
{
    return *(const u32 *)(simt_exchange(&value, sizeof value) +
                          from_lane % LANES * SIMT_SLOT_BYTES);
}

DEVICE u64 atomic_add_u64(u64 *to, u64 value)
{
    return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

DEVICE u64 atomic_max_u64(u64 *to, u64 value)
{
    u64 old = __atomic_load_n(to, __ATOMIC_RELAXED);
    while (old < value &&
           !__atomic_compare_exchange_n(to, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return old;
}

DEVICE float as_float(u32 bits)
{
    return __builtin_bit_cast(float, bits);
}

DEVICE u32 as_bits(float value)
{
    return __builtin_bit_cast(u32, value);
}

DEVICE float f16_value(u16 code)
{
    return simt_decode(ELEMENT_F16, code);
}

DEVICE u32 f16_pack(float low, float high)
{
    return simt_encode(ELEMENT_F16, low) | simt_encode(ELEMENT_F16, high) << 16;
}

DEVICE u32 bf16_pack(float low, float high)
{
    return BF16_PACKED(as_bits(low), as_bits(high));
}

DEVICE float fast_exp2(float x)
{
    return __builtin_exp2f(x);
}

DEVICE float fast_reciprocal(float x)
{
    return 1 / x;
}

DEVICE float fast_inverse_root(float x)
{
    return 1 / __builtin_sqrtf(x);
}

DEVICE float absolute(float x)
{
    return __builtin_fabsf(x);
}

DEVICE float maximum(float a, float b)
{
    return __builtin_fmaxf(a, b);
}

#define LOAD_ONCE(from) (*(from))
#define STORE_ONCE(to, value) (*(to) = (value))

DEVICE u16 load_readonly(const u16 *from)
{
    return *from;
}

/* An unaligned vector faults on a GPU, so it does here. */
DEVICE Vector *aligned_vector(const void *address)
{
    if ((u64)address % sizeof(Vector))
        __builtin_trap();
    return (Vector *)address;
}

DEVICE Vector load_cached(const void *from)
{
    return *aligned_vector(from);
}

DEVICE Vector load_streaming(const void *from)
{
    return load_cached(from);
}

DEVICE void store_cached(void *to, Vector v)
{
    *aligned_vector(to) = v;
}

DEVICE void store_streaming(void *to, Vector v)
{
    store_cached(to, v);
}

DEVICE int wave_id(void)
{
    return thread_id() / LANES;
}

DEVICE void keep_order(void) {}
