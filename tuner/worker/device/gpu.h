/* What the worker needs of a device. All work goes, in order, on one stream. */
#pragma once

#include "base/error.h"
#include "kernels/plan.h"

typedef struct {
    char id[24];
    char name[96];
    char arch[24];
    char pci_bus_id[32]; /* empty for a device without sensors */
    char versions[192];
    int lanes;
    int cu_count;
    int shared_bytes;
    int64_t memory_bytes;
    int64_t cache_bytes;
} GpuFacts;

/* Call it first. 0, with the reason, if there is no device. */
int gpu_count(GError **error);
bool gpu_describe(int index, GpuFacts *facts, GError **error);
bool gpu_open(int index, GError **error);
void *gpu_stream(void);

bool gpu_free_bytes(int64_t *bytes, GError **error);
void *gpu_allocate(int64_t bytes, GError **error);
void gpu_free(void *memory);
bool gpu_copy(void *to, const void *from, int64_t bytes, GError **error);
bool gpu_fill(void *to, uint8_t value, int64_t bytes, GError **error);
/* These two wait for the stream. */
bool gpu_upload(void *to, const void *from, int64_t bytes, GError **error);
bool gpu_download(void *to, const void *from, int64_t bytes, GError **error);

typedef struct GpuKernel GpuKernel;

/* NaN where the device does not say. */
typedef struct {
    double registers;
    double shared_bytes;
    double spill_bytes;
} GpuResources;

typedef struct {
    unsigned grid[3];
    unsigned block[3];
    unsigned shared_bytes;
} GpuLaunch;

typedef struct {
    _Alignas(128) uint8_t bytes[128];
} GpuMap;

GpuKernel *gpu_load(const char *path, const char *entry, GError **error);
GpuResources gpu_resources(GpuKernel *kernel);
/* Fails if the compiled kernel cannot be launched in this way. */
bool gpu_prepare_launch(GpuKernel *kernel, const GpuLaunch *launch, GError **error);
bool gpu_launch(GpuKernel *kernel, const GpuLaunch *launch, void **args, GError **error);
bool gpu_encode_map(void *base, const TensorMap *view, GpuMap *map, GError **error);

typedef struct GpuGraph GpuGraph;
typedef bool (*GpuEnqueue)(void *data, GError **error);

/* `data` must outlast the graph. */
GpuGraph *gpu_capture(GpuEnqueue enqueue, void *data, GError **error);
void gpu_graph_free(GpuGraph *graph);

/* Queues all the graphs before it waits for any, and gives each one's time. */
bool gpu_replay(GpuGraph *const *graphs, int count, double *times_us, GError **error);
