/* The number formats of kernel buffers, converted on the host. Every narrowing rounds to nearest
 * even. */
#ifndef KDECK_FORMATS_H
#define KDECK_FORMATS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The kernel prelude numbers them alike. */
typedef enum {
    TYPE_BF16,
    TYPE_F16,
    TYPE_F32,
    TYPE_FP8_OCP,
    TYPE_FP8_FNUZ,
    TYPE_I8,
    TYPE_I32,
} ElementType;

typedef struct {
    const char *name;
    int bytes;
    int mantissa_bits; /* 0 for an integer */
    int bias;
    float largest;
} Format;

static inline Format format_of(ElementType type)
{
    static const Format formats[] = {
        [TYPE_BF16] = {"bf16", 2, 7, 127, 0x1.fep127F},
        [TYPE_F16] = {"f16", 2, 10, 15, 65504},
        [TYPE_F32] = {"f32", 4, 23, 127, 0x1.fffffep127F},
        [TYPE_FP8_OCP] = {"fp8_e4m3fn", 1, 3, 7, 448},
        [TYPE_FP8_FNUZ] = {"fp8_e4m3fnuz", 1, 3, 8, 240},
        [TYPE_I8] = {"int8", 1, 0, 0, 127},
        [TYPE_I32] = {"int32", 4, 0, 0, 0x1p31F},
    };
    return formats[type];
}

static inline uint32_t bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The code of a finite magnitude in a narrow format; past the largest code if it is too large. */
static inline uint32_t narrow_magnitude(float magnitude, Format format)
{
    int dropped = 23 - format.mantissa_bits;
    uint32_t bits = bits_of_float(magnitude);
    uint32_t rebias = (uint32_t)(127 - format.bias) << 23;
    if (bits < rebias + (1U << 23)) {
        /* Adding a power of two whose ulp is the subnormal step lets the FPU do the rounding. */
        uint32_t shifter = rebias + ((uint32_t)(dropped + 1) << 23);
        return bits_of_float(magnitude + float_of_bits(shifter)) - shifter;
    }
    return (bits - rebias + (1U << (dropped - 1)) - 1 + ((bits >> dropped) & 1)) >> dropped;
}

static inline float widen_magnitude(uint32_t code, Format format)
{
    uint32_t rebias = (uint32_t)(127 - format.bias) << 23;
    uint32_t bits = (code << (23 - format.mantissa_bits)) + rebias;
    if (code >> format.mantissa_bits)
        return float_of_bits(bits);
    return float_of_bits(bits + (1U << 23)) - float_of_bits(rebias + (1U << 23));
}

/* Floats overflow to infinity; FP8 and int8, which have none, saturate. */
static inline uint32_t format_encode(ElementType type, float value)
{
    Format format = format_of(type);
    uint32_t bits = bits_of_float(value);
    uint32_t sign = bits >> 31;
    float magnitude = fabsf(value);
    switch (type) {
    case TYPE_BF16:
        return isnan(value) ? 0x7FFF : (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
    case TYPE_F16:
        if (isnan(value))
            return 0x7FFF;
        return sign << 15 | (magnitude >= 65520 ? 0x7C00 : narrow_magnitude(magnitude, format));
    case TYPE_FP8_OCP:
    case TYPE_FP8_FNUZ: {
        if (isnan(value))
            return type == TYPE_FP8_OCP ? 0x7F : 0x80;
        uint32_t code =
            narrow_magnitude(magnitude < format.largest ? magnitude : format.largest, format);
        return code == 0 && type == TYPE_FP8_FNUZ ? 0 : sign << 7 | code;
    }
    case TYPE_I8:
        return (uint8_t)lrintf(fmaxf(-127, fminf(127, value)));
    case TYPE_I32:
        return (uint32_t)lrintf(value);
    default:
        return bits;
    }
}

static inline double format_decode(ElementType type, uint32_t code)
{
    float magnitude;
    switch (type) {
    case TYPE_BF16:
        return float_of_bits(code << 16);
    case TYPE_F16:
        magnitude = widen_magnitude(code & 0x7FFF, format_of(type));
        if ((code & 0x7C00) == 0x7C00)
            magnitude = code & 0x3FF ? NAN : INFINITY;
        return float_of_bits(bits_of_float(magnitude) | (code >> 15) << 31);
    case TYPE_FP8_OCP:
    case TYPE_FP8_FNUZ:
        if (type == TYPE_FP8_OCP ? (code & 0x7F) == 0x7F : code == 0x80)
            return NAN;
        magnitude = widen_magnitude(code & 0x7F, format_of(type));
        return float_of_bits(bits_of_float(magnitude) | (code >> 7) << 31);
    case TYPE_I8:
        return (int8_t)code;
    case TYPE_I32:
        return (int32_t)code;
    default:
        return float_of_bits(code);
    }
}

static inline float format_round(ElementType type, float value)
{
    return (float)format_decode(type, format_encode(type, value));
}

/* The gap from a value of this type to the next one away from zero. */
static inline float format_ulp(ElementType type, float value)
{
    Format format = format_of(type);
    if (format.mantissa_bits == 0)
        return 1;
    uint32_t exponent = bits_of_float(value) & 0x7F800000;
    uint32_t smallest_normal = (uint32_t)(128 - format.bias) << 23;
    return float_of_bits(exponent > smallest_normal ? exponent : smallest_normal) *
           float_of_bits((uint32_t)(127 - format.mantissa_bits) << 23);
}

static inline uint32_t element_code(ElementType type, const void *data, int64_t index)
{
    switch (format_of(type).bytes) {
    case 1:
        return ((const uint8_t *)data)[index];
    case 2:
        return ((const uint16_t *)data)[index];
    default:
        return ((const uint32_t *)data)[index];
    }
}

static inline void element_set_code(ElementType type, void *data, int64_t index, uint32_t code)
{
    switch (format_of(type).bytes) {
    case 1:
        ((uint8_t *)data)[index] = (uint8_t)code;
        break;
    case 2:
        ((uint16_t *)data)[index] = (uint16_t)code;
        break;
    default:
        ((uint32_t *)data)[index] = code;
    }
}

static inline double element_get(ElementType type, const void *data, int64_t index)
{
    return format_decode(type, element_code(type, data, index));
}

static inline void element_set(ElementType type, void *data, int64_t index, float value)
{
    element_set_code(type, data, index, format_encode(type, value));
}

#endif
