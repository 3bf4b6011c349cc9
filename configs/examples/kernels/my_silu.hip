/* silu_and_mul in ordinary HIP: y[t][j] = silu(x[t][j]) * x[t][d + j]. */
// kdeck: family silu_and_mul
// kdeck: param BLOCK = 256, 64, 512
// kdeck: param PAIRS = 1, 4
// kdeck: require dtype == bf16 && d % 2 == 0
// kdeck: launch my_silu<<<dim3(T, ceil_div(d / 2, BLOCK * PAIRS)), BLOCK>>>(y, x, d / 2)
#include <hip/hip_bf16.h>
#include <hip/hip_runtime.h>
#include <stdint.h>

__device__ float silu(float g)
{
    return g / (1.0f + __expf(-g));
}

__global__ void __launch_bounds__(BLOCK)
    my_silu(__hip_bfloat162 *__restrict__ y, const __hip_bfloat162 *__restrict__ x, int row_pairs)
{
    const int64_t row = blockIdx.x;
    const __hip_bfloat162 *gates = x + 2 * row * row_pairs;
    const __hip_bfloat162 *ups = gates + row_pairs;
#pragma unroll
    for (int i = 0; i < PAIRS; i++) {
        int column = (blockIdx.y * PAIRS + i) * BLOCK + threadIdx.x;
        if (column < row_pairs) {
            float2 g = __bfloat1622float2(gates[column]);
            __hip_bfloat162 activated = __float22bfloat162_rn(make_float2(silu(g.x), silu(g.y)));
            y[row * row_pairs + column] = __hmul2(activated, ups[column]);
        }
    }
}
