/* Hopper's warpgroup matrix product: 64 rows by WGMMA_N columns, both operands in shared memory. */
#ifndef KDECK_WGMMA
#define KDECK_WGMMA
#include "kernels/common/operand.hip"

/* For column group g of eight, values 4g and 4g + 1 lie in row lane / 4, and the next two 8 rows
 * on. */
typedef struct {
    Sum value[WGMMA_N / 2];
} WgmmaSums;

#if IS_FP8
#define WGMMA_KIND "k32.f32.e4m3.e4m3"
#define WGMMA_OPTIONS ", 1, 1"
#elif IS_INT8
#define WGMMA_KIND "k32.s32.s8.s8"
#define WGMMA_OPTIONS ""
#else
#define WGMMA_KIND "k16.f32.bf16.bf16"
#define WGMMA_OPTIONS ", 1, 1, 0, 0"
#endif

/* The instruction names every register, so its operands are listed for each width. */
#define TWO_SUMS(i) SUM_REGISTER(sums->value[i]), SUM_REGISTER(sums->value[i + 1])
#define EIGHT_SUMS(i) TWO_SUMS(i), TWO_SUMS(i + 2), TWO_SUMS(i + 4), TWO_SUMS(i + 6)

#define NAMES_16 "%3, %4, %5, %6, %7, %8, %9, %10"
#define NAMES_32 NAMES_16 ", %11, %12, %13, %14, %15, %16, %17, %18"
#define NAMES_48 NAMES_32 ", %19, %20, %21, %22, %23, %24, %25, %26"
#define NAMES_64 NAMES_48 ", %27, %28, %29, %30, %31, %32, %33, %34"
#define NAMES_80 NAMES_64 ", %35, %36, %37, %38, %39, %40, %41, %42"
#define NAMES_96 NAMES_80 ", %43, %44, %45, %46, %47, %48, %49, %50"
#define NAMES_112 NAMES_96 ", %51, %52, %53, %54, %55, %56, %57, %58"
#define NAMES_128 NAMES_112 ", %59, %60, %61, %62, %63, %64, %65, %66"
#define NAMES_144 NAMES_128 ", %67, %68, %69, %70, %71, %72, %73, %74"
#define NAMES_160 NAMES_144 ", %75, %76, %77, %78, %79, %80, %81, %82"
#define NAMES_176 NAMES_160 ", %83, %84, %85, %86, %87, %88, %89, %90"
#define NAMES_192 NAMES_176 ", %91, %92, %93, %94, %95, %96, %97, %98"
#define NAMES_208 NAMES_192 ", %99, %100, %101, %102, %103, %104, %105, %106"
#define NAMES_224 NAMES_208 ", %107, %108, %109, %110, %111, %112, %113, %114"
#define NAMES_240 NAMES_224 ", %115, %116, %117, %118, %119, %120, %121, %122"
#define NAMES_256 NAMES_240 ", %123, %124, %125, %126, %127, %128, %129, %130"

#define SUMS_16 EIGHT_SUMS(0)
#define SUMS_32 SUMS_16, EIGHT_SUMS(8)
#define SUMS_48 SUMS_32, EIGHT_SUMS(16)
#define SUMS_64 SUMS_48, EIGHT_SUMS(24)
#define SUMS_80 SUMS_64, EIGHT_SUMS(32)
#define SUMS_96 SUMS_80, EIGHT_SUMS(40)
#define SUMS_112 SUMS_96, EIGHT_SUMS(48)
#define SUMS_128 SUMS_112, EIGHT_SUMS(56)
#define SUMS_144 SUMS_128, EIGHT_SUMS(64)
#define SUMS_160 SUMS_144, EIGHT_SUMS(72)
#define SUMS_176 SUMS_160, EIGHT_SUMS(80)
#define SUMS_192 SUMS_176, EIGHT_SUMS(88)
#define SUMS_208 SUMS_192, EIGHT_SUMS(96)
#define SUMS_224 SUMS_208, EIGHT_SUMS(104)
#define SUMS_240 SUMS_224, EIGHT_SUMS(112)
#define SUMS_256 SUMS_240, EIGHT_SUMS(120)

#define WGMMA_OF_WIDTH(n)                                                                          \
    asm volatile(                                                                                  \
        "{ .reg .pred p; setp.ne.u32 p, %2, 0; wgmma.mma_async.sync.aligned.m64n" #n WGMMA_KIND    \
        " {" NAMES_##n "}, %0, %1, p" WGMMA_OPTIONS "; }"                                          \
        : "+l"(rows), "+l"(columns), "+r"(adds), SUMS_##n)
#define WGMMA_EXPANDED(n) WGMMA_OF_WIDTH(n)

/* Multiplies 32 bytes of K. With `adds` at 0 the product replaces the sums. */
DEVICE void wgmma(WgmmaSums *sums, u64 rows, u64 columns, u32 adds)
{
    WGMMA_EXPANDED(WGMMA_N);
}

/* Rows of 128 bytes in the copy engine's 128-byte swizzle. Add 2 for each 32 bytes of K. */
DEVICE u64 describe_swizzled(u32 address)
{
    return (address & 0x3FFFF) >> 4 | (u64)(1024 >> 4) << 32 | (u64)1 << 62;
}

/* Blocks of 8 rows by 16 bytes, eight of them along K. Add 16 for each 32 bytes of K. */
DEVICE u64 describe_blocked(u32 address)
{
    return (address & 0x3FFFF) >> 4 | (128 >> 4) << 16 | (u64)(1024 >> 4) << 32;
}

/* Keeps the compiler from moving uses of the sums across the instructions around it. */
DEVICE void wgmma_pin(WgmmaSums *sums)
{
    UNROLL
    for (int i = 0; i < WGMMA_N / 2; i++)
        asm volatile("" : SUM_REGISTER(sums->value[i])::"memory");
}

DEVICE void wgmma_begin(void)
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

DEVICE void wgmma_commit(void)
{
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

#define WGMMA_WAIT(pending)                                                                        \
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory")

#endif
