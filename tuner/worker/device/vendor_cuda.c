#include "tuner/worker/device/compile.h"
#include "tuner/worker/device/vendor.h"

bool vendor_describe(int index, GpuFacts *facts, GError **error)
{
    int major = 0;
    int minor = 0;
    int driver = 0;
    g_autofree char *compiler = compile_version(error);
    if (!compiler ||
        !hip_ok(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, index),
                "asking for the architecture", error) ||
        !hip_ok(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, index),
                "asking for the architecture", error) ||
        !hip_ok(cuDeviceGetAttribute(&facts->shared_bytes,
                                     CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, index),
                "asking for the shared memory", error) ||
        !hip_ok(cuDriverGetVersion(&driver), "asking for the driver's version", error))
        return false;
    g_snprintf(facts->id, sizeof facts->id, "cuda:%d", index);
    /* Hopper's own instructions need the target with the suffix. */
    g_snprintf(facts->arch, sizeof facts->arch, "sm_%d%d%s", major, minor, major == 9 ? "a" : "");
    g_snprintf(facts->versions, sizeof facts->versions, "CUDA driver %d.%d, %s", driver / 1000,
               driver % 1000 / 10, compiler);
    return true;
}

char *vendor_diagnose(void)
{
    return g_strdup("see whether nvidia-smi lists it, and whether CUDA_VISIBLE_DEVICES hides it");
}

bool vendor_allow_shared(hipFunction_t function, unsigned bytes, GError **error)
{
    int allowed = 0;
    cuFuncGetAttribute(&allowed, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function);
    return (int)bytes <= allowed ||
           hip_ok(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                     (int)bytes),
                  "asking for the kernel's shared memory", error);
}

bool gpu_encode_map(void *base, const TensorMap *view, GpuMap *map, GError **error)
{
    cuuint64_t sizes[MAX_MAP_RANK];
    cuuint64_t strides[MAX_MAP_RANK];
    cuuint32_t box[MAX_MAP_RANK];
    cuuint32_t steps[MAX_MAP_RANK];
    for (int i = 0; i < view->rank; i++) {
        sizes[i] = (cuuint64_t)view->size[i];
        strides[i] = (cuuint64_t)view->stride_bytes[i];
        box[i] = (cuuint32_t)view->box[i];
        steps[i] = 1;
    }
    CUtensorMapDataType type = view->element_bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                               : view->element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                                          : CU_TENSOR_MAP_DATA_TYPE_UINT32;
    CUtensorMapSwizzle swizzle = view->swizzle_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                                 : view->swizzle_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                 : view->swizzle_bytes == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                             : CU_TENSOR_MAP_SWIZZLE_NONE;
    return hip_ok(cuTensorMapEncodeTiled(
                      (CUtensorMap *)map, type, (cuuint32_t)view->rank, base, sizes, strides + 1,
                      box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                      CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
                  "encoding a tensor map", error);
}
