/* What <hip/hip_runtime.h> gives device code, on every target. Each of a user's files gets it. */
#ifndef KDECK_RUNTIME
#define KDECK_RUNTIME

#if defined(KDECK_CPU)
#include "kernels/compat/runtime_cpu.hip"
#elif defined(__CUDACC__)
#include "kernels/compat/runtime_nvidia.hip"
#elif !defined(__HIPCC_RTC__)
#include <hip/hip_runtime.h>
#endif

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)
#define KDECK_RTC
#include "kernels/compat/standard.hip"
#else
#include <math.h>
#include <stdint.h>
#endif

#ifndef hipThreadIdx_x
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z
#endif

#ifndef HIP_DYNAMIC_SHARED
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#endif

#if defined(KDECK_CPU) || defined(__CUDACC__)
#include "kernels/compat/extensions.hip"
#endif

/* HIP has CUDA's spellings from 7.0. A wave moves as one, so the mask adds nothing. */
#if defined(KDECK_CPU) || (!defined(__CUDACC__) && HIP_VERSION_MAJOR < 7)
#define __shfl_sync(mask, ...) __shfl(__VA_ARGS__)
#define __shfl_up_sync(mask, ...) __shfl_up(__VA_ARGS__)
#define __shfl_down_sync(mask, ...) __shfl_down(__VA_ARGS__)
#define __shfl_xor_sync(mask, ...) __shfl_xor(__VA_ARGS__)
#define __ballot_sync(mask, ...) (__ballot(__VA_ARGS__) & (mask))
#define __any_sync(mask, ...) (__ballot_sync(mask, __VA_ARGS__) != 0)
#define __all_sync(mask, ...) (__ballot_sync(mask, !(__VA_ARGS__)) == 0)
#ifndef KDECK_CPU
#define __syncwarp(...)                                                                            \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(),       \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"))
#endif
#endif

#endif
