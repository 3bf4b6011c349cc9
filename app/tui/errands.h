/* Small pieces of work that several views offer. Each asks what it needs, and never blocks. */
#pragma once

#include "app/tui/workbench.h"

/* A preset or a config.json, then the tensor-parallel degree. */
void errand_pick_model(Workbench *bench);

/* Writes the tuned tables to a folder. */
void errand_export(Workbench *bench);

/* Opens all that the database holds about a run. */
void errand_describe_run(Workbench *bench, int64_t id);

/* Writes a built-in config to a new file of the user's, which the Kernels view then runs. */
void errand_copy_out(Workbench *bench, const Workload *workload, const Config *config);
