#include "tuner/worker/device/gpu.h"

bool gpu_encode_map(G_GNUC_UNUSED void *base, G_GNUC_UNUSED const TensorMap *view,
                    G_GNUC_UNUSED GpuMap *map, GError **error)
{
    return fail(error, "this device has no tensor maps");
}
