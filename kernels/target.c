#include "kernels/target.h"

#define KIB 1024
#define CDNA2 (FEATURE_MATRIX | FEATURE_MFMA)
#define CDNA3 (CDNA2 | FEATURE_MATRIX_FP8)
#define ADA (FEATURE_MATRIX | FEATURE_MMA | FEATURE_MATRIX_FP8)

static const Target known[] = {
    {"gfx90a", .lanes = 64, .cu_count = 104, .shared_bytes = 64 * KIB, .features = CDNA2,
     .fp8 = TYPE_FP8_FNUZ},
    {"gfx942", .lanes = 64, .cu_count = 304, .shared_bytes = 64 * KIB, .features = CDNA3,
     .fp8 = TYPE_FP8_FNUZ},
    {"gfx950", .lanes = 64, .cu_count = 256, .shared_bytes = 160 * KIB, .features = CDNA3,
     .fp8 = TYPE_FP8_OCP},
    {"sm_89", .lanes = 32, .cu_count = 128, .shared_bytes = 99 * KIB, .features = ADA,
     .fp8 = TYPE_FP8_OCP},
    {"sm_90a", .lanes = 32, .cu_count = 132, .shared_bytes = 227 * KIB,
     .features = ADA | FEATURE_HOPPER, .fp8 = TYPE_FP8_OCP},
    {"cpu", .lanes = 64, .cu_count = 4, .shared_bytes = 64 * KIB, .features = CDNA3,
     .fp8 = TYPE_FP8_FNUZ, .simulated = true},
    {"cpu-wave32", .lanes = 32, .cu_count = 4, .shared_bytes = 227 * KIB, .features = ADA,
     .fp8 = TYPE_FP8_OCP, .simulated = true},
};

Target target_for_arch(const char *arch)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(known[i].arch, arch))
            return known[i];
    /* Any other GPU runs the portable variants. */
    Target target = {.lanes = g_str_has_prefix(arch, "gfx9") ? 64 : 32,
                     .cu_count = 64,
                     .shared_bytes = 48 * KIB,
                     .fp8 = TYPE_FP8_OCP};
    g_strlcpy(target.arch, arch, sizeof target.arch);
    return target;
}

json_t *target_to_json(const Target *target)
{
    return json_pack("{ss si si si}", "gfx", target->arch, "cu_num", target->cu_count, "lanes",
                     target->lanes, "shared_bytes", target->shared_bytes);
}

Target target_from_json(const json_t *json)
{
    Target target = target_for_arch(json_get_text(json, "gfx"));
    target.cu_count = (int)json_get_integer(json, "cu_num");
    target.lanes = (int)json_get_integer(json, "lanes");
    target.shared_bytes = (int)json_get_integer(json, "shared_bytes");
    return target;
}
