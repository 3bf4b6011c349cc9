/* Shapes that come from files: lists to tune, and the rows of tuned tables. */
#pragma once

#include "app/tui/workbench.h"
#include "store/tables/table.h"

/* Asks for a CSV of shapes, and for its family if it does not tell, and tunes them. */
void errand_tune_list(Workbench *bench);

/* Selects the row's shape in the Kernels view, or says why kdeck cannot run it. */
void errand_open_row(Workbench *bench, const TunedRow *row);
