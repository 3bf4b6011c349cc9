/* How a kernel's output compares with the reference. */
#pragma once

#include "base/json.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t elements; /* 0 if it never ran */
    int64_t wrong;    /* outside their tolerance, the next two included */
    int64_t nans;
    int64_t unwritten;
    int64_t out_of_bounds; /* bytes changed in the guard bands or the inputs */
    double worst_ulps;     /* NaN unless it was compared on the host */
} Verdict;

bool verdict_passed(const Verdict *verdict);
void verdict_add(Verdict *total, const Verdict *part);

/* "98,304 of 98,304 within tolerance, worst 1 ulp" */
char *verdict_text(const Verdict *verdict);

json_t *verdict_to_json(const Verdict *verdict);
Verdict verdict_from_json(const json_t *json);
