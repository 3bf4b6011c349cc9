/* A plan with its code objects: what the worker is given to run. */
#pragma once

#include "kernels/plan.h"
#include "tuner/compilers.h"

typedef struct {
    json_t *json;
    char *key; /* the same for two programs only if they do the same */
    GPtrArray *builds;
    Compilers *compilers;
} Program;

/* Starts compiling the plan's kernels. */
Program *program_new(Compilers *compilers, const Plan *plan, GError **error);
void program_free(Program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

/* Fails with the compiler's messages. */
bool program_wait(const Program *program, const Cancel *cancel, GError **error);
