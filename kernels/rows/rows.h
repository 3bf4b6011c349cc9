/* The families that go row by row: an optional gate or norm, then optional quantisation. */
#pragma once

#include "kernels/activation/activation.h"

/* All have these buffers. Those that a shape does not use have no rows. */
enum { ROWS_X, ROWS_Y, ROWS_Q, ROWS_S, ROWS_RESIDUAL, ROWS_W };

typedef enum { STEP_NONE, STEP_GATE, STEP_NORM, STEP_ADD_NORM } RowStep;
typedef enum { SCALE_NONE, SCALE_TOKEN, SCALE_GROUP, SCALE_STATIC, SCALE_TENSOR } RowScaling;

typedef struct {
    int64_t rows, width;
    int64_t stride; /* of x */
    ElementType type;
    RowStep step;
    const Gate *gate;
    bool one_plus; /* the norm multiplies by 1 + w */
    float eps;
    RowScaling scaling;
    bool column_scales;
    ElementType code;
    int bound;
    int amax_limit; /* 0 for none */
} RowWork;

RowWork rows_work(const Family *family, const Shape *shape, const Target *target);

static inline bool rows_normalise(const RowWork *work)
{
    return work->step == STEP_NORM || work->step == STEP_ADD_NORM;
}

/* Whether one team of threads must hold a whole row. */
static inline bool rows_are_held(const RowWork *work)
{
    return rows_normalise(work) || work->scaling == SCALE_TOKEN;
}

/* The buffer that takes the result. */
static inline int rows_output(const RowWork *work)
{
    return work->scaling ? ROWS_Q : work->step == STEP_ADD_NORM ? ROWS_X : ROWS_Y;
}

void rows_reference(const Family *family, Problem *problem);

extern const Variant *const rows_variants[];
