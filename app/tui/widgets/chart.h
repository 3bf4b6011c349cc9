/* Bars, sparklines and line plots. A NaN leaves a gap. */
#pragma once

#include "app/tui/screen/canvas.h"

void chart_bar(Area line, Style style, double fraction);

/* A bar on a track that shows what is left. */
void chart_progress(Area line, Style style, double fraction);

/* The last values that fit, a column each, as tall as the area. `top` fills a column. */
void chart_sparkline(Area area, Style style, const double *values, int count, double top);

typedef struct {
    const char *name; /* for the legend; NULL leaves it out */
    Style style;
    const double *x; /* ascending; NULL spaces the points evenly */
    const double *y;
    int count;
    gunichar marker; /* drawn on each point, to tell series apart without colour */
    bool points_only;
} PlotSeries;

typedef struct {
    const PlotSeries *series;
    int series_count;
    bool log_x, log_y;
    bool labels_x;
    double least_span; /* of the y axis, as a share of its top, so that noise looks like noise */
    double level;      /* a dashed line across the plot, if it has a name */
    const char *level_name;
} Plot;

void chart_plot(Area area, const Plot *plot);

/* The latest values of a reading. */
enum { TRACE_LENGTH = 240 };
typedef struct {
    double values[TRACE_LENGTH];
    int count;
} Trace;

void trace_add(Trace *trace, double value);

/* NaN if there is none. */
double trace_highest(const Trace *trace);
