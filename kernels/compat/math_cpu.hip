/* HIP's functions that the C library lacks. The fast approximations are exact here. */
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __sincosf sincosf
#define __fsqrt_rn sqrtf
#define __frsqrt_rn rsqrtf
#define __fmaf_rn fmaf
#define __fdiv_rn fdividef
#define __fdividef fdividef
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll

#define KDECK_FUNCTION(Result, head, ...)                                                          \
    static inline Result head                                                                      \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define rsqrtf kdeck_rsqrtf /* newer C libraries have these two */
#define rsqrt kdeck_rsqrt
KDECK_FUNCTION(float, rsqrtf(float x), 1 / sqrtf(x))
KDECK_FUNCTION(double, rsqrt(double x), 1 / sqrt(x))
KDECK_FUNCTION(float, normcdff(float x), erfcf(-x * 0.70710678F) / 2)
KDECK_FUNCTION(float, fdividef(float a, float b), a / b)
KDECK_FUNCTION(float, __frcp_rn(float x), 1 / x)
KDECK_FUNCTION(float, __fadd_rn(float a, float b), a + b)
KDECK_FUNCTION(float, __fsub_rn(float a, float b), a - b)
KDECK_FUNCTION(float, __fmul_rn(float a, float b), (a) * (b))
KDECK_FUNCTION(float, __saturatef(float x), fminf(fmaxf(x, 0), 1))
KDECK_FUNCTION(int, __float2int_rz(float x), isnan(x) ? 0 : fmin(fmax(x, -0x1p31), 0x1p31 - 1))
KDECK_FUNCTION(int, __float2int_rn(float x), __float2int_rz(rintf(x)))
KDECK_FUNCTION(int, __float2int_rd(float x), __float2int_rz(floorf(x)))
KDECK_FUNCTION(int, __float2int_ru(float x), __float2int_rz(ceilf(x)))
KDECK_FUNCTION(unsigned, __float2uint_rz(float x), fmin(fmax(x, 0.0), 0x1p32 - 1))
KDECK_FUNCTION(unsigned, __float2uint_rn(float x), __float2uint_rz(rintf(x)))
KDECK_FUNCTION(float, __int2float_rn(int x), x)
KDECK_FUNCTION(float, __uint2float_rn(unsigned x), x)
KDECK_FUNCTION(int, __float_as_int(float x), __builtin_bit_cast(int, x))
KDECK_FUNCTION(unsigned, __float_as_uint(float x), __builtin_bit_cast(unsigned, x))
KDECK_FUNCTION(float, __int_as_float(int x), __builtin_bit_cast(float, x))
KDECK_FUNCTION(float, __uint_as_float(unsigned x), __builtin_bit_cast(float, x))
KDECK_FUNCTION(long long, __double_as_longlong(double x), __builtin_bit_cast(long long, x))
KDECK_FUNCTION(double, __longlong_as_double(long long x), __builtin_bit_cast(double, x))
KDECK_FUNCTION(int, __clz(int x), x ? __builtin_clz(x) : 32)
KDECK_FUNCTION(int, __clzll(long long x), x ? __builtin_clzll(x) : 64)
KDECK_FUNCTION(int, __mulhi(int a, int b), (long long)a *b >> 32)
KDECK_FUNCTION(unsigned, __umulhi(unsigned a, unsigned b), (unsigned long long)a *b >> 32)

static inline unsigned __brev(unsigned x)
{
    unsigned reversed = 0;
    for (int i = 0; i < 32; i++)
        reversed |= (x >> i & 1) << (31 - i);
    return reversed;
}

static inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector)
{
    unsigned long long bytes = (unsigned long long)high << 32 | low;
    unsigned word = 0;
    for (int i = 0; i < 4; i++)
        word |= (bytes >> 8 * (selector >> 4 * i & 7) & 0xFF) << 8 * i;
    return word;
}

/* As with fmin and fmax, a NaN loses. */
template <class A, class B> inline auto min(A a, B b) -> decltype(a + b)
{
    return b < a || a != a ? b : a;
}

template <class A, class B> inline auto max(A a, B b) -> decltype(a + b)
{
    return a < b || a != a ? b : a;
}
