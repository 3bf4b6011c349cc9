/* Matrix products on NVIDIA's 16x8 mma instructions. */
#if IS_FP8
#define MMA_KIND "m16n8k16.row.col.f32.f16.f16.f32"
#elif IS_INT8
#define MMA_KIND "m16n8k32.row.col.s32.s8.s8.s32"
#else
#define MMA_KIND "m16n8k16.row.col.f32.bf16.bf16.f32"
#endif

DEVICE Sums mma(u64 upper_rows, u64 lower_rows, u64 tokens, Sums sums)
{
    asm("mma.sync.aligned." MMA_KIND
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : SUM_REGISTER(sums.value[0]), SUM_REGISTER(sums.value[1]), SUM_REGISTER(sums.value[2]),
          SUM_REGISTER(sums.value[3])
        : "r"((u32)upper_rows), "r"((u32)lower_rows), "r"((u32)(upper_rows >> 32)),
          "r"((u32)(lower_rows >> 32)), "r"((u32)tokens), "r"((u32)(tokens >> 32)));
    return sums;
}

DEVICE u64 f16_from_fp8(u32 codes)
{
    u64 halves;
    asm("{ .reg .b16 a, b; .reg .b32 x, y; mov.b32 {a, b}, %1; cvt.rn.f16x2.e4m3x2 x, a;"
        " cvt.rn.f16x2.e4m3x2 y, b; mov.b64 %0, {x, y}; }"
        : "=l"(halves)
        : "r"(codes));
    return halves;
}

/* FP8 goes through f16, exactly: Hopper's FP8 mma does that too, with more work, and Ada's loses
 * bits. */
DEVICE Sums matrix_step(MatrixStep step, Sums sums)
{
    if (!IS_FP8)
        return mma(step.weights[0], step.weights[1], step.tokens, sums);
    UNROLL
    for (int shift = 0; shift < 64; shift += 32)
        sums = mma(f16_from_fp8(step.weights[0] >> shift), f16_from_fp8(step.weights[1] >> shift),
                   f16_from_fp8(step.tokens >> shift), sums);
    return sums;
}
