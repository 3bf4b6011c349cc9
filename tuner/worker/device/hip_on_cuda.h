/* The HIP calls that the worker makes, as the CUDA driver API and NVRTC name them. */
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#define hipError_t CUresult
#define hipSuccess CUDA_SUCCESS
#define hipDevice_t CUdevice
#define hipDeviceptr_t CUdeviceptr
#define hipStream_t CUstream
#define hipEvent_t CUevent
#define hipModule_t CUmodule
#define hipFunction_t CUfunction
#define hipFunction_attribute CUfunction_attribute
#define hipGraph_t CUgraph
#define hipGraphExec_t CUgraphExec

#define hipInit cuInit
#define hipGetDeviceCount cuDeviceGetCount
#define hipDeviceGet cuDeviceGet
#define hipDeviceGetName cuDeviceGetName
#define hipDeviceGetPCIBusId cuDeviceGetPCIBusId
#define hipDeviceTotalMem cuDeviceTotalMem
#define hipDeviceGetAttribute cuDeviceGetAttribute
#define hipDeviceAttributeWarpSize CU_DEVICE_ATTRIBUTE_WARP_SIZE
#define hipDeviceAttributeMultiprocessorCount CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
#define hipDeviceAttributeL2CacheSize CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE

#define hipMemGetInfo cuMemGetInfo
#define hipMalloc(memory, bytes) cuMemAlloc((CUdeviceptr *)(memory), bytes)
#define hipFree(memory) cuMemFree((CUdeviceptr)(memory))
#define hipMemcpyHtoDAsync cuMemcpyHtoDAsync
#define hipMemcpyDtoHAsync cuMemcpyDtoHAsync
#define hipMemcpyDtoDAsync cuMemcpyDtoDAsync
#define hipMemsetD8Async cuMemsetD8Async

#define hipStreamCreateWithFlags cuStreamCreate
#define hipStreamNonBlocking CU_STREAM_NON_BLOCKING
#define hipStreamSynchronize cuStreamSynchronize
#define hipStreamBeginCapture cuStreamBeginCapture
#define hipStreamCaptureModeRelaxed CU_STREAM_CAPTURE_MODE_RELAXED
#define hipStreamEndCapture cuStreamEndCapture
#define hipGraphInstantiate(ready, graph, node, log, size)                                         \
    cuGraphInstantiateWithFlags(ready, graph, 0)
#define hipGraphDestroy cuGraphDestroy
#define hipGraphExecDestroy cuGraphExecDestroy
#define hipGraphLaunch cuGraphLaunch
#define hipEventCreate(event) cuEventCreate(event, CU_EVENT_DEFAULT)
#define hipEventRecord cuEventRecord
#define hipEventElapsedTime cuEventElapsedTime

#define hipModuleLoad cuModuleLoad
#define hipModuleGetFunction cuModuleGetFunction
#define hipModuleLaunchKernel cuLaunchKernel
#define hipFuncGetAttribute cuFuncGetAttribute
#define HIP_FUNC_ATTRIBUTE_NUM_REGS CU_FUNC_ATTRIBUTE_NUM_REGS
#define HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
#define HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES
#define HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK

#define hiprtcProgram nvrtcProgram
#define hiprtcResult nvrtcResult
#define HIPRTC_SUCCESS NVRTC_SUCCESS
#define hiprtcCreateProgram nvrtcCreateProgram
#define hiprtcCompileProgram nvrtcCompileProgram
#define hiprtcDestroyProgram nvrtcDestroyProgram
#define hiprtcGetErrorString nvrtcGetErrorString
#define hiprtcGetProgramLogSize nvrtcGetProgramLogSize
#define hiprtcGetProgramLog nvrtcGetProgramLog
#define hiprtcAddNameExpression nvrtcAddNameExpression
#define hiprtcGetLoweredName nvrtcGetLoweredName
#define hiprtcGetCodeSize nvrtcGetCUBINSize
#define hiprtcGetCode nvrtcGetCUBIN

static inline const char *hipGetErrorString(CUresult status)
{
    const char *text = "unknown error";
    cuGetErrorString(status, &text);
    return text;
}

/* The primary context is the one that PyTorch uses too. */
static inline CUresult hipSetDevice(int index)
{
    CUcontext context = NULL;
    CUresult status = cuDevicePrimaryCtxRetain(&context, index);
    return status == CUDA_SUCCESS ? cuCtxSetCurrent(context) : status;
}
