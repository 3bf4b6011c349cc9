/* The CPU device: the same kernel source, for checking results where there is no GPU. */
#include "kernels/target.h"
#include "tuner/worker/device/compile.h"
#include "tuner/worker/device/gpu.h"
#include "tuner/worker/device/simt_grid.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Unmapped on both sides of an allocation, so that a far stray access faults as on a GPU. */
#define MARGIN_BYTES (INT64_C(1) << 24)

struct GpuGraph {
    GpuEnqueue enqueue;
    void *data;
};

static const struct {
    const char *id, *arch, *name;
} devices[] = {
    {"cpu", "cpu", "CPU as gfx942"},
    {"cpu:wave32", "cpu-wave32", "CPU with 32 lanes"},
};

static int lanes;
static GHashTable *allocations; /* their sizes */

int gpu_count(G_GNUC_UNUSED GError **error)
{
    return G_N_ELEMENTS(devices);
}

bool gpu_describe(int index, GpuFacts *facts, GError **error)
{
    static char *compiler;
    if (!compiler && !(compiler = compile_version(error)))
        return false;
    Target target = target_for_arch(devices[index].arch);
    *facts = (GpuFacts){
        .lanes = target.lanes, .cu_count = target.cu_count, .shared_bytes = target.shared_bytes};
    g_strlcpy(facts->id, devices[index].id, sizeof facts->id);
    g_strlcpy(facts->name, devices[index].name, sizeof facts->name);
    g_strlcpy(facts->arch, target.arch, sizeof facts->arch);
    g_strlcpy(facts->versions, compiler, sizeof facts->versions);
    return gpu_free_bytes(&facts->memory_bytes, error);
}

bool gpu_open(int index, G_GNUC_UNUSED GError **error)
{
    lanes = target_for_arch(devices[index].arch).lanes;
    allocations = g_hash_table_new(NULL, NULL);
    /* A kernel's fault is to be reported by its signal, whatever handler the host has set. */
    signal(SIGSEGV, SIG_DFL);
    return true;
}

void *gpu_stream(void)
{
    return NULL;
}

bool gpu_free_bytes(int64_t *bytes, G_GNUC_UNUSED GError **error)
{
    *bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return true;
}

void *gpu_allocate(int64_t bytes, GError **error)
{
    size_t reserved = (size_t)(bytes + 2 * MARGIN_BYTES);
    uint8_t *start = mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED ||
        mprotect(start + MARGIN_BYTES, (size_t)bytes, PROT_READ | PROT_WRITE) != 0)
        return fail_null(error, "cannot allocate %.2f GB of memory: %s", (double)bytes / 1e9,
                         g_strerror(errno));
    g_hash_table_insert(allocations, start + MARGIN_BYTES, GSIZE_TO_POINTER(reserved));
    return start + MARGIN_BYTES;
}

void gpu_free(void *memory)
{
    munmap((uint8_t *)memory - MARGIN_BYTES,
           GPOINTER_TO_SIZE(g_hash_table_lookup(allocations, memory)));
    g_hash_table_remove(allocations, memory);
}

bool gpu_copy(void *to, const void *from, int64_t bytes, G_GNUC_UNUSED GError **error)
{
    memcpy(to, from, (size_t)bytes);
    return true;
}

bool gpu_fill(void *to, uint8_t value, int64_t bytes, G_GNUC_UNUSED GError **error)
{
    memset(to, value, (size_t)bytes);
    return true;
}

bool gpu_upload(void *to, const void *from, int64_t bytes, GError **error)
{
    return gpu_copy(to, from, bytes, error);
}

bool gpu_download(void *to, const void *from, int64_t bytes, GError **error)
{
    return gpu_copy(to, from, bytes, error);
}

GpuKernel *gpu_load(const char *path, G_GNUC_UNUSED const char *entry, GError **error)
{
    void *object = dlopen(path, RTLD_NOW);
    void *trampoline = object ? dlsym(object, "kdeck_entry") : NULL;
    return trampoline ? trampoline : fail_null(error, "%s", dlerror());
}

GpuResources gpu_resources(G_GNUC_UNUSED GpuKernel *kernel)
{
    return (GpuResources){NAN, NAN, NAN};
}

bool gpu_prepare_launch(G_GNUC_UNUSED GpuKernel *kernel, G_GNUC_UNUSED const GpuLaunch *launch,
                        G_GNUC_UNUSED GError **error)
{
    return true;
}

bool gpu_launch(GpuKernel *kernel, const GpuLaunch *launch, void **args, GError **error)
{
    return simt_run_grid((SimtEntry)kernel, args, launch, lanes) ||
           fail(error,
                "deadlock: some threads wait at a barrier and others at a wave-wide operation");
}

GpuGraph *gpu_capture(GpuEnqueue enqueue, void *data, G_GNUC_UNUSED GError **error)
{
    return g_memdup2(&(GpuGraph){enqueue, data}, sizeof(GpuGraph));
}

void gpu_graph_free(GpuGraph *graph)
{
    g_free(graph);
}

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

bool gpu_replay(GpuGraph *const *graphs, int count, double *times_us, GError **error)
{
    for (int i = 0; i < count; i++) {
        double start_us = now_us();
        if (!graphs[i]->enqueue(graphs[i]->data, error))
            return false;
        times_us[i] = now_us() - start_us;
    }
    return true;
}
