#include "app/tui/widgets/chart.h"

#include "app/tui/widgets/label.h"

#include <math.h>
#include <string.h>

static int count_eighths(double fraction, int cells)
{
    return isnan(fraction) ? 0 : (int)lround(CLAMP(fraction, 0, 1) * cells * 8);
}

void chart_bar(Area line, Style style, double fraction)
{
    int eighths = MAX(count_eighths(fraction, line.width), fraction > 0);
    for (int x = 0; eighths > 0; x++, eighths -= 8)
        draw_character(line, x, 0, style, U'█' + 8 - MIN(eighths, 8));
}

void chart_progress(Area line, Style style, double fraction)
{
    draw_fill(line, STYLE_BORDER, U'─');
    draw_fill(area_cut_left(&line, count_eighths(fraction, line.width) / 8), style, U'━');
}

void chart_sparkline(Area area, Style style, const double *values, int count, double top)
{
    for (int x = area.width - 1, i = count - 1; x >= 0 && i >= 0; x--, i--) {
        /* Seven eighths at most, so that sparklines in adjoining rows stay apart. */
        int eighths = MIN(count_eighths(values[i] / top, area.height), area.height * 8 - 1);
        eighths = isnan(values[i]) ? 0 : MAX(eighths, 1);
        for (int y = area.height - 1; eighths > 0; y--, eighths -= 8)
            draw_character(area, x, y, style, U'▁' - 1 + MIN(eighths, 8));
    }
}

void trace_add(Trace *trace, double value)
{
    if (trace->count == TRACE_LENGTH)
        memmove(trace->values, trace->values + 1, --trace->count * sizeof(double));
    trace->values[trace->count++] = value;
}

double trace_highest(const Trace *trace)
{
    double highest = NAN;
    for (int i = 0; i < trace->count; i++)
        highest = fmax(highest, trace->values[i]);
    return highest;
}

typedef struct {
    bool log;
    double low, high; /* after the logarithm */
} Axis;

static double axis_scale(const Axis *axis, double value)
{
    double scaled = axis->log ? log(value) : value;
    return isfinite(scaled) ? scaled : NAN;
}

static void axis_include(Axis *axis, double value)
{
    axis->low = fmin(axis->low, axis_scale(axis, value));
    axis->high = fmax(axis->high, axis_scale(axis, value));
}

/* In cells from the low end; NaN for a value that cannot be shown. */
static double axis_place(const Axis *axis, double value, int cells)
{
    double span = axis->high - axis->low;
    return (axis_scale(axis, value) - axis->low) / (span > 0 ? span : 1) * (cells - 1);
}

static Label axis_label(const Axis *axis, double share)
{
    double scaled = axis->low + share * (axis->high - axis->low);
    return label_number(axis->log ? exp(scaled) : scaled);
}

static double series_x(const PlotSeries *series, int i)
{
    return series->x ? series->x[i] : i;
}

static void fit_axes(const Plot *plot, Axis *across, Axis *up)
{
    *across = (Axis){plot->log_x, NAN, NAN};
    *up = (Axis){plot->log_y, NAN, NAN};
    for (const PlotSeries *series = plot->series; series < plot->series + plot->series_count;
         series++)
        for (int i = 0; i < series->count; i++) {
            axis_include(across, series_x(series, i));
            axis_include(up, series->y[i]);
        }
    if (plot->level_name)
        axis_include(up, plot->level);
    double lacking = plot->least_span * up->high - (up->high - up->low);
    if (!plot->log_y && lacking > 0) {
        up->low -= lacking / 2;
        up->high += lacking / 2;
    }
}

/* One column of a line that comes in on row `from` and leaves on row `to`. */
static void draw_step(Area area, Style style, int x, int from, int to)
{
    draw_fill(area_part(area, x, MIN(from, to), 1, ABS(to - from)), style, U'│');
    draw_character(area, x, from, style, to < from ? U'╯' : U'╮');
    draw_character(area, x, to, style, to == from ? U'─' : to < from ? U'╭' : U'╰');
}

static void draw_segment(Area area, Style style, int x0, double y0, int x1, double y1)
{
    int row = (int)lround(y0);
    for (int x = x0 + 1; x <= x1; x++) {
        int next = (int)lround(y0 + (y1 - y0) * (x - x0) / (x1 - x0));
        draw_step(area, style, x, row, next);
        row = next;
    }
}

static void draw_series(Area area, const PlotSeries *series, const Axis *across, const Axis *up)
{
    int last_x = 0;
    double last_y = NAN;
    for (int i = 0; i < series->count; i++) {
        double column = axis_place(across, series_x(series, i), area.width);
        double y = area.height - 1 - axis_place(up, series->y[i], area.height);
        if (isnan(column) || isnan(y)) {
            last_y = NAN;
            continue;
        }
        int x = (int)lround(column);
        if (!isnan(last_y) && !series->points_only)
            draw_segment(area, series->style, last_x, last_y, x, y);
        if (series->marker || isnan(last_y))
            draw_character(area, x, (int)lround(y), series->style,
                           series->marker ? series->marker : U'─');
        if (isnan(last_y) || x != last_x)
            last_y = y;
        last_x = x;
    }
}

static void draw_legend(Area *area, const Plot *plot)
{
    Area line = area_row(*area, 0);
    for (const PlotSeries *series = plot->series; series < plot->series + plot->series_count;
         series++)
        if (series->name) {
            draw_fill(area_cut_left(&line, 1), series->style,
                      series->marker ? series->marker : U'─');
            draw_text(&line, series->style, " %s   ", series->name);
        }
    area_cut_top(area, line.width < area->width);
}

static void draw_y_axis(Area *area, const Axis *up)
{
    int width = MAX(canvas_measure(axis_label(up, 0).text), canvas_measure(axis_label(up, 1).text));
    Area labels = area_cut_left(area, MAX(width, 4) + 2);
    for (int y = 0, last = labels.height - 1; y <= last; y++) {
        Area line = area_row(labels, y);
        bool labelled = y == 0 || y == last || (last > 5 && y == last / 2);
        draw_right(&line, STYLE_BORDER, labelled ? " ┤" : " │");
        if (labelled)
            draw_right(&line, STYLE_MUTED, "%s", axis_label(up, 1 - (double)y / MAX(last, 1)).text);
    }
}

/* Under each point that has the room. */
static void draw_x_labels(Area foot, const Plot *plot, const Axis *across)
{
    int free_from = 0;
    for (const PlotSeries *series = plot->series; series < plot->series + plot->series_count;
         series++)
        for (int i = 0; i < series->count; i++) {
            Label label = label_measure("%.10g", series_x(series, i));
            double column = axis_place(across, series_x(series, i), foot.width);
            int width = canvas_measure(label.text);
            int x = isnan(column)
                        ? -1
                        : MIN(MAX((int)lround(column) - width / 2, 0), foot.width - width);
            Area room = area_part(foot, x, 0, width, 1);
            if (x >= free_from && draw_whole(&room, STYLE_MUTED, "%s", label.text))
                free_from = x + width + 1;
        }
}

void chart_plot(Area area, const Plot *plot)
{
    Axis across, up;
    fit_axes(plot, &across, &up);
    if (isnan(across.low) || isnan(up.low))
        return;
    draw_legend(&area, plot);
    Area foot = area_cut_bottom(&area, plot->labels_x);
    draw_y_axis(&area, &up);
    foot = area_cut_right(&foot, area.width);
    draw_x_labels(foot, plot, &across);
    double level = plot->level_name ? axis_place(&up, plot->level, area.height) : NAN;
    if (!isnan(level)) {
        Area line = area_row(area, area.height - 1 - (int)lround(level));
        draw_fill(line, STYLE_MUTED, U'┄');
        draw_right(&line, STYLE_MUTED, " %s", plot->level_name);
    }
    for (int i = 0; i < plot->series_count; i++)
        draw_series(area, &plot->series[i], &across, &up);
}
