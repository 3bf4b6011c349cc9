/* Stands in for <hip/hip_bf16.h> and the older <hip/hip_bfloat16.h>. */
#include "kernels/compat/narrow.hip"

struct KdeckBf16 {
    static __device__ unsigned short encode(float value)
    {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        unsigned short code;
        asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(code) : "f"(value));
        return code;
#elif defined(__gfx950__)
        return __builtin_bit_cast(unsigned short, (__bf16)value);
#else
        unsigned bits = __float_as_uint(value);
        return value != value ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
#endif
    }

    static __device__ float decode(unsigned short code)
    {
        return __uint_as_float((unsigned)code << 16);
    }
};

/* HIP's two headers declare different types, and code overloads on them. */
struct KdeckOlderBf16 : KdeckBf16 {
};

typedef KdeckNarrow<KdeckBf16> kdeck_bfloat16;
typedef KdeckPair<KdeckBf16> kdeck_bfloat162;
typedef KdeckNarrow<KdeckOlderBf16> kdeck_older_bfloat16;
#define __hip_bfloat16 kdeck_bfloat16
#define __hip_bfloat162 kdeck_bfloat162
#define __nv_bfloat16 kdeck_bfloat16
#define __nv_bfloat162 kdeck_bfloat162
#define hip_bfloat16 kdeck_older_bfloat16

#define __float2bfloat16 kdeck_narrow<KdeckBf16>
#define __float2bfloat16_rn __float2bfloat16
#define __double2bfloat16 __float2bfloat16
#define __bfloat162float kdeck_widen<KdeckBf16>
#define __bfloat16_as_ushort kdeck_code<KdeckBf16>
#define __bfloat16_as_short(...) ((short)__bfloat16_as_ushort(__VA_ARGS__))
#define __ushort_as_bfloat16 kdeck_coded<KdeckBf16>
#define __short_as_bfloat16 __ushort_as_bfloat16
#define make_bfloat162 kdeck_pair<KdeckBf16>
#define __halves2bfloat162 make_bfloat162
#define __floats2bfloat162_rn make_bfloat162
#define __bfloat162bfloat162 kdeck_twice<KdeckBf16>
#define __float2bfloat162_rn __bfloat162bfloat162
#define __float22bfloat162_rn kdeck_narrow_pair<KdeckBf16>
#define __bfloat1622float2 kdeck_widen_pair<KdeckBf16>
#define __low2bfloat16 kdeck_low<KdeckBf16>
#define __high2bfloat16 kdeck_high<KdeckBf16>
