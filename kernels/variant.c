#include "kernels/variant.h"

int variant_param_count(const Variant *variant)
{
    int count = 0;
    while (variant->params && variant->params[count].name)
        count++;
    return count;
}

const char *variant_unavailable(const Variant *variant, const Target *target)
{
    unsigned missing = variant->needs & ~target->features;
    if (missing & FEATURE_HOPPER)
        return "needs an NVIDIA Hopper GPU (sm_90a)";
    if (missing & FEATURE_MMA)
        return "needs NVIDIA's matrix instructions (sm_89 or later)";
    if (missing & FEATURE_MFMA)
        return "needs AMD's MFMA instructions (gfx90a, gfx942 or gfx950)";
    if (missing & FEATURE_MFMA_8BIT)
        return "needs AMD's 8-bit MFMA instructions (gfx942 or gfx950)";
    return variant->lacks ? variant->lacks(variant, target) : NULL;
}
