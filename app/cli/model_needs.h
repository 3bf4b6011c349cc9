/* The calls into aiter that one rank of a model makes, as needs for a coverage report. */
#pragma once

#include "store/tables/coverage.h"

typedef struct {
    char *name;
    int tp, ep;
    char *quant;  /* NULL for the model's own */
    char *tokens; /* separated by commas; NULL for the powers of two */
} ModelNeeds;

bool model_needs_add(const ModelNeeds *needs, const char *gpu, Coverage *coverage, GError **error);
