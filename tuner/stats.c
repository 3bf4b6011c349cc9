#include "tuner/stats.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

#define Z_95 1.96
/* Two copies of one kernel can differ by this much, through where their code and graphs lie. */
#define STOPWATCH_BIAS 0.005

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

Estimate stats_median(const double *samples, int count)
{
    if (count == 0)
        return (Estimate){NAN, NAN, NAN};
    g_autofree double *sorted = g_memdup2(samples, sizeof(double) * (size_t)count);
    qsort(sorted, (size_t)count, sizeof(double), compare_doubles);
    /* The number of samples below the true median is binomial, which gives the ranks of its bounds.
     */
    int outside = MAX((int)floor((count - Z_95 * sqrt(count)) / 2 - 0.5), 0);
    return (Estimate){(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[outside],
                      sorted[count - 1 - outside]};
}

Estimate stats_speedup(const double *baseline, const double *samples, int count)
{
    g_autofree double *ratios = g_new(double, count);
    for (int i = 0; i < count; i++)
        ratios[i] = baseline[i] / samples[i];
    return stats_median(ratios, count);
}

bool stats_differs(Estimate speedup)
{
    return speedup.low > 1 + STOPWATCH_BIAS || speedup.high < 1 / (1 + STOPWATCH_BIAS);
}

double stats_spread(Estimate estimate)
{
    return (estimate.high - estimate.low) / 2 / estimate.median;
}
