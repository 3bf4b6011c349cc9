/* A GPU through the HIP module API, or through CUDA's by the same names. */
#include "tuner/worker/device/vendor.h"

/* A call's status as a bool, with the call's name in the error. */
#define CALL(function, ...) hip_ok(function(__VA_ARGS__), #function, error)

static hipStream_t stream;

bool hip_ok(hipError_t status, const char *doing, GError **error)
{
    return status == hipSuccess || fail(error, "%s (%s)", hipGetErrorString(status), doing);
}

int gpu_count(GError **error)
{
    int count = 0;
    hipError_t status = hipInit(0);
    if (status == hipSuccess)
        status = hipGetDeviceCount(&count);
    if (status == hipSuccess && count > 0)
        return count;
    g_autofree char *advice = vendor_diagnose();
    return fail(error, "no GPU found (%s); %s", hipGetErrorString(status), advice);
}

bool gpu_describe(int index, GpuFacts *facts, GError **error)
{
    hipDevice_t device = 0;
    size_t memory_bytes = 0;
    int cache_bytes = 0;
    *facts = (GpuFacts){0};
    bool ok = CALL(hipDeviceGet, &device, index) &&
              CALL(hipDeviceGetName, facts->name, sizeof facts->name, device) &&
              CALL(hipDeviceGetPCIBusId, facts->pci_bus_id, sizeof facts->pci_bus_id, device) &&
              CALL(hipDeviceTotalMem, &memory_bytes, device) &&
              CALL(hipDeviceGetAttribute, &facts->lanes, hipDeviceAttributeWarpSize, device) &&
              CALL(hipDeviceGetAttribute, &facts->cu_count, hipDeviceAttributeMultiprocessorCount,
                   device) &&
              CALL(hipDeviceGetAttribute, &cache_bytes, hipDeviceAttributeL2CacheSize, device) &&
              vendor_describe(index, facts, error);
    facts->memory_bytes = (int64_t)memory_bytes;
    facts->cache_bytes = cache_bytes;
    return ok;
}

bool gpu_open(int index, GError **error)
{
    return CALL(hipSetDevice, index) &&
           CALL(hipStreamCreateWithFlags, &stream, hipStreamNonBlocking);
}

void *gpu_stream(void)
{
    return stream;
}

static bool finish(GError **error)
{
    return hip_ok(hipStreamSynchronize(stream), "while the kernel ran", error);
}

bool gpu_free_bytes(int64_t *bytes, GError **error)
{
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    bool ok = CALL(hipMemGetInfo, &free_bytes, &total_bytes);
    *bytes = (int64_t)free_bytes;
    return ok;
}

void *gpu_allocate(int64_t bytes, GError **error)
{
    void *memory = NULL;
    g_autofree char *doing =
        g_strdup_printf("allocating %.2f GB of device memory", (double)bytes / 1e9);
    return hip_ok(hipMalloc(&memory, (size_t)bytes), doing, error) ? memory : NULL;
}

void gpu_free(void *memory)
{
    (void)hipStreamSynchronize(stream);
    (void)hipFree(memory);
}

bool gpu_copy(void *to, const void *from, int64_t bytes, GError **error)
{
    return CALL(hipMemcpyDtoDAsync, (hipDeviceptr_t)to, (hipDeviceptr_t)from, (size_t)bytes,
                stream);
}

bool gpu_fill(void *to, uint8_t value, int64_t bytes, GError **error)
{
    return CALL(hipMemsetD8Async, (hipDeviceptr_t)to, value, (size_t)bytes, stream);
}

bool gpu_upload(void *to, const void *from, int64_t bytes, GError **error)
{
    return CALL(hipMemcpyHtoDAsync, (hipDeviceptr_t)to, (void *)from, (size_t)bytes, stream) &&
           finish(error);
}

bool gpu_download(void *to, const void *from, int64_t bytes, GError **error)
{
    return finish(error) &&
           CALL(hipMemcpyDtoHAsync, to, (hipDeviceptr_t)from, (size_t)bytes, stream) &&
           finish(error);
}

static bool find_mangled(hipFunction_t *function, hipModule_t module, const char *path)
{
    g_autofree char *code = NULL;
    gsize size = 0;
    const char *last_line =
        g_file_get_contents(path, &code, &size, NULL) ? memrchr(code, '\n', size) : NULL;
    return last_line && hipModuleGetFunction(function, module, last_line + 1) == hipSuccess;
}

GpuKernel *gpu_load(const char *path, const char *entry, GError **error)
{
    hipModule_t module = NULL;
    hipFunction_t function = NULL;
    if (!CALL(hipModuleLoad, &module, path))
        return NULL;
    if (hipModuleGetFunction(&function, module, entry) != hipSuccess &&
        !find_mangled(&function, module, path))
        return fail_null(error, "there is no kernel named %s; declare it extern \"C\" __global__",
                         entry);
    return (GpuKernel *)function;
}

static double attribute(GpuKernel *kernel, hipFunction_attribute which)
{
    int value = 0;
    return hipFuncGetAttribute(&value, which, (hipFunction_t)kernel) == hipSuccess ? (double)value
                                                                                   : NAN;
}

GpuResources gpu_resources(GpuKernel *kernel)
{
    return (GpuResources){.registers = attribute(kernel, HIP_FUNC_ATTRIBUTE_NUM_REGS),
                          .shared_bytes = attribute(kernel, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                          .spill_bytes = attribute(kernel, HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)};
}

bool gpu_prepare_launch(GpuKernel *kernel, const GpuLaunch *launch, GError **error)
{
    unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
    double most = attribute(kernel, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (threads > most)
        return fail(error, "a block of %u threads; its registers or launch bounds allow %.0f",
                    threads, most);
    return vendor_allow_shared((hipFunction_t)kernel, launch->shared_bytes, error);
}

bool gpu_launch(GpuKernel *kernel, const GpuLaunch *launch, void **args, GError **error)
{
    return CALL(hipModuleLaunchKernel, (hipFunction_t)kernel, launch->grid[0], launch->grid[1],
                launch->grid[2], launch->block[0], launch->block[1], launch->block[2],
                launch->shared_bytes, stream, args, NULL);
}

GpuGraph *gpu_capture(GpuEnqueue enqueue, void *data, GError **error)
{
    /* Relaxed, because a host's callback may allocate memory. */
    if (!CALL(hipStreamBeginCapture, stream, hipStreamCaptureModeRelaxed))
        return NULL;
    hipGraph_t graph = NULL;
    hipGraphExec_t ready = NULL;
    bool enqueued = enqueue(data, error);
    hipError_t ended = hipStreamEndCapture(stream, &graph);
    bool ok = enqueued && hip_ok(ended, "capturing a graph", error) &&
              CALL(hipGraphInstantiate, &ready, graph, NULL, NULL, 0);
    if (graph)
        (void)hipGraphDestroy(graph);
    return ok ? (GpuGraph *)ready : NULL;
}

void gpu_graph_free(GpuGraph *graph)
{
    (void)hipGraphExecDestroy((hipGraphExec_t)graph);
}

static hipEvent_t *get_events(int count, GError **error)
{
    static GPtrArray *events;
    if (!events)
        events = g_ptr_array_new();
    while ((int)events->len < count) {
        hipEvent_t event = NULL;
        if (!CALL(hipEventCreate, &event))
            return NULL;
        g_ptr_array_add(events, event);
    }
    return (hipEvent_t *)events->pdata;
}

bool gpu_replay(GpuGraph *const *graphs, int count, double *times_us, GError **error)
{
    hipEvent_t *events = get_events(count + 1, error);
    bool ok = events && CALL(hipEventRecord, events[0], stream);
    for (int i = 0; ok && i < count; i++)
        ok = CALL(hipGraphLaunch, (hipGraphExec_t)graphs[i], stream) &&
             CALL(hipEventRecord, events[i + 1], stream);
    ok = ok && finish(error);
    for (int i = 0; ok && i < count; i++) {
        float time_ms = 0;
        ok = CALL(hipEventElapsedTime, &time_ms, events[i], events[i + 1]);
        times_us[i] = 1e3 * time_ms;
    }
    return ok;
}
