/* The HIP names that the worker is written in, and the few things that a vendor does its own way.
 */
#pragma once

#include "tuner/worker/device/gpu.h"

#ifdef KDECK_CUDA
#include "tuner/worker/device/hip_on_cuda.h"
#else
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <hip/hiprtc.h>
#ifdef hipEventDisableSystemFence
/* A plain event writes back the caches, and that would be timed with the kernel. */
#define hipEventCreate(event) hipEventCreateWithFlags(event, hipEventDisableSystemFence)
#endif
#endif

/* Turns a status into an error that says what was being done. */
bool hip_ok(hipError_t status, const char *doing, GError **error);

/* Fills in the id, architecture, shared memory and versions. */
bool vendor_describe(int index, GpuFacts *facts, GError **error);

/* What to look at when the runtime finds no GPU. */
char *vendor_diagnose(void);

bool vendor_allow_shared(hipFunction_t function, unsigned bytes, GError **error);
