/* Everything that differs by target. Kernels include this and nothing of a vendor's. */
#ifndef KDECK_PRELUDE
#define KDECK_PRELUDE

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int i32;
typedef long long i64;

/* What one 128-bit access moves. */
typedef struct alignas(16) {
    u32 word[4];
} Vector;

/* As the host's ElementType numbers them. */
#define ELEMENT_BF16 0
#define ELEMENT_F16 1
#define ELEMENT_F32 2
#define ELEMENT_FP8_OCP 3
#define ELEMENT_FP8_FNUZ 4
#define ELEMENT_I8 5
#define ELEMENT_I32 6

#define BF16_ROUNDED(bits) ((bits) + 0x7FFF + ((bits) >> 16 & 1))
#define BF16_PACKED(low, high) (BF16_ROUNDED(low) >> 16 | (BF16_ROUNDED(high) & 0xFFFF0000U))

#if defined(KDECK_CPU)
#include "kernels/common/target_cpu.hip"
#elif defined(__CUDACC__)
#include "kernels/common/target_nvidia.hip"
#else
#include "kernels/common/target_amd.hip"
#endif

#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

DEVICE int lane_id(void)
{
    return (u32)thread_id() % LANES;
}

DEVICE float bf16_value(u32 code)
{
    return as_float(code << 16);
}

/* The type that a kernel compiled with F16=0 or F16=1 stores: bf16 or f16, two to a word. */
DEVICE float half_low(u32 word, bool f16)
{
    return f16 ? f16_value((u16)word) : bf16_value(word);
}

DEVICE float half_high(u32 word, bool f16)
{
    return f16 ? f16_value((u16)(word >> 16)) : as_float(word & 0xFFFF0000U);
}

DEVICE u32 half_pack(float low, float high, bool f16)
{
    return f16 ? f16_pack(low, high) : bf16_pack(low, high);
}

/* Both pairs' products, each rounded once. */
DEVICE u32 half_products(u32 a, u32 b, bool f16)
{
#if __CUDA_ARCH__ >= 900
    if (f16)
        asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    else
        asm("mul.rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
#else
    return half_pack(half_low(a, f16) * half_low(b, f16), half_high(a, f16) * half_high(b, f16),
                     f16);
#endif
}

DEVICE float fp8_in_software(u32 code, bool fnuz)
{
    if (fnuz ? code == 0x80 : (code & 0x7F) == 0x7F)
        return as_float(0x7FC00000);
    u32 exponent = code >> 3 & 15;
    float magnitude = (float)(exponent ? (8 + (code & 7)) << (exponent - 1) : code & 7);
    return (code & 0x80 ? -magnitude : magnitude) / (fnuz ? 1024 : 512);
}

DEVICE int smaller(int a, int b)
{
    return a < b ? a : b;
}

/* `streaming` marks data that is used once, so that it displaces nothing in the caches. */
DEVICE Vector load_vector(const void *from, bool streaming)
{
    return streaming ? load_streaming(from) : load_cached(from);
}

DEVICE void store_vector(void *to, Vector value, bool streaming)
{
    if (streaming)
        store_streaming(to, value);
    else
        store_cached(to, value);
}

/* Both values are read first; clang turns `c ? a[1] : a[0]` into an index, and so into a spill. */
DEVICE u32 pick(bool condition, u32 if_true, u32 if_false)
{
    return condition ? if_true : if_false;
}

/* n / d for n below 2^31, from the numbers that divider_for(d) gives the host. */
DEVICE u32 divide(u32 n, u32 multiplier, u32 shift)
{
    return ((u32)((u64)n * multiplier >> 32) + n) >> shift;
}

#endif
