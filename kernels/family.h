/* The contract of a kernel family. Built-in families and users' own implement this one interface.
 */
#ifndef KDECK_FAMILY_H
#define KDECK_FAMILY_H

#include "kernels/common/formats.h"
#include "kernels/common/random.h"

enum { MAX_FIELDS = 12, MAX_BUFFERS = 16, MAX_LAYER_SHAPES = 24 };

/* A size, or a choice such as the element type. Sizes without a default come first. */
typedef struct {
    const char *name;
    const char *help;
    const char *const *choices; /* NULL-terminated; the value is an index, 0 by default */
    int64_t default_size;       /* 0 if the size must be given */
} Field;

/* A value for each of the family's fields, in their order. */
typedef struct {
    int64_t value[MAX_FIELDS];
} Shape;

typedef enum {
    FEATURE_MATRIX = 1 << 0, /* wave-wide matrix instructions for bf16 and int8, of either vendor */
    FEATURE_MATRIX_FP8 = 1 << 1,
    FEATURE_MFMA = 1 << 2,   /* they are AMD's */
    FEATURE_MMA = 1 << 3,    /* they are NVIDIA's */
    FEATURE_HOPPER = 1 << 4, /* wgmma, TMA and clusters */
} Feature;

/* What a kernel is compiled and planned for. */
typedef struct {
    char arch[24]; /* gfx942, sm_90a, cpu, cpu-wave32 */
    int lanes;
    int cu_count;
    int shared_bytes; /* the most that one block can have */
    unsigned features;
    ElementType fp8;
    bool simulated;
} Target;

typedef enum { ROLE_IN, ROLE_OUT, ROLE_IN_PLACE } Role;

typedef struct {
    const char *name;
    ElementType type;
    Role role;
    int64_t rows;
    int64_t columns;
} Buffer;

static inline int64_t buffer_bytes(const Buffer *buffer)
{
    return buffer->rows * buffer->columns * format_of(buffer->type).bytes;
}

typedef struct {
    double flop;
    int matrix_bits; /* the operand width if matrix units can do the FLOP, else 0 */
    /* The least that must move. Left at 0, each buffer counts once. */
    double bytes_read;
    double bytes_written;
} Work;

/* One shape of a family, as its functions see it. Arrays go by buffer number. */
typedef struct {
    Shape shape;
    Target target;
    uint64_t seed;
    Buffer buffers[MAX_BUFFERS]; /* ended by one with no name */
    Work work;
    void *input[MAX_BUFFERS];
    void *expected[MAX_BUFFERS];
    uint16_t *tolerance[MAX_BUFFERS]; /* written by problem_expect */
    /* For the reference, from any thread: c[m][n] += a[m][k] * w[n][k], by a BLAS. */
    void (*multiply_add)(int m, int n, int k, const double *a, const double *w, double *c);
} Problem;

typedef struct {
    Shape shape;
    const char *layer;
} LayerShape;

typedef struct Model Model;
typedef struct Rank Rank;
typedef struct Variant Variant;

typedef struct Family {
    const char *name;
    const char *summary;
    const Field *fields; /* ended by one with no name */
    const void *data;    /* for functions that several families share */

    /* Optional: why the contract does not cover a shape, or NULL. */
    const char *(*refuse)(const Shape *shape);
    /* Sets buffers and work from the shape and target. */
    void (*describe)(const struct Family *family, Problem *problem);
    /* Fills the inputs from the seed, then calls problem_expect for every output element. */
    void (*reference)(const struct Family *family, Problem *problem);

    /* Optional: the shapes that one rank of a model runs for so many tokens. Returns their count.
     */
    int (*layer_shapes)(const struct Family *family, const Rank *rank, int64_t tokens,
                        LayerShape shapes[MAX_LAYER_SHAPES]);
    /* Optional: false for a model that has such shapes but computes something else on them. */
    bool (*serves)(const struct Family *family, const Model *model);
    const Variant *const *variants; /* NULL-terminated, the preferred first */
} Family;

/* A tolerance is kept as bf16, rounded up. */
static inline uint16_t tolerance_code(float tolerance)
{
    return (uint16_t)((bits_of_float(tolerance) + 0xFFFF) >> 16);
}

/* An output element is right if it lies within `tolerance` of `value` rounded to the buffer's type.
 */
static inline void problem_expect(const Problem *problem, int buffer, int64_t index, float value,
                                  float tolerance)
{
    element_set(problem->buffers[buffer].type, problem->expected[buffer], index, value);
    problem->tolerance[buffer][index] = tolerance_code(tolerance);
}

/* How far from `expected` a value can land, if it is rounded to nearest or, as aiter does, cut. */
static inline float rounding_reach(ElementType type, float value, float expected)
{
    float nearest = format_round(type, value);
    float cut = nearest;
    if (fabsf(nearest) > fabsf(value))
        cut -= copysignf(format_ulp(type, value), value);
    return fabsf(nearest - expected) > fabsf(cut - expected) ? fabsf(nearest - expected)
                                                             : fabsf(cut - expected);
}

/* The same for an element that right code has somewhere between two bounds before it rounds it.
 * `type` is the buffer's, as a constant so that the conversions fold. */
static inline __attribute__((always_inline)) void
problem_expect_between(const Problem *problem, ElementType type, int buffer, int64_t index,
                       float value, float bound, float other_bound)
{
    float expected = format_round(type, value);
    float reach = rounding_reach(type, bound, expected);
    float other_reach = rounding_reach(type, other_bound, expected);
    problem_expect(problem, buffer, index, expected, reach > other_reach ? reach : other_reach);
}

#endif
