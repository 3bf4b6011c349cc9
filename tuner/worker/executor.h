/* Runs a plan on the device. */
#pragma once

#include "base/json.h"
#include "tuner/worker/device/gpu.h"
#include "tuner/worker/worker.h"

/* The device memory of the loaded workload. */
typedef struct {
    uint8_t *reference;
    uint8_t *copies;
    int64_t image_bytes;
    int copy_count;
    int launches; /* in a timed graph */
    HostCallback callback;
    double hang_limit_s; /* for one run */
} Stage;

typedef struct Executable Executable;

/* Loads the plan's kernels and allocates its memory; the host compiles its callbacks. The stage
 * must outlast it. */
Executable *executable_new(const json_t *plan, const Stage *stage, GError **error);
void executable_free(Executable *executable);

/* The registers, shared memory and spills of each kernel. */
json_t *executable_kernels(const Executable *executable);

void *executable_work_space(const Executable *executable);

/* Enqueues one run on the first copy of the buffers, restored and with the work space poisoned. */
bool executable_run_fresh(Executable *executable, GError **error);

/* Enqueues one run on a copy as it is. */
bool executable_enqueue(Executable *executable, int copy, GError **error);

/* A graph of `launches` runs that go round the copies, built on first use. */
GpuGraph *executable_graph(Executable *executable, int launches, GError **error);
