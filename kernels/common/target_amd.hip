/* The prelude on AMD GPUs. It needs none of HIP's headers, which would triple the compile time. */
#if defined(__GFX9__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define LANES 64
#else
#define LANES 32
#endif
#define KERNEL(threads) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, threads)))
#define EAGER_KERNEL KERNEL
#define DEVICE static inline __attribute__((device, always_inline))
#define SHARED __attribute__((shared))

typedef u32 NativeVector __attribute__((ext_vector_type(4)));

DEVICE int thread_id(void)
{
    return __builtin_amdgcn_workitem_id_x();
}

DEVICE u32 block_id(void)
{
    return __builtin_amdgcn_workgroup_id_x();
}

DEVICE u32 block_id_y(void)
{
    return __builtin_amdgcn_workgroup_id_y();
}

DEVICE u32 block_count(void)
{
    return __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x();
}

DEVICE u8 *dynamic_shared(void)
{
    extern SHARED Vector dynamic_shared_vectors[];
    return (u8 *)dynamic_shared_vectors;
}

DEVICE void sync_block(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

DEVICE u32 shuffle(u32 value, int from_lane)
{
    return __builtin_amdgcn_ds_bpermute(4 * from_lane, value);
}

DEVICE u64 atomic_add_u64(u64 *to, u64 value)
{
    return __hip_atomic_fetch_add(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

DEVICE u64 atomic_max_u64(u64 *to, u64 value)
{
    return __hip_atomic_fetch_max(to, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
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
    return __builtin_bit_cast(_Float16, code);
}

DEVICE u32 f16_pack(float low, float high)
{
    return __builtin_bit_cast(u16, (_Float16)low) | (u32) __builtin_bit_cast(u16, (_Float16)high)
                                                        << 16;
}

DEVICE u32 bf16_pack(float low, float high)
{
#ifdef __gfx950__
    return __builtin_bit_cast(u16, (__bf16)low) | (u32) __builtin_bit_cast(u16, (__bf16)high) << 16;
#else
    return BF16_PACKED(as_bits(low), as_bits(high));
#endif
}

DEVICE float fast_exp2(float x)
{
#if __has_builtin(__builtin_amdgcn_exp2f)
    return __builtin_amdgcn_exp2f(x);
#else
    return __builtin_exp2f(x);
#endif
}

DEVICE float fast_reciprocal(float x)
{
    return __builtin_amdgcn_rcpf(x);
}

DEVICE float fast_inverse_root(float x)
{
    return __builtin_amdgcn_rsqf(x);
}

DEVICE float absolute(float x)
{
    return __builtin_fabsf(x);
}

DEVICE float maximum(float a, float b)
{
    return __builtin_fmaxf(a, b);
}

#define LOAD_ONCE(from) __builtin_nontemporal_load(from)
#define STORE_ONCE(to, value) __builtin_nontemporal_store(value, to)

/* AMD has no separate read-only path for vector memory. */
DEVICE u16 load_readonly(const u16 *from)
{
    return *from;
}

DEVICE Vector load_cached(const void *from)
{
    return __builtin_bit_cast(Vector, *(const NativeVector *)from);
}

DEVICE Vector load_streaming(const void *from)
{
    return __builtin_bit_cast(Vector, __builtin_nontemporal_load((const NativeVector *)from));
}

DEVICE void store_cached(void *to, Vector v)
{
    *(NativeVector *)to = __builtin_bit_cast(NativeVector, v);
}

DEVICE void store_streaming(void *to, Vector v)
{
    __builtin_nontemporal_store(__builtin_bit_cast(NativeVector, v), (NativeVector *)to);
}

DEVICE int wave_id(void)
{
    return __builtin_amdgcn_readfirstlane(thread_id() / LANES);
}

DEVICE void keep_order(void)
{
#if __has_builtin(__builtin_amdgcn_sched_barrier)
    __builtin_amdgcn_sched_barrier(0);
#endif
}
