/* The geometry of a log-log plot: where values fall on a grid of cells, and how a cursor moves. */
#pragma once

#include "app/tui/widgets/pane.h"

typedef struct {
    double low, high; /* NaN until a value is included */
    int cells;
} LogAxis;

typedef struct {
    int x, y; /* from the top left */
} GridCell;

LogAxis log_axis_new(int cells);

/* Values that a logarithm cannot show are passed over. */
void log_axis_include(LogAxis *axis, double value);

/* Widens each end to 1, 2 or 5 times a power of ten, and to a decade in all at least. */
void log_axis_round(LogAxis *axis);

/* In cells from the low end; beyond the ends for a value outside them. */
double log_axis_place(const LogAxis *axis, double value);
double log_axis_value(const LogAxis *axis, double place);

enum { MAX_TICKS = 32 };

/* Round values that lie at least `gap` cells apart, rising. Returns their count. */
int log_axis_ticks(const LogAxis *axis, int gap, double ticks[MAX_TICKS]);

GridCell log_grid_cell(const LogAxis *across, const LogAxis *up, double x, double y);

/* The index of the first of the cells that are nearest to `target`; -1 if there are none. */
int grid_nearest(const GridCell *cells, int count, GridCell target);

/*
 * Where an arrow leads from one of the cells; `from` if nothing lies that way. Up and down go
 * through a column, and left and right to the next column that has any, so all can be reached.
 * Of those that share a cell, the earlier counts as the higher.
 */
int grid_step(const GridCell *cells, int count, int from, Motion motion);
