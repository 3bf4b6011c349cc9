/* Medians with 95% intervals that assume no distribution. */
#pragma once

#include <stdbool.h>

typedef struct {
    double median;
    double low;
    double high;
} Estimate;

/* All NaN for no samples. */
Estimate stats_median(const double *samples, int count);

/* How many times faster than the baseline, from samples that were taken in pairs. */
Estimate stats_speedup(const double *baseline, const double *samples, int count);

/* Whether a speed-up differs from 1 by more than its interval and the stopwatch's own bias allow.
 */
bool stats_differs(Estimate speedup);

/* Half the interval's width, as a share of the median. */
double stats_spread(Estimate estimate);
