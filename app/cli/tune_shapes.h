/* Which shapes `kdeck tune` is asked for: typed, from a file, or a model's. */
#pragma once

#include "app/cli/command.h"
#include "kernels/family.h"

typedef struct {
    char *file;
    char *model;
    char *quant;
    char *tokens;
    int tp; /* 0 if not given */
    int ep;
} ShapeOptions;

/* An array of Workload. `target` only sets a model's default token counts. */
GArray *tune_shapes(const Invocation *invocation, const ShapeOptions *options, const Target *target,
                    GError **error);
