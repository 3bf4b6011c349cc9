/* Matrix products on AMD's 16x16 MFMA instructions. */
typedef Sum NativeSums __attribute__((ext_vector_type(4)));
typedef short FourHalves __attribute__((ext_vector_type(4)));

#define AS(type, value) __builtin_bit_cast(type, value)

#ifdef __gfx950__
typedef __bf16 EightHalves __attribute__((ext_vector_type(8)));
typedef int FourWords __attribute__((ext_vector_type(4)));
typedef int EightWords __attribute__((ext_vector_type(8)));

/* Only the deeper instructions reach this chip's peak. */
DEVICE Sums matrix_multiply_wide(Fragment w, Fragment a, Sums sums)
{
    NativeSums c = AS(NativeSums, sums);
#if IS_FP8
    const int scale_of_one = 0x7F7F7F7F;
    c = __builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(AS(EightWords, w), AS(EightWords, a), c, 0,
                                                         0, 0, scale_of_one, 0, scale_of_one);
#else
    UNROLL
    for (int i = 0; i < 2; i++)
#if IS_INT8
        c = __builtin_amdgcn_mfma_i32_16x16x64_i8(AS(FourWords, w.half[i]),
                                                  AS(FourWords, a.half[i]), c, 0, 0, 0);
#else
        c = __builtin_amdgcn_mfma_f32_16x16x32_bf16(AS(EightHalves, w.half[i]),
                                                    AS(EightHalves, a.half[i]), c, 0, 0, 0);
#endif
#endif
    return AS(Sums, c);
}
#else
DEVICE Sums matrix_step(MatrixStep step, Sums sums)
{
    NativeSums c = AS(NativeSums, sums);
    u64 w = step.weights[0];
    u64 a = step.tokens;
#if IS_FP8
    c = __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(w, a, c, 0, 0, 0);
#elif IS_INT8 && defined(__gfx90a__)
    c = __builtin_amdgcn_mfma_i32_16x16x16i8((int)w, (int)a, c, 0, 0, 0);
    c = __builtin_amdgcn_mfma_i32_16x16x16i8((int)(w >> 32), (int)(a >> 32), c, 0, 0, 0);
#elif IS_INT8
    c = __builtin_amdgcn_mfma_i32_16x16x32_i8(w, a, c, 0, 0, 0);
#else
    c = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(AS(FourHalves, w), AS(FourHalves, a), c, 0, 0, 0);
#endif
    return AS(Sums, c);
}
#endif
