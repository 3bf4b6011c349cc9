/* Runs a kernel's grid on the host. */
#pragma once

#include "tuner/worker/device/gpu.h"

typedef void (*SimtEntry)(void **args);

/* False if a block deadlocked. */
bool simt_run_grid(SimtEntry entry, void **args, const GpuLaunch *launch, int lanes);
