/* The host's side of emitted kernels, on HIP's runtime or CUDA's. */
#ifdef __CUDACC__
#include <cuda.h>
#include <cuda_runtime.h>
#define KDECK_GPU(name) cuda##name
#define KDECK_LANES_ATTRIBUTE cudaDevAttrWarpSize
#else
#include <hip/hip_runtime.h>
#define KDECK_GPU(name) hip##name
#define KDECK_LANES_ATTRIBUTE hipDeviceAttributeWarpSize
#endif

namespace
{

/* Enqueues steps until one fails. */
struct KdeckQueue {
    KDECK_GPU(Stream_t) stream;
    int status;

    void require_lanes(int planned)
    {
        int device = 0;
        int lanes = 0;
        if (!(status = KDECK_GPU(GetDevice)(&device)) &&
            !(status = KDECK_GPU(DeviceGetAttribute)(&lanes, KDECK_LANES_ATTRIBUTE, device)) &&
            lanes != planned)
            status = KDECK_WRONG_DEVICE;
    }

    void require_aligned(const void *pointer)
    {
        if (!pointer || (uintptr_t)pointer % 16)
            status = KDECK_BAD_POINTER;
    }

    void fill(char *start, int value, size_t bytes)
    {
        if (!status)
            status = KDECK_GPU(MemsetAsync)(start, value, bytes, stream);
    }

    /* A number is given in 64 bits, of which a narrower parameter reads the low ones. */
    template <class Kernel, class... Args>
    void launch(Kernel kernel, dim3 grid, dim3 block, int shared_bytes, const Args &...args)
    {
#ifdef __CUDACC__
        if (!status && shared_bytes)
            status = cudaFuncSetAttribute(
                (const void *)kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
#endif
        static long long zero;
        void *pointers[32] = {(void *)&args...};
        for (size_t i = sizeof...(args); i < 32; i++)
            pointers[i] = &zero;
        if (!status)
            status = KDECK_GPU(LaunchKernel)((const void *)kernel, grid, block, pointers,
                                             shared_bytes, stream);
    }

#if defined(__CUDACC__) && CUDART_VERSION >= 12000
    struct Dimension {
        cuuint64_t size, stride_bytes;
        cuuint32_t box;
    };

    /* Looked up, so that nothing has to link the driver. */
    static void *find_encoder()
    {
        void *function = nullptr;
#if CUDART_VERSION >= 12050
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000,
                                         cudaEnableDefault);
#else
        cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", &function, cudaEnableDefault);
#endif
        return function;
    }

    template <int Rank>
    CUtensorMap map(char *base, CUtensorMapDataType type, CUtensorMapSwizzle swizzle,
                    const Dimension (&dimensions)[Rank])
    {
        static const auto encode = (decltype(&cuTensorMapEncodeTiled))find_encoder();
        cuuint64_t sizes[Rank], strides[Rank];
        cuuint32_t box[Rank], steps[Rank];
        for (int i = 0; i < Rank; i++) {
            sizes[i] = dimensions[i].size;
            strides[i] = dimensions[i].stride_bytes;
            box[i] = dimensions[i].box;
            steps[i] = 1;
        }
        CUtensorMap result = {};
        if (!status && (!encode || encode(&result, type, Rank, base, sizes, strides + 1, box, steps,
                                          CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                                          CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                                          CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS))
            status = cudaErrorInvalidValue;
        return result;
    }
#endif
};

} // namespace
