/* f32 to FP8 without FP8 hardware. It is plain C, so that a test on the host can try every value.
 */
#ifndef KDECK_FP8_SOFTWARE
#define KDECK_FP8_SOFTWARE

/* Rounds to nearest even. The value must lie within the format's range. */
DEVICE u32 fp8_code_in_software(float value, bool fnuz)
{
    u32 bits = as_bits(value) & 0x7FFFFFFF;
    u32 rebias = (fnuz ? 119U : 120U) << 23;
    /* Adding a power of two whose ulp is the subnormal step does the rounding. */
    u32 shifter = rebias + (21U << 23);
    u32 subnormal = as_bits(as_float(bits) + as_float(shifter)) - shifter;
    u32 normal = (bits - rebias + 0x7FFFF + (bits >> 20 & 1)) >> 20;
    u32 code = bits < rebias + (1U << 23) ? subnormal : normal;
    return fnuz && code == 0 ? 0 : code | (as_bits(value) >> 24 & 0x80);
}

#endif
