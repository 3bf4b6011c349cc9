/*
 * The parts of the standard headers that device code uses, for hiprtc and NVRTC. Which of these
 * names a release declares by itself varies, so each is a macro for a name of kdeck's own.
 */
typedef signed char kdeck_int8_t;
typedef unsigned char kdeck_uint8_t;
typedef short kdeck_int16_t;
typedef unsigned short kdeck_uint16_t;
typedef int kdeck_int32_t;
typedef unsigned kdeck_uint32_t;
typedef long long kdeck_int64_t;
typedef unsigned long long kdeck_uint64_t;
typedef long kdeck_intptr_t;
typedef unsigned long kdeck_uintptr_t;
#define int8_t kdeck_int8_t
#define uint8_t kdeck_uint8_t
#define int16_t kdeck_int16_t
#define uint16_t kdeck_uint16_t
#define int32_t kdeck_int32_t
#define uint32_t kdeck_uint32_t
#define int64_t kdeck_int64_t
#define uint64_t kdeck_uint64_t
#define intptr_t kdeck_intptr_t
#define uintptr_t kdeck_uintptr_t
#define ptrdiff_t kdeck_intptr_t
#define size_t kdeck_uintptr_t
typedef unsigned short ushort;
typedef unsigned uint;

#undef NULL
#undef INFINITY
#undef NAN
#define NULL nullptr
#ifdef __CUDACC__
#define INFINITY ((float)1e300)
#define NAN __int_as_float(0x7FFFFFFF)
#else
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif
#ifndef assert
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_trap())
#endif

#define INT8_MAX 127
#define INT8_MIN (-128)
#define UINT8_MAX 255
#define INT16_MAX 32767
#define INT16_MIN (-32768)
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807LL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615ULL
#define INT_MAX INT32_MAX
#define INT_MIN INT32_MIN
#define UINT_MAX UINT32_MAX
#define FLT_MAX 3.402823466e38F
#define FLT_MIN 1.175494351e-38F
#define FLT_EPSILON 1.192092896e-7F
#define M_E 2.71828182845904524
#define M_LOG2E 1.44269504088896341
#define M_LN2 0.693147180559945309
#define M_PI 3.14159265358979324
#define M_2_SQRTPI 1.12837916709551257
#define M_SQRT2 1.41421356237309505
#define M_SQRT1_2 0.707106781186547524

// clang-format off
#define std kdeck_std
namespace std {
using ::int8_t, ::uint8_t, ::int16_t, ::uint16_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
using ::intptr_t, ::uintptr_t;
using ::abs, ::fabs, ::fmin, ::fmax, ::fma, ::floor, ::ceil, ::round, ::rint, ::nearbyint, ::trunc;
using ::exp, ::exp2, ::log, ::log2, ::pow, ::sqrt, ::sin, ::cos, ::tanh, ::erf, ::erfc, ::copysign;
using ::isnan, ::isinf, ::isfinite;

template <class T> __device__ constexpr T min(T a, T b) { return b < a ? b : a; }
template <class T> __device__ constexpr T max(T a, T b) { return a < b ? b : a; }
template <class T> __device__ constexpr T clamp(T x, T low, T high) { return x < low ? low : high < x ? high : x; }

template <class A, class B> struct is_same { static constexpr bool value = false; };
template <class A> struct is_same<A, A> { static constexpr bool value = true; };
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <bool, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool If, class A, class B> using conditional_t = typename conditional<If, A, B>::type;
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool If, class T = void> using enable_if_t = typename enable_if<If, T>::type;

template <class T> struct numeric_limits {
    static_assert(T(1) / 2 == 0, "kdeck's numeric_limits covers integers and float");
    static __device__ constexpr T max() { return T(~0ULL >> (64 - 8 * sizeof(T) + (T(-1) < T(1)))); }
    static __device__ constexpr T min() { return T(~max()); }
    static __device__ constexpr T lowest() { return min(); }
};
template <> struct numeric_limits<float> {
    static __device__ constexpr float max() { return FLT_MAX; }
    static __device__ constexpr float min() { return FLT_MIN; }
    static __device__ constexpr float lowest() { return -FLT_MAX; }
    static __device__ constexpr float epsilon() { return FLT_EPSILON; }
    static __device__ constexpr float infinity() { return INFINITY; }
};
}
// clang-format on
