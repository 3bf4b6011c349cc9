/* Kernels: choose a family, a shape and a config, and run it live. */
#pragma once

#include "app/tui/workbench.h"

/* Brings the view to the front with this kernel selected, and runs it on the workload's seed. */
void kernels_view_run(Tui *tui, const Workload *workload, const Config *config);

/* The same without running it. With a NULL config, the cursor goes to the shape's best. */
void kernels_view_select(Tui *tui, const Family *family, const Shape *shape, const Config *config);

void kernels_view_show(Tui *tui);
