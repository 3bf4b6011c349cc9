#include "tuner/backend.h"

#include "base/paths.h"
#include "kernels/user/python_packages.h"
#include "store/tables/ceilings.h"

#define LIST_LIMIT_S 120

const Backend backends[] = {
    {.name = "hip", .why_not_built = KDECK_HIP_MISSING},
    {.name = "cuda", .why_not_built = KDECK_CUDA_MISSING},
    {.name = "cpu", .why_not_built = ""},
    {0},
};

static char *worker_library(const Backend *backend)
{
    g_autofree char *name = g_strdup_printf("libkdeck-%s.so", backend->name);
    return paths_helper(name);
}

Child *backend_start_worker(const Backend *backend, GError **error)
{
    if (*backend->why_not_built)
        return fail_null(error, "%s", backend->why_not_built);
    g_autofree char *library = worker_library(backend);
    g_autofree char *host = paths_helper("kdeck-host");
    return child_start("the worker", (const char *[]){host, library, NULL}, error);
}

Child *backend_start_python_worker(const Backend *backend, const Device *device, GError **error)
{
    g_autofree char *library = worker_library(backend);
    g_autofree char *host = paths_data_file("python/kdeck_host.py");
    return child_start("the worker",
                       (const char *[]){python_interpreter(), host, library, device->id, NULL},
                       error);
}

bool backend_devices(const Backend *backend, Child *worker, GArray *devices, GStrvBuilder *notes,
                     const Cancel *cancel, GError **error)
{
    g_autoptr(json_t) reply =
        child_call(worker, json_pack("{ss}", "op", "devices"), LIST_LIMIT_S, cancel, error);
    g_autoptr(Ceilings) ceilings = reply ? ceilings_load(error) : NULL;
    if (!ceilings)
        return false;
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(reply, "devices"), index, item) {
        Device device = device_from_json(item);
        /* HIP reports one die's L2, not the much larger cache behind it. */
        device.cache_bytes =
            MAX(device.cache_bytes, ceilings_cache_bytes(ceilings, device.target.arch));
        /* Nothing tells an emulator from the GPU that it plays, so the user does. */
        device.target.simulated |= g_strcmp0(g_getenv("KDECK_EMULATED"), "1") == 0;
        g_array_append_val(devices, device);
    }
    if (notes && json_object_get(reply, "note")) {
        g_autofree char *note =
            g_strdup_printf("%s: %s", backend->name, json_get_text(reply, "note"));
        g_strv_builder_add(notes, note);
    }
    return true;
}
