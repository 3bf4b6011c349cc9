/* The gated activations: y[t, j] = f(x[t, j]) * x[t, d + j]. */
#pragma once

#include "kernels/variant.h"

enum { ACTIVATION_T, ACTIVATION_D, ACTIVATION_F16 };
enum { ACTIVATION_X, ACTIVATION_Y };

/* A family's data. */
typedef struct {
    int number; /* GATE in gates.hip */
    double (*exact)(double g);
    const char *model_names[4]; /* what a config.json may call it */
    int flop;
    bool cancels; /* f32 code forms 1 + erf or 1 + tanh, and so has an absolute error */
} Gate;

/* f at one input: as the contract rounds it, and the range that right code can get, rounded or not.
 */
typedef struct {
    float rounded, low, high;
} GateRange;

/* One for each 16-bit code. Free with g_free. */
GateRange *gate_ranges(const Gate *gate, ElementType type);

extern const Family silu_and_mul_family;
extern const Variant *const activation_variants[];
