/* Duel: configs side by side, live, and their speed-up from shape to shape. */
#pragma once

#include "app/tui/workbench.h"
#include "tuner/duel.h"

/*
 * Opens on `workload`, with the sides' configs as they are; on the `others`, an array of Workload,
 * each side follows its rule.
 */
void duel_view_open(Tui *tui, const Workload *workload, const GArray *others, const DuelSide *sides,
                    int side_count);
