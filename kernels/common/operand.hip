/* The type that a matrix product takes, from OPERAND, and the type that it sums in. */
#ifndef KDECK_OPERAND
#define KDECK_OPERAND
#include "kernels/common/prelude.hip"

#define IS_FP8 (OPERAND == ELEMENT_FP8_OCP || OPERAND == ELEMENT_FP8_FNUZ)
#define IS_INT8 (OPERAND == ELEMENT_I8)

#if IS_FP8 || IS_INT8
#define OPERAND_BYTES 1
typedef u8 Code;
#else
#define OPERAND_BYTES 2
typedef u16 Code;
#endif

#if IS_INT8
#define SUM_REGISTER(sum) "+r"(sum)
typedef i32 Sum;
#else
#define SUM_REGISTER(sum) "+f"(sum)
typedef float Sum;
#endif

DEVICE Sum operand_value(Code code)
{
    if (IS_INT8)
        return (signed char)code;
    return (Sum)(IS_FP8 ? fp8_in_software(code, OPERAND == ELEMENT_FP8_FNUZ) : bf16_value(code));
}

#endif
