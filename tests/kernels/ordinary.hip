/*
 * silu_and_mul, written only if ordinary HIP behaves as HIP's manual says. Otherwise the output is
 * the number of the line whose check failed, divided by 8 to fit bf16.
 */
// kdeck: family silu_and_mul
// kdeck: param block = 1 // these two would break a header that took no care
// kdeck: param F = 2
// kdeck: require dtype == bf16
// kdeck: workspace totals = 32 * T
// kdeck: zero totals
// kdeck: launch ordinary<<<T, dim3(64, 2), 512>>>(y, x, d, totals, 0.5f, 0)
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#include <limits>
#include <stdint.h>
#include <type_traits>

#define CHECK(...) failed = (__VA_ARGS__) ? failed : __LINE__

struct Totals {
    float real;
    int count;
    unsigned long long wide;
    unsigned largest;
    __half2 halves;
    __hip_bfloat16 narrow[4];
};

extern __shared__ float file_scope[];

__device__ int check_waves(int thread, int failed)
{
    const int lane = thread % warpSize;
    CHECK(__lane_id() == lane);
    CHECK(__shfl(thread, 3) == thread - lane + 3);
    CHECK(__shfl(thread, 9, 8) == thread - thread % 8 + 1);
    CHECK(__shfl_xor(1.5f * thread, 17) == 1.5f * (thread ^ 17));
    CHECK(__shfl_up(thread, 2) == (lane < 2 ? thread : thread - 2));
    CHECK(__shfl_down(thread, 4, 16) == (thread % 16 < 12 ? thread + 4 : thread));
    CHECK(__shfl_xor((int64_t)thread << 40, 1) == (int64_t)(thread ^ 1) << 40);
    CHECK(__shfl_xor_sync(~0ULL, thread, 2) == (thread ^ 2));
    CHECK(__high2float(__shfl_xor(__floats2half2_rn(0, thread), 1)) == (thread ^ 1));
    CHECK(__ballot(lane == 1 || lane == warpSize - 1) == (2 | 1ULL << (warpSize - 1)));
    CHECK(__popcll(__ballot(lane % 2)) == warpSize / 2);
    CHECK(__any(lane == 5) + 2 * __all(lane != 5) + 4 * __all(1) == 5);
    __syncwarp();
    return failed;
}

template <class Word> __device__ int check_shared(int thread, int failed)
{
    __shared__ Word fixed[2][64];
    extern __shared__ __align__(16) unsigned char bytes[];
    HIP_DYNAMIC_SHARED(Word, words)
    fixed[threadIdx.y][threadIdx.x] = thread;
    file_scope[thread] = thread;
    __syncthreads();
    CHECK(fixed[1 - threadIdx.y][threadIdx.x] == (thread ^ 64));
    CHECK(reinterpret_cast<float *>(bytes)[127 - thread] == 127 - thread);
    CHECK(words[thread] == __float_as_uint(thread));
    CHECK(__syncthreads_count(thread < 70) == 70);
    CHECK(__syncthreads_or(thread == 99) + 2 * __syncthreads_and(thread != 99) == 1);
    return failed;
}

__device__ int check_atomics(int thread, Totals *totals, int failed)
{
    __shared__ int smallest;
    if (thread == 0)
        smallest = INT32_MAX;
    __syncthreads();
    atomicMin(&smallest, 5 - thread);
    atomicAdd(&totals->real, 0.5f);
    atomicSub(&totals->count, 2);
    atomicAdd(&totals->wide, 1ULL << 33);
    atomicMax(&totals->largest, (unsigned)thread);
    atomicAdd(&totals->halves, __floats2half2_rn(1, 2));
    atomicAdd(&totals->narrow[thread % 2], __float2bfloat16(1 + thread % 2));
    __threadfence();
    __syncthreads();
    CHECK(smallest == -122 && atomicAdd(&totals->real, 0.0f) == 64);
    CHECK(atomicCAS(&totals->count, 1, 2) == -256 && atomicOr(&totals->largest, 0U) == 127);
    CHECK(atomicAdd(&totals->wide, 0ULL) == 1ULL << 40);
    CHECK(__high2float(atomicAdd(&totals->halves, __float2half2_rn(0))) == 256);
    CHECK((float)atomicAdd(&totals->narrow[1], __float2bfloat16(0)) == 128);
    return failed;
}

/* `half` is 0.5, which the compiler cannot know. */
__device__ int check_numbers(float half, int failed)
{
    float4 v = make_float4(1, 2, 3, half) * 2.0f + make_float4(1, 1, 1, 1);
    v -= make_float4(0, 0, 1, 0);
    CHECK(v.x == 3 && v.z == 6 && v.w == 2 && alignof(uint4) == 16 && sizeof(uchar4) == 4);
    CHECK(fabsf(rsqrtf(half / 2) - 2) < 1e-5f && fabsf(__logf(__expf(half)) - half) < 1e-5f);
    CHECK(fabsf(tanhf(half) - 0.462117f) < 1e-5f && fabsf(erff(half) - 0.5205f) < 1e-4f);
    CHECK(fabsf(std::sqrt(half) - (float)M_SQRT1_2) < 1e-6f && __fdividef(half, 2) == 0.25f);
    CHECK(__float2int_rn(5 * half) == 2 && __saturatef(3 * half) == 1 && min(2, max(1, 7)) == 2);
    CHECK(__clz(1) == 31 && __ffs(8) == 4 &&
          __byte_perm(0x03020100, 0x07060504, 0x7140) == 0x07010400);
    CHECK(std::min(half, FLT_MAX) == half && std::numeric_limits<float>::lowest() == -FLT_MAX);
    CHECK(std::numeric_limits<int8_t>::min() == -128 && std::is_same_v<std::uint32_t, unsigned>);

    __half h = __float2half(half);
    CHECK(__half_as_ushort(h) == 0x3800 && __half2float(__hfma(h, h, h)) == 0.75f && h > h * h);
    CHECK(__half2float(__float2half(2048) + h) == 2048 && __half2float(-h) == -half);
    CHECK(__half22float2(__hadd2(__halves2half2(h, h), __floats2half2_rn(1, 3))).y == 3.5f);
    CHECK(__bfloat16_as_ushort(__float2bfloat16(257 + half)) == 0x4381);
    CHECK(hip_bfloat16(half).data == 0x3F00 &&
          float(hip_bfloat16(256) + hip_bfloat16(half)) == 256);
    return failed;
}

namespace tests
{
template <class Element, int Threads>
__global__ void __launch_bounds__(Threads)
    gated(Element *__restrict__ y, const Element *__restrict__ x, const int64_t width,
          Totals *totals, float half, const float *absent)
{
    const int thread = hipThreadIdx_x + blockDim.x * threadIdx.y;
    int failed = absent ? __LINE__ : 0;
    failed = check_shared<uint32_t>(thread, check_waves(thread, failed));
    failed = check_numbers(half, check_atomics(thread, totals + blockIdx.x, failed));
    x += 2 * width * blockIdx.x;
    for (size_t i = thread; i < width; i += Threads) {
        float g = __ldg(x + i);
        Element gated = Element(g / (1 + expf(-g))) * x[width + i];
        y[width * blockIdx.x + i] = failed ? Element(failed / 8.0f) : gated;
    }
}
} // namespace tests

#define ordinary tests::gated<__hip_bfloat16, 128>
