/* What HIP and its compiler add to CUDA's device code, for NVIDIA and the CPU. */
#define unsafeAtomicAdd atomicAdd
#define __builtin_nontemporal_load(...) (*(__VA_ARGS__))
#define __builtin_nontemporal_store(value, ...) ((void)(*(__VA_ARGS__) = (value)))

static __device__ inline unsigned __lane_id(void)
{
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warpSize;
}

/* Arithmetic on the vector types. These are templates, so a file's own operators come first. */
template <class Vector> struct KdeckVector {
};
#define KDECK_VECTOR(name)                                                                         \
    template <> struct KdeckVector<name> {                                                         \
        typedef name Whole;                                                                        \
        typedef decltype(name::x) Part;                                                            \
    };
#define KDECK_VECTORS(name) KDECK_VECTOR(name##2) KDECK_VECTOR(name##3) KDECK_VECTOR(name##4)
KDECK_VECTORS(float)
KDECK_VECTORS(int)
KDECK_VECTORS(uint)
KDECK_VECTORS(short)
KDECK_VECTORS(ushort)
KDECK_VECTOR(double2)

#define KDECK_EACH_PART(Vector, ...)                                                               \
    typedef typename KdeckVector<Vector>::Part Part;                                               \
    Vector result;                                                                                 \
    for (unsigned i = 0; i < sizeof(Vector) / sizeof(Part); i++)                                   \
        (&result.x)[i] = __VA_ARGS__;                                                              \
    return result

#define KDECK_VECTOR_OPERATOR(op, assign)                                                          \
    template <class V> __device__ inline typename KdeckVector<V>::Whole operator op(V a, V b)      \
    {                                                                                              \
        KDECK_EACH_PART(V, (&a.x)[i] op(&b.x)[i]);                                                 \
    }                                                                                              \
    template <class V> __device__ inline V operator op(V a, typename KdeckVector<V>::Part b)       \
    {                                                                                              \
        KDECK_EACH_PART(V, (&a.x)[i] op b);                                                        \
    }                                                                                              \
    template <class V> __device__ inline V operator op(typename KdeckVector<V>::Part a, V b)       \
    {                                                                                              \
        KDECK_EACH_PART(V, a op(&b.x)[i]);                                                         \
    }                                                                                              \
    template <class V, class Other>                                                                \
    __device__ inline typename KdeckVector<V>::Whole &operator assign(V &a, Other b)               \
    {                                                                                              \
        return a = a op b;                                                                         \
    }
KDECK_VECTOR_OPERATOR(+, +=)
KDECK_VECTOR_OPERATOR(-, -=)
KDECK_VECTOR_OPERATOR(*, *=)
KDECK_VECTOR_OPERATOR(/, /=)

template <class V> __device__ inline typename KdeckVector<V>::Whole operator-(V a)
{
    KDECK_EACH_PART(V, -(&a.x)[i]);
}
