/* silu_and_mul in two launches, with no #include and with both kinds of linkage. */
// kdeck: family silu_and_mul
// kdeck: param BLOCK = 64, 128
// kdeck: require dtype == bf16
// kdeck: workspace gates = 4 * T * d
// kdeck: zero gates
// kdeck: launch activate<<<ceil_div(T * d, BLOCK), BLOCK>>>(gates, x, d, T * d)
// kdeck: launch multiply<<<ceil_div(T * d, BLOCK), BLOCK>>>(y, gates, x, d, T * d)

__device__ float widen(uint16_t code)
{
    return __uint_as_float((uint32_t)code << 16);
}

extern "C" __global__ void activate(float *gates, const uint16_t *x, int width, int count)
{
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) {
        float g = widen(x[at + at / width * width]);
        gates[at] += g / (1 + expf(-g));
    }
}

static __global__ void multiply(uint16_t *y, const float *gates, const uint16_t *x, int width,
                                int count)
{
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    if (at < count) {
        uint32_t bits = __float_as_uint(gates[at] * widen(x[at + (at / width + 1) * width]));
        y[at] = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
    }
}
