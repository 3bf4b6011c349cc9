/* f32 to FP8 or int8, by the device's own instruction if it has one for the format. */
#ifndef KDECK_CODES
#define KDECK_CODES
#include "kernels/common/prelude.hip"

#include "kernels/common/fp8_software.hip"

DEVICE float clamped(float value, float bound)
{
#ifdef __AMDGCN__
    return __builtin_amdgcn_fmed3f(value, -bound, bound);
#else
    return -maximum(-maximum(value, -bound), -bound);
#endif
}

/* Four codes in a word. `type` and `bound` are constants. */
DEVICE u32 codes_pack(const float *values, int type, float bound)
{
    float v[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        v[i] = clamped(values[i], bound);
#if __CUDA_ARCH__ >= 890
    if (type == ELEMENT_FP8_OCP) {
        u16 pairs[2];
        const float *from = bound == 448 ? values : v; /* the instruction saturates */
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;"
            : "=h"(pairs[0])
            : "f"(from[1]), "f"(from[0]));
        asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;"
            : "=h"(pairs[1])
            : "f"(from[3]), "f"(from[2]));
        return pairs[0] | (u32)pairs[1] << 16;
    }
#elif defined(__gfx942__) || defined(__gfx950__)
#ifdef __gfx942__
    const int native = ELEMENT_FP8_FNUZ;
#else
    const int native = ELEMENT_FP8_OCP;
#endif
    if (type == native)
        return __builtin_amdgcn_cvt_pk_fp8_f32(
            v[2], v[3], __builtin_amdgcn_cvt_pk_fp8_f32(v[0], v[1], 0, false), true);
#endif
    u32 word = 0;
    UNROLL
    for (int i = 0; i < 4; i++) {
        /* Adding 1.5 * 2^23 leaves the nearest integer in the low bits. */
        u32 code = type == ELEMENT_I8 ? as_bits(v[i] + 12582912.0F) & 0xFF
                                      : fp8_code_in_software(v[i], type == ELEMENT_FP8_FNUZ);
        word |= code << 8 * i;
    }
    return word;
}

#endif
