#include "tuner/worker/device/compile.h"
#include "tuner/worker/device/vendor.h"

#include <inttypes.h>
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

/* A kernel may have all of the LDS without asking. But a launch checks only the dynamic part, and
 * a sum that is too large would fault the queue. */
bool vendor_allow_shared(hipFunction_t function, unsigned bytes, GError **error)
{
    int device = 0, limit = 0, declared = 0;
    hipError_t status = hipGetDevice(&device);
    if (status == hipSuccess)
        status = hipDeviceGetAttribute(&limit, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
    if (status == hipSuccess)
        status = hipFuncGetAttribute(&declared, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    int64_t total = (int64_t)declared + bytes;
    return hip_ok(status, "asking for the kernel's shared memory", error) &&
           (total <= limit ||
            fail(error, "%" PRId64 " bytes of shared memory; the device has %d", total, limit));
}
