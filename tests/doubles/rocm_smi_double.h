/* A test double of librocm_smi64: a node whose GPUs and processes a test describes. */
#pragma once

#include "tuner/worker/device/rocm_smi_api.h"

/* A reading left at zero is one that the GPU does not support. */
typedef struct {
    uint64_t pci_id;
    uint64_t average_microwatts, socket_microwatts, cap_microwatts;
    int64_t edge_millidegrees, junction_millidegrees;
    rsmi_frequencies_t shader_clock, memory_clock;
    uint32_t busy_percent;
    uint64_t vram_used, vram_total;
    rsmi_gpu_metrics_t *metrics;
} FakeGpu;

typedef struct {
    uint32_t pid;
    uint32_t gpus; /* a bit for each index */
    bool ended;    /* still listed, but gone by the time that it is asked about */
} FakeProcess;

typedef struct {
    rsmi_status_t init_status, process_list_status;
    int users; /* rsmi_init less rsmi_shut_down */
    uint32_t gpu_count, process_count;
    FakeGpu gpus[8];
    FakeProcess processes[8];
} FakeNode;

extern FakeNode fake_node;
