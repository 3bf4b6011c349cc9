/* Verification on the device. The host looks closer when one of these counts is not zero. */
#include "kernels/common/prelude.hip"

#define BLOCK 256

#ifdef TYPE
#if BYTES == 1
typedef u8 Code;
#elif BYTES == 2
typedef u16 Code;
#else
typedef u32 Code;
#endif

DEVICE float decode(u32 code)
{
    if (TYPE == ELEMENT_BF16 || TYPE == ELEMENT_F16)
        return half_low(code, TYPE == ELEMENT_F16);
    if (TYPE == ELEMENT_FP8_OCP || TYPE == ELEMENT_FP8_FNUZ)
        return fp8_in_software(code, TYPE == ELEMENT_FP8_FNUZ);
    return TYPE == ELEMENT_I8 ? (float)(signed char)code : as_float(code);
}

DEVICE float distance(u32 a, u32 b)
{
    return absolute(TYPE == ELEMENT_I32 ? (float)((i64)(i32)a - (i32)b) : decode(a) - decode(b));
}

KERNEL(BLOCK)
void count_wrong(u64 *wrong, const Code *got, const Code *expected, const u16 *tolerance, i64 count)
{
    u64 found = 0;
    for (i64 i = (i64)block_id() * BLOCK + thread_id(); i < count; i += (i64)block_count() * BLOCK)
        if (got[i] != expected[i] && !(distance(got[i], expected[i]) <= bf16_value(tolerance[i])))
            found++;
    if (found)
        atomic_add_u64(wrong, found);
}
#else
/* Adds to changed[0] the bytes of [start, end) that differ; changed[1] ends as ~ the first of them.
 */
KERNEL(BLOCK) void count_changed(u64 *changed, const u8 *now, const u8 *before, i64 start, i64 end)
{
    u64 found = 0;
    i64 first = 0;
    i64 stride = (i64)block_count() * BLOCK * 16;
    for (i64 at = (start / 16 + (i64)block_id() * BLOCK + thread_id()) * 16; at < end;
         at += stride) {
        Vector a = load_cached(now + at);
        Vector b = load_cached(before + at);
        if (!((a.word[0] ^ b.word[0]) | (a.word[1] ^ b.word[1]) | (a.word[2] ^ b.word[2]) |
              (a.word[3] ^ b.word[3])))
            continue;
        for (i64 i = at; i < at + 16; i++)
            if (i >= start && i < end && now[i] != before[i] && found++ == 0)
                first = i;
    }
    if (found) {
        atomic_add_u64(changed, found);
        atomic_max_u64(changed + 1, ~(u64)first);
    }
}
#endif
