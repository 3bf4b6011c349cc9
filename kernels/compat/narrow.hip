/*
 * The 16-bit floats and their pairs, for any `Format` that has encode and decode. Arithmetic is
 * done in f32 and rounded. HIP's names are macros for these wherever they could not overload a
 * declaration of the compiler's own.
 */
#ifndef KDECK_NARROW
#define KDECK_NARROW

// clang-format off
template <class Format> struct KdeckNarrow {
    union { unsigned short __x, data; };
    KdeckNarrow() = default;
    __device__ KdeckNarrow(float value) : __x(Format::encode(value)) {}
    __device__ operator float() const { return Format::decode(__x); }
};

template <class Format> struct alignas(4) KdeckPair {
    KdeckNarrow<Format> x, y;
    KdeckPair() = default;
    __device__ KdeckPair(KdeckNarrow<Format> low, KdeckNarrow<Format> high) : x(low), y(high) {}
};

#define KDECK_GENERIC template <class F> __device__ inline
#define KDECK_ONE KdeckNarrow<F>
#define KDECK_TWO KdeckPair<F>

KDECK_GENERIC KDECK_ONE kdeck_narrow(float value) { return value; }
KDECK_GENERIC float kdeck_widen(KDECK_ONE value) { return value; }
KDECK_GENERIC unsigned short kdeck_code(KDECK_ONE value) { return value.__x; }
KDECK_GENERIC KDECK_ONE kdeck_coded(unsigned short code) { KDECK_ONE value; value.__x = code; return value; }
KDECK_GENERIC KDECK_TWO kdeck_pair(KDECK_ONE low, KDECK_ONE high) { return {low, high}; }
KDECK_GENERIC KDECK_TWO kdeck_twice(KDECK_ONE value) { return {value, value}; }
KDECK_GENERIC KDECK_TWO kdeck_narrow_pair(float2 pair) { return {pair.x, pair.y}; }
KDECK_GENERIC float2 kdeck_widen_pair(KDECK_TWO pair) { return make_float2(pair.x, pair.y); }
KDECK_GENERIC KDECK_ONE kdeck_low(KDECK_TWO pair) { return pair.x; }
KDECK_GENERIC KDECK_ONE kdeck_high(KDECK_TWO pair) { return pair.y; }
KDECK_GENERIC float __low2float(KDECK_TWO pair) { return pair.x; }
KDECK_GENERIC float __high2float(KDECK_TWO pair) { return pair.y; }
KDECK_GENERIC KDECK_TWO __lowhigh2highlow(KDECK_TWO pair) { return {pair.y, pair.x}; }
KDECK_GENERIC unsigned kdeck_word(KDECK_TWO pair) { return pair.x.__x | (unsigned)pair.y.__x << 16; }
KDECK_GENERIC KDECK_TWO kdeck_worded(unsigned word) { return {kdeck_coded<F>(word), kdeck_coded<F>(word >> 16)}; }

#define KDECK_UNARY(name, pair_name, ...) \
    KDECK_GENERIC KDECK_ONE name(KDECK_ONE value) { float a = value; return __VA_ARGS__; } \
    KDECK_GENERIC KDECK_TWO pair_name(KDECK_TWO pair) { return {name(pair.x), name(pair.y)}; }
#define KDECK_BINARY(name, pair_name, ...) \
    KDECK_GENERIC KDECK_ONE name(KDECK_ONE left, KDECK_ONE right) { float a = left, b = right; return __VA_ARGS__; } \
    KDECK_GENERIC KDECK_TWO pair_name(KDECK_TWO a, KDECK_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define KDECK_ARITHMETIC(op, assign, name, pair_name) \
    KDECK_BINARY(operator op, operator op, a op b) \
    KDECK_BINARY(name, pair_name, a op b) \
    KDECK_GENERIC KDECK_ONE &operator assign(KDECK_ONE &a, float b) { return a = a op KDECK_ONE(b); } \
    KDECK_GENERIC KDECK_TWO &operator assign(KDECK_TWO &a, KDECK_TWO b) { return a = a op b; }
#define KDECK_COMPARISON(op, name) \
    KDECK_GENERIC bool name(KDECK_ONE a, KDECK_ONE b) { return (float)a op (float)b; }

KDECK_ARITHMETIC(+, +=, __hadd, __hadd2)
KDECK_ARITHMETIC(-, -=, __hsub, __hsub2)
KDECK_ARITHMETIC(*, *=, __hmul, __hmul2)
KDECK_ARITHMETIC(/, /=, __hdiv, __h2div)
KDECK_BINARY(__hmax, __hmax2, fmaxf(a, b))
KDECK_BINARY(__hmin, __hmin2, fminf(a, b))
KDECK_UNARY(operator-, operator-, -a)
KDECK_UNARY(__hneg, __hneg2, -a)
KDECK_UNARY(__habs, __habs2, fabsf(a))
KDECK_UNARY(hexp, h2exp, expf(a))
KDECK_UNARY(hexp2, h2exp2, exp2f(a))
KDECK_UNARY(hlog, h2log, logf(a))
KDECK_UNARY(hlog2, h2log2, log2f(a))
KDECK_UNARY(hsqrt, h2sqrt, sqrtf(a))
KDECK_UNARY(hrsqrt, h2rsqrt, rsqrtf(a))
KDECK_UNARY(hrcp, h2rcp, 1 / a)
KDECK_UNARY(hsin, h2sin, sinf(a))
KDECK_UNARY(hcos, h2cos, cosf(a))
KDECK_UNARY(hfloor, h2floor, floorf(a))
KDECK_UNARY(hceil, h2ceil, ceilf(a))
KDECK_UNARY(hrint, h2rint, rintf(a))
KDECK_COMPARISON(==, __heq)
KDECK_COMPARISON(!=, __hne)
KDECK_COMPARISON(<, __hlt)
KDECK_COMPARISON(<=, __hle)
KDECK_COMPARISON(>, __hgt)
KDECK_COMPARISON(>=, __hge)
KDECK_GENERIC bool __hisnan(KDECK_ONE a) { return (float)a != (float)a; }
KDECK_GENERIC KDECK_ONE __hfma(KDECK_ONE a, KDECK_ONE b, KDECK_ONE c) { return fmaf((float)a, (float)b, (float)c); }
KDECK_GENERIC KDECK_TWO __hfma2(KDECK_TWO a, KDECK_TWO b, KDECK_TWO c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; }

KDECK_GENERIC KDECK_ONE __ldg(const KDECK_ONE *from) { return kdeck_coded<F>(__ldg(&from->__x)); }
KDECK_GENERIC KDECK_TWO __ldg(const KDECK_TWO *from) { return kdeck_worded<F>(__ldg((const unsigned *)from)); }

#define KDECK_PAIR_SHUFFLE(name) \
    KDECK_GENERIC KDECK_TWO name(KDECK_TWO pair, int lane, int width = warpSize) { return kdeck_worded<F>(name(kdeck_word(pair), lane, width)); }
KDECK_PAIR_SHUFFLE(__shfl)
KDECK_PAIR_SHUFFLE(__shfl_up)
KDECK_PAIR_SHUFFLE(__shfl_down)
KDECK_PAIR_SHUFFLE(__shfl_xor)
// clang-format on

#ifndef KDECK_CPU /* whose atomicAdd takes any type */
KDECK_GENERIC KDECK_TWO atomicAdd(KDECK_TWO *to, KDECK_TWO value)
{
    unsigned old = *(unsigned *)to;
    for (unsigned assumed = ~old; assumed != old;) {
        assumed = old;
        old = atomicCAS((unsigned *)to, old, kdeck_word(kdeck_worded<F>(old) + value));
    }
    return kdeck_worded<F>(old);
}

/* Adding -0 leaves the neighbour as it is. */
KDECK_GENERIC KDECK_ONE atomicAdd(KDECK_ONE *to, KDECK_ONE value)
{
    if ((size_t)to & 2)
        return atomicAdd((KDECK_TWO *)(to - 1), KDECK_TWO(-0.0F, value)).y;
    return atomicAdd((KDECK_TWO *)to, KDECK_TWO(value, -0.0F)).x;
}
#endif

#endif
