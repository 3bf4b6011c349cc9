/* Times graphs against each other. */
#pragma once

#include "tuner/worker/device/gpu.h"

typedef struct {
    GpuGraph *const *graphs;
    int count;
    int rounds;
    GpuGraph *evictor; /* replayed, untimed, before each sample; may be NULL */
    bool warm_up;
} Heat;

/* Replays every graph once a round, in an order shuffled each round. `times_us` is [count][rounds].
 */
bool stopwatch_run(const Heat *heat, double *times_us, GError **error);
