/* Adds up the partial results of a split K, in a fixed order, and applies the epilogue. */
#include "kernels/gemm/common.hip"

#define BLOCK 256

KERNEL(BLOCK) void gemm_reduce(GEMM_PARAMETERS)
{
    Gemm g = {GEMM_ARGUMENTS};
    u32 index = block_id() * BLOCK + thread_id();
    u32 count = (u32)m * n;
    if (index >= count)
        return;
    float row_scale = token_scale(g, index / n);
    Column column = load_column(g, index % n);
    Sum sum = 0;
    for (int split = 0; split < splits; split++)
        sum += partial[(i64)split * count + index];
    store_output(g, index / n, index % n, finish_sum(sum, row_scale, column));
}
