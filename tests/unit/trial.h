/* A family's inputs and reference in host memory, to hold a test's own kernel against. */
#pragma once

#include "tests/unit/unit.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "tuner/compare.h"

typedef struct {
    const Family *family;
    Problem problem;
    void *got[MAX_BUFFERS];
} Trial;

static inline Trial trial_start(const char *family, const char *shape)
{
    g_autoptr(GError) error = NULL;
    Trial trial = {
        catalog_family(family, NULL), {.target = target_for_arch("gfx942"), .seed = 3}, {0}};
    Problem *problem = &trial.problem;
    shape_parse(trial.family, shape, &problem->shape, &error);
    assert_no_error(error);
    trial.family->describe(trial.family, problem);
    for (int i = 0; i < MAX_BUFFERS; i++) {
        gsize bytes = (gsize)buffer_bytes(&problem->buffers[i]);
        problem->input[i] = g_malloc0(bytes);
        problem->expected[i] = g_malloc0(bytes);
        problem->tolerance[i] = g_malloc0(2 * bytes);
        trial.got[i] = g_malloc0(bytes);
    }
    trial.family->reference(trial.family, problem);
    return trial;
}

static inline float trial_input(const Trial *trial, int buffer, int64_t index)
{
    return (float)element_get(trial->problem.buffers[buffer].type, trial->problem.input[buffer],
                              index);
}

static inline void trial_output(const Trial *trial, int buffer, int64_t index, float value)
{
    element_set(trial->problem.buffers[buffer].type, trial->got[buffer], index, value);
}

/* Frees the trial, and returns how many of its output elements were wrong. */
static inline int64_t trial_finish(Trial *trial)
{
    const Problem *problem = &trial->problem;
    int64_t wrong = 0;
    for (int i = 0; i < MAX_BUFFERS; i++) {
        Comparison comparison = {0};
        if (problem->buffers[i].role != ROLE_IN)
            compare_output(&(Output){.buffer = problem->buffers[i],
                                     .got = trial->got[i],
                                     .before = problem->input[i],
                                     .expected = problem->expected[i],
                                     .tolerance = problem->tolerance[i]},
                           &comparison, NULL);
        wrong += comparison.verdict.wrong;
        g_free(problem->input[i]);
        g_free(problem->expected[i]);
        g_free(problem->tolerance[i]);
        g_free(trial->got[i]);
    }
    return wrong;
}
