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

extern const Variant *const activation_variants[];
