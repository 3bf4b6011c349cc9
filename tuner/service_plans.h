/* The plans that serve every family: the check, the floor and the cache eviction. */
#pragma once

#include "kernels/plan.h"
#include "tuner/layout.h"

/* What the check leaves at the start of its work space, each in 64 bits. */
enum { CHECK_WRONG, CHECK_CHANGED_BYTES, CHECK_FIRST_CHANGED_INVERTED, CHECK_COUNTS };

Plan *check_plan(const Layout *layout, const Target *target);

/* The floor is the fastest of several ways to stream the same bytes. */
int floor_plan_count(const Target *target);
Plan *floor_plan(const Layout *layout, const Work *work, const Target *target, int way);

Plan *evict_plan(int64_t bytes, const Target *target);
