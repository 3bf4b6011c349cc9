/* Source: a config's code, and the instructions that it compiles to. */
#pragma once

#include "app/tui/workbench.h"

void source_view_open(Tui *tui, const Workload *workload, const Config *config);
