/* The comparison on the host of one output buffer with its reference. */
#pragma once

#include "kernels/family.h"
#include "tuner/verdict.h"

enum { ULP_BINS = 9, MAX_WORST = 32 };

/* From best to worst. */
typedef enum {
    GRADE_EXACT,
    GRADE_CLOSE,  /* within half of its tolerance */
    GRADE_WITHIN, /* within its tolerance */
    GRADE_WRONG,
    GRADE_NAN,
    GRADE_UNWRITTEN,
} Grade;

typedef struct {
    int64_t row;
    int64_t column;
    double got;
    double expected;
    double tolerance;
    double ulps; /* of the expected value; NaN if `got` is */
    Grade grade;
} Element;

typedef struct {
    Buffer buffer;
    const void *got;
    const void *before; /* the buffer as the kernel found it */
    const void *expected;
    const uint16_t *tolerance;
    float ulp_floor; /* from compare_ulp_floor */
} Output;

typedef struct {
    Verdict verdict;
    /* Elements off by 0 ulps, up to 1, 2, 4, ... 64, and more. NaN and unwritten are not in it. */
    int64_t ulp_bins[ULP_BINS];
    Element worst[MAX_WORST]; /* the worst first; none that is exact */
    int worst_count;
} Comparison;

/*
 * A value that has cancelled or underflowed to almost nothing has ulps of no meaning, so ulps are
 * counted at no less than this size: 1/128 of the output's mean magnitude.
 */
float compare_ulp_floor(const Buffer *buffer, const void *expected);

Element compare_element(const Output *output, int64_t index);

/* Also writes each element's Grade to `grades`, unless that is NULL. */
void compare_output(const Output *output, Comparison *comparison, uint8_t *grades);
