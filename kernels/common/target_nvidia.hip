/* The prelude on NVIDIA GPUs. */
#define LANES 32
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads)
/* Lets the assembler spend registers on issuing loads together, where it would save them. */
#define EAGER_KERNEL(threads) extern "C" __global__ __launch_bounds__(threads, 1)
#define DEVICE static __device__ __forceinline__
#define SHARED __shared__

DEVICE int thread_id(void)
{
    return threadIdx.x;
}

DEVICE u32 block_id(void)
{
    return blockIdx.x;
}

DEVICE u32 block_id_y(void)
{
    return blockIdx.y;
}

DEVICE u32 block_count(void)
{
    return gridDim.x;
}

DEVICE u8 *dynamic_shared(void)
{
    extern __shared__ __align__(1024) u8 dynamic_shared_bytes[];
    return dynamic_shared_bytes;
}

DEVICE void sync_block(void)
{
    __syncthreads();
}

DEVICE u32 shuffle(u32 value, int from_lane)
{
    return __shfl_sync(~0U, value, from_lane);
}

DEVICE u64 atomic_add_u64(u64 *to, u64 value)
{
    return atomicAdd(to, value);
}

DEVICE u64 atomic_max_u64(u64 *to, u64 value)
{
    return atomicMax(to, value);
}

DEVICE float as_float(u32 bits)
{
    return __uint_as_float(bits);
}

DEVICE u32 as_bits(float value)
{
    return __float_as_uint(value);
}

DEVICE float f16_value(u16 code)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(code));
    return value;
}

DEVICE u32 f16_pack(float low, float high)
{
    u16 codes[2];
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(codes[0]) : "f"(low));
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(codes[1]) : "f"(high));
    return codes[0] | (u32)codes[1] << 16;
}

DEVICE u32 bf16_pack(float low, float high)
{
#if __CUDA_ARCH__ >= 800
    u32 word;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
#else
    return BF16_PACKED(as_bits(low), as_bits(high));
#endif
}

DEVICE float fast_exp2(float x)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE float fast_reciprocal(float x)
{
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE float fast_inverse_root(float x)
{
    asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

DEVICE float absolute(float x)
{
    return fabsf(x);
}

DEVICE float maximum(float a, float b)
{
    return fmaxf(a, b);
}

/* Streaming accesses of 32 or 64 bits. */
#define LOAD_ONCE(from) __ldcs(from)
#define STORE_ONCE(to, value) __stcs(to, value)

DEVICE u16 load_readonly(const u16 *from)
{
    return __ldg(from);
}

DEVICE Vector load_cached(const void *from)
{
    uint4 v = __ldg((const uint4 *)from);
    return Vector{{v.x, v.y, v.z, v.w}};
}

DEVICE Vector load_streaming(const void *from)
{
    Vector v;
    asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(v.word[0]), "=r"(v.word[1]), "=r"(v.word[2]), "=r"(v.word[3])
                 : "l"(from));
    return v;
}

DEVICE void store_cached(void *to, Vector v)
{
    *(uint4 *)to = make_uint4(v.word[0], v.word[1], v.word[2], v.word[3]);
}

DEVICE void store_streaming(void *to, Vector v)
{
    __stcs((uint4 *)to, make_uint4(v.word[0], v.word[1], v.word[2], v.word[3]));
}

/* Through a shuffle, so that the compiler knows it to be the same in every lane. */
DEVICE int wave_id(void)
{
    return __shfl_sync(~0U, threadIdx.x / LANES, 0);
}

/* Keeps the compiler from scheduling instructions across this point, where it needs telling. */
DEVICE void keep_order(void) {}
