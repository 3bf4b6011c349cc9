/* A block for each row of softmax.c's family. */
// kdeck: family softmax
// kdeck: param BLOCK = 256, 64, 1024
// kdeck: define F16 = dtype == f16
// kdeck: launch softmax_rows<<<T, BLOCK>>>(y, x, V)
#include <cstdint>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#if F16
typedef __half Element;
#else
typedef __hip_bfloat16 Element;
#endif

/* Every thread gets the result. warpSize is 64 on AMD's data-centre GPUs, and 32 on others. */
template <class Combine> __device__ float reduce_block(float value, Combine combine)
{
    __shared__ float waves[BLOCK / 32];
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        value = combine(value, __shfl_xor(value, distance));
    if (threadIdx.x % warpSize == 0)
        waves[threadIdx.x / warpSize] = value;
    __syncthreads();
    value = waves[0];
    for (int wave = 1; wave < BLOCK / warpSize; wave++)
        value = combine(value, waves[wave]);
    return value;
}

__global__ void __launch_bounds__(BLOCK) softmax_rows(Element *y, const Element *x, int width)
{
    x += (int64_t)blockIdx.x * width;
    y += (int64_t)blockIdx.x * width;

    float largest = -INFINITY;
    for (int i = threadIdx.x; i < width; i += BLOCK)
        largest = fmaxf(largest, (float)x[i]);
    largest = reduce_block(largest, [](float a, float b) { return fmaxf(a, b); });

    float sum = 0;
    for (int i = threadIdx.x; i < width; i += BLOCK)
        sum += __expf((float)x[i] - largest);
    sum = reduce_block(sum, [](float a, float b) { return a + b; });

    for (int i = threadIdx.x; i < width; i += BLOCK)
        y[i] = Element(__expf((float)x[i] - largest) / sum);
}
