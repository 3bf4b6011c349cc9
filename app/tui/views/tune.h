/* Tune: a queue of shapes, and the leaderboard of each. */
#pragma once

#include "app/tui/workbench.h"

/* Brings the view to the front, and queues the workloads. */
void tune_view_start(Tui *tui, const Workload *workloads, int count);
