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
    if (missing & FEATURE_MFMA)
        return "needs AMD's MFMA instructions (gfx90a, gfx942 or gfx950)";
    if (missing & FEATURE_MATRIX)
        return "needs matrix instructions (gfx90a, gfx942, gfx950, sm_89 or sm_90)";
    return variant->lacks ? variant->lacks(variant, target) : NULL;
}
