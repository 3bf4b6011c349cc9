/* HIP's device code for the host's C++ compiler. The command line defines LANES. */
#include "kernels/common/simt.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define __global__
#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
/* A host thread runs one block at a time. compile_cpu.c rewrites the dynamic kind. */
#define __shared__ thread_local

/* A parameter may well be named `block`, so these macros do not name the members. */
#define KDECK_PLACE(member)                                                                        \
    static inline auto kdeck_place_##member(void)                                                  \
    {                                                                                              \
        return simt_place()->member;                                                               \
    }
KDECK_PLACE(thread)
KDECK_PLACE(block)
KDECK_PLACE(block_size)
KDECK_PLACE(grid_size)
KDECK_PLACE(shared)
#define threadIdx kdeck_place_thread()
#define blockIdx kdeck_place_block()
#define blockDim kdeck_place_block_size()
#define gridDim kdeck_place_grid_size()
constexpr int warpSize = LANES;

#define KDECK_VECTOR_TYPES(name, Part)                                                             \
    struct alignas(2 * sizeof(Part)) name##2                                                       \
    {                                                                                              \
        Part x, y;                                                                                 \
    };                                                                                             \
    struct name##3                                                                                 \
    {                                                                                              \
        Part x, y, z;                                                                              \
    };                                                                                             \
    struct alignas(sizeof(Part) < 4 ? 4 * sizeof(Part) : 16) name##4                               \
    {                                                                                              \
        Part x, y, z, w;                                                                           \
    };                                                                                             \
    static inline name##2 make_##name##2(Part x, Part y)                                           \
    {                                                                                              \
        return {x, y};                                                                             \
    }                                                                                              \
    static inline name##3 make_##name##3(Part x, Part y, Part z)                                   \
    {                                                                                              \
        return {x, y, z};                                                                          \
    }                                                                                              \
    static inline name##4 make_##name##4(Part x, Part y, Part z, Part w)                           \
    {                                                                                              \
        return {x, y, z, w};                                                                       \
    }
KDECK_VECTOR_TYPES(char, signed char)
KDECK_VECTOR_TYPES(uchar, unsigned char)
KDECK_VECTOR_TYPES(short, short)
KDECK_VECTOR_TYPES(ushort, unsigned short)
KDECK_VECTOR_TYPES(int, int)
KDECK_VECTOR_TYPES(uint, unsigned)
KDECK_VECTOR_TYPES(long, long)
KDECK_VECTOR_TYPES(ulong, unsigned long)
KDECK_VECTOR_TYPES(longlong, long long)
KDECK_VECTOR_TYPES(ulonglong, unsigned long long)
KDECK_VECTOR_TYPES(float, float)
KDECK_VECTOR_TYPES(double, double)

template <class Value> inline Value __ldg(const Value *from)
{
    return *from;
}

#define __syncthreads() simt_sync_block()
#define __syncwarp(...) ((void)simt_exchange("", 0))
#define __threadfence() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#define __threadfence_block __threadfence
#define __threadfence_system __threadfence

static inline int kdeck_thread(void)
{
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

/* Sums over the threads that `meet` joins; those that have returned add nothing. */
template <class Meet>
inline unsigned long long kdeck_tally(unsigned long long *sum, unsigned long long mine, Meet meet)
{
    meet();
    *sum = 0;
    meet();
    *sum += mine;
    meet();
    return *sum;
}

static inline int __syncthreads_count(int predicate)
{
    static thread_local unsigned long long count;
    return kdeck_tally(&count, predicate != 0, simt_sync_block);
}

static inline unsigned long long __ballot(int predicate)
{
    static thread_local unsigned long long votes[1024 / LANES];
    unsigned long long mine = predicate ? 1ULL << kdeck_thread() % LANES : 0;
    return kdeck_tally(&votes[kdeck_thread() / LANES], mine, [] { __syncwarp(); });
}

#define __syncthreads_or(...) (__syncthreads_count(__VA_ARGS__) != 0)
#define __syncthreads_and(...) (__syncthreads_count(!(__VA_ARGS__)) == 0)
#define __any(...) (__ballot(__VA_ARGS__) != 0)
#define __all(...) (__ballot(!(__VA_ARGS__)) == 0)
#define __activemask() __ballot(1)

/* `from` counts within the caller's group of `width` lanes. Outside it, a lane keeps its own. */
#define KDECK_SHUFFLE(name, from)                                                                  \
    template <class Value> inline Value name(Value value, int operand, int width = LANES)          \
    {                                                                                              \
        int lane = kdeck_thread() % LANES;                                                         \
        int place = lane % width;                                                                  \
        const unsigned char *slots = simt_exchange(&value, sizeof value);                          \
        if ((from) >= 0 && (from) < width && lane - place + (from) < LANES)                        \
            memcpy(&value, slots + (lane - place + (from)) * SIMT_SLOT_BYTES, sizeof value);       \
        return value;                                                                              \
    }
KDECK_SHUFFLE(__shfl, operand &(width - 1))
KDECK_SHUFFLE(__shfl_up, place - operand)
KDECK_SHUFFLE(__shfl_down, place + operand)
KDECK_SHUFFLE(__shfl_xor, place ^ operand)

/* Keeps an argument from taking part in deducing its type. */
template <class Value> struct KdeckSame {
    typedef Value Type;
};

#define KDECK_ATOMIC(name, ...)                                                                    \
    template <class Value> inline Value name(Value *to, typename KdeckSame<Value>::Type value)     \
    {                                                                                              \
        Value old, next;                                                                           \
        __atomic_load(to, &old, __ATOMIC_RELAXED);                                                 \
        do                                                                                         \
            next = __VA_ARGS__;                                                                    \
        while (!__atomic_compare_exchange(to, &old, &next, true, __ATOMIC_SEQ_CST,                 \
                                          __ATOMIC_RELAXED));                                      \
        return old;                                                                                \
    }
KDECK_ATOMIC(atomicAdd, old + value)
KDECK_ATOMIC(atomicSub, old - value)
KDECK_ATOMIC(atomicExch, value)
KDECK_ATOMIC(atomicMin, value < old ? value : old)
KDECK_ATOMIC(atomicMax, old < value ? value : old)
KDECK_ATOMIC(atomicAnd, (old) & (value))
KDECK_ATOMIC(atomicOr, old | value)
KDECK_ATOMIC(atomicXor, old ^ value)
KDECK_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
KDECK_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)

template <class Value>
inline Value atomicCAS(Value *to, typename KdeckSame<Value>::Type expected,
                       typename KdeckSame<Value>::Type value)
{
    __atomic_compare_exchange(to, &expected, &value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    return expected;
}

#include "kernels/compat/math_cpu.hip"
