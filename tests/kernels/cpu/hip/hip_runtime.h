/* As much of HIP's runtime as emitted source and its harness call, on the CPU device's threads. */
#pragma once

#include "kernels/common/simt.h"

#include <cstdlib>
#include <cstring>

typedef void *hipStream_t;
enum { hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipDeviceAttributeWarpSize };

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned width, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
};

struct GpuLaunch {
    dim3 grid, block;
    unsigned shared_bytes;
};

extern "C" bool simt_run_grid(void (*entry)(void **), void **args, const GpuLaunch *launch,
                              int lanes);

#define hipMalloc(to, bytes) posix_memalign(to, 1024, bytes)
#define hipFree(memory) (free(memory), 0)
#define hipMemcpy(to, from, bytes, kind) (memcpy(to, from, bytes), 0)
#define hipMemsetAsync(to, value, bytes, stream) (memset(to, value, bytes), 0)
#define hipGetDevice(device) 0
#define hipDeviceGetAttribute(value, attribute, device) (*(value) = LANES, 0)

/* Braces fix the order in which the arguments are read. */
struct Call {
    template <class Kernel, class... Args> Call(Kernel kernel, Args... args)
    {
        kernel(args...);
    }
};

template <class... Params>
int launch_on_cpu(void (*kernel)(Params...), GpuLaunch launch, void **args)
{
    static void (*running)(Params...);
    running = kernel;
    auto entry = [](void **next) { Call{running, *(Params *)*next++...}; };
    return !simt_run_grid(entry, args, &launch, LANES);
}

/* An address does not tell the parameters, so this takes the caller's own `kernel`. */
#define hipLaunchKernel(address, grid, block, args, shared_bytes, stream)                          \
    launch_on_cpu(kernel, {grid, block, (unsigned)(shared_bytes)}, args)
