/* The two sides of a file that holds git's conflict markers. */
#pragma once

#include "base/error.h"

typedef enum { SIDE_OURS, SIDE_BASE, SIDE_THEIRS } MarkedSide;

/* The numbers (int) of the marker lines. */
GArray *markers_find(GBytes *bytes);

/* Whether the markers pair up, and whether each conflict also shows its base, as with diff3. */
bool markers_are_paired(GBytes *bytes, bool *have_base);

/* The file as that side has it. With `keep_numbers`, the other lines are left empty. */
GBytes *markers_side(GBytes *bytes, MarkedSide side, bool keep_numbers);
