/* Tune: a queue of shapes, and the leaderboard of each. */
#pragma once

#include "app/tui/workbench.h"

/* Brings the view to the front, and queues the workloads: for the variant if it is a peer, else for
 * all that are not. */
void tune_view_start(Tui *tui, const Workload *workloads, int count, const Variant *variant);
