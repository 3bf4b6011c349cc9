/* Stands in for <hip/hip_fp16.h>. */
#include "kernels/compat/narrow.hip"

struct KdeckF16 {
    static __device__ unsigned short encode(float value)
    {
#if defined(KDECK_CPU)
        return simt_encode(1, value);
#elif defined(__CUDACC__)
        unsigned short code;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(value));
        return code;
#else
        return __builtin_bit_cast(unsigned short, (_Float16)value);
#endif
    }

    static __device__ float decode(unsigned short code)
    {
#if defined(KDECK_CPU)
        return simt_decode(1, code);
#elif defined(__CUDACC__)
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(code));
        return value;
#else
        return __builtin_bit_cast(_Float16, code);
#endif
    }
};

/* Each name has a typedef of its own, since `half` is also a common name for a variable. */
typedef KdeckNarrow<KdeckF16> kdeck__half, kdeck_half;
typedef KdeckPair<KdeckF16> kdeck__half2, kdeck_half2;
#define __half kdeck__half
#define half kdeck_half
#define __half2 kdeck__half2
#define half2 kdeck_half2

#define __float2half kdeck_narrow<KdeckF16>
#define __float2half_rn __float2half
#define __double2half __float2half
#define __int2half_rn __float2half
#define __uint2half_rn __float2half
#define __half2float kdeck_widen<KdeckF16>
#define __half2int_rn(...) __float2int_rn(__half2float(__VA_ARGS__))
#define __half2int_rz(...) __float2int_rz(__half2float(__VA_ARGS__))
#define __half_as_ushort kdeck_code<KdeckF16>
#define __half_as_short(...) ((short)__half_as_ushort(__VA_ARGS__))
#define __ushort_as_half kdeck_coded<KdeckF16>
#define __short_as_half __ushort_as_half
#define make_half2 kdeck_pair<KdeckF16>
#define __halves2half2 make_half2
#define __floats2half2_rn make_half2
#define __half2half2 kdeck_twice<KdeckF16>
#define __float2half2_rn __half2half2
#define __float22half2_rn kdeck_narrow_pair<KdeckF16>
#define __half22float2 kdeck_widen_pair<KdeckF16>
#define __low2half kdeck_low<KdeckF16>
#define __high2half kdeck_high<KdeckF16>
