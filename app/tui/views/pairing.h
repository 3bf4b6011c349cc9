/* Which of the listed configs meet in a duel. */
#pragma once

#include "app/tui/views/selection.h"

/* Marks the selected config, or takes its mark off. False if there are too many. */
bool pairing_toggle(Selection *selection);

/*
 * Opens the duel of the marked configs. One mark meets the selected config, which may be itself;
 * with none, the selected config meets its natural rival.
 */
void pairing_duel(const Selection *selection);
