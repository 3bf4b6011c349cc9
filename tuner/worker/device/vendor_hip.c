#include "tuner/worker/device/compile.h"
#include "tuner/worker/device/vendor.h"

#include <unistd.h>

bool vendor_describe(int index, GpuFacts *facts, GError **error)
{
    hipDeviceProp_t properties;
    int runtime = 0;
    g_autofree char *compiler = compile_version(error);
    if (!compiler ||
        !hip_ok(hipGetDeviceProperties(&properties, index), "asking for the device's properties",
                error) ||
        !hip_ok(hipRuntimeGetVersion(&runtime), "asking for HIP's version", error))
        return false;
    g_snprintf(facts->id, sizeof facts->id, "hip:%d", index);
    g_snprintf(facts->arch, sizeof facts->arch, "%.*s", (int)strcspn(properties.gcnArchName, ":"),
               properties.gcnArchName);
    g_snprintf(facts->versions, sizeof facts->versions, "HIP %d.%d.%d, %s", runtime / 10000000,
               runtime / 100000 % 100, runtime % 100000, compiler);
    facts->shared_bytes = (int)properties.sharedMemPerBlock;
    return true;
}

char *vendor_diagnose(void)
{
    if (access("/dev/kfd", F_OK) != 0)
        return g_strdup("there is no /dev/kfd: load the amdgpu driver, or start the container with "
                        "--device /dev/kfd --device /dev/dri");
    if (access("/dev/kfd", R_OK | W_OK) != 0)
        return g_strdup_printf(
            "%s may not open /dev/kfd: join the render and video groups, and log in again",
            g_get_user_name());
    if (access("/dev/dri", F_OK) != 0)
        return g_strdup("there is no /dev/dri: start the container with --device /dev/dri");
    return g_strdup("/dev/kfd opens; see whether rocminfo lists it, and whether "
                    "HIP_VISIBLE_DEVICES or ROCR_VISIBLE_DEVICES hides it");
}

bool vendor_allow_shared(G_GNUC_UNUSED hipFunction_t function, G_GNUC_UNUSED unsigned bytes,
                         G_GNUC_UNUSED GError **error)
{
    return true; /* a kernel may have all of the LDS without asking */
}
