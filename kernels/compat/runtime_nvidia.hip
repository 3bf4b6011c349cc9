/* HIP's wave-wide operations, which take no mask, in terms of CUDA's. */
#define KDECK_SHUFFLE(name)                                                                        \
    template <class Value>                                                                         \
    __device__ inline Value kdeck##name(Value value, int lane, int width = 32)                     \
    {                                                                                              \
        return name##_sync(~0U, value, lane, width);                                               \
    }
KDECK_SHUFFLE(__shfl)
KDECK_SHUFFLE(__shfl_up)
KDECK_SHUFFLE(__shfl_down)
KDECK_SHUFFLE(__shfl_xor)

#define __shfl kdeck__shfl
#define __shfl_up kdeck__shfl_up
#define __shfl_down kdeck__shfl_down
#define __shfl_xor kdeck__shfl_xor
#define __ballot(...) ((unsigned long long)__ballot_sync(~0U, __VA_ARGS__))
#define __any(...) __any_sync(~0U, __VA_ARGS__)
#define __all(...) __all_sync(~0U, __VA_ARGS__)

/* A constant, so that it can size an array. */
#define warpSize 32
