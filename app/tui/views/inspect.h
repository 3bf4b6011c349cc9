/* Inspect: a config's output beside the reference. */
#pragma once

#include "app/tui/workbench.h"

/* Runs the config once, in a view laid over the current one. */
void inspect_view_open(Tui *tui, const Workload *workload, const Config *config);
