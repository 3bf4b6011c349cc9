/* y = f(g) * u, with f chosen by GATE and the stored type by F16. */
#ifndef KDECK_GATES
#define KDECK_GATES
#include "kernels/common/prelude.hip"

#define LOG2_E 1.4426950408889634F

enum { GATE_SILU, GATE_GELU, GATE_GELU_TANH };

/* g * sigmoid(z), given -z * log2(e). An exponential that overflows gives 0, never NaN. */
DEVICE float times_sigmoid(float g, float exponent)
{
    return g * fast_reciprocal(1 + fast_exp2(exponent));
}

/* The normal distribution's tail comes from Abramowitz and Stegun 7.1.26, good to 7.5e-8. */
DEVICE float gelu(float g)
{
    float size = absolute(g);
    float t = fast_reciprocal(1 + 0.3275911F * 0.70710678F * size);
    float series = 0.5F * 1.061405429F * t - 0.5F * 1.453152027F;
    series = series * t + 0.5F * 1.421413741F;
    series = series * t - 0.5F * 0.284496736F;
    series = series * t + 0.5F * 0.254829592F;
    return maximum(g, 0) - size * t * series * fast_exp2(-0.5F * LOG2_E * g * g);
}

DEVICE float gate(float g)
{
    if (GATE == GATE_SILU)
        return times_sigmoid(g, -LOG2_E * g);
    if (GATE == GATE_GELU)
        return gelu(g);
    /* (1 + tanh z) / 2 is sigmoid(2z). */
    const float scale = -2 * 0.7978845608028654F * LOG2_E;
    return times_sigmoid(g, g * (scale + scale * 0.044715F * g * g));
}

/* A row's length in accesses is an argument, unless the kernel is compiled for one ROW_SIZE. */
#ifndef ROW_SIZE
#define ROW_SIZE 0
#endif

DEVICE u32 row_size(u32 argument)
{
    return ROW_SIZE ? ROW_SIZE : argument;
}

/* Where the gate for an output lies: as far on again as the rows before it. */
DEVICE u32 gate_index(u32 index, u32 size, u32 multiplier, u32 shift)
{
    return index +
           (ROW_SIZE ? index / row_size(size) : divide(index, multiplier, shift)) * row_size(size);
}

/* Two elements at once. The gate is rounded before the product, as the contract has it. */
DEVICE u32 gated_pair(u32 g, u32 u)
{
    u32 f = half_pack(gate(half_low(g, F16)), gate(half_high(g, F16)), F16);
    return half_pack(half_low(f, F16) * half_low(u, F16), half_high(f, F16) * half_high(u, F16),
                     F16);
}

DEVICE u16 gated_element(u16 g, u16 u)
{
    return (u16)gated_pair(g, u);
}

#endif
