/* The step of a plan that calls a Python function. */
#pragma once

#include "kernels/variant.h"

typedef struct {
    const char *function;
    bool prepares;  /* it runs untimed, and returns what is to be timed */
    json_t *values; /* the parameters and the defines */
} PythonCall;

/* The step holds the file's text, so that the plan's hash covers exactly what runs. */
bool python_step(const Request *request, const Variant *variant, const PythonCall *call, Plan *plan,
                 GError **error);
