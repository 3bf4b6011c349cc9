#include "app/tui/widgets/log_grid.h"

#include <math.h>

#define SLACK 1e-9

static const double round_steps[] = {1, 2, 5};

/* The round values, numbered: 0 is 1, 1 is 2, 2 is 5, 3 is 10 and -1 is 0.5. */
static double round_value(int number)
{
    int decade = (int)floor(number / 3.0);
    return round_steps[number - 3 * decade] * pow(10, decade);
}

static int round_below(double value)
{
    int number = 3 * (int)floor(log10(value)) + 3;
    while (round_value(number) > value * (1 + SLACK))
        number--;
    return number;
}

static int round_above(double value)
{
    int number = round_below(value);
    return number + (round_value(number) < value * (1 - SLACK));
}

LogAxis log_axis_new(int cells)
{
    return (LogAxis){NAN, NAN, cells};
}

void log_axis_include(LogAxis *axis, double value)
{
    if (!(value > 1e-30 && value < 1e30))
        return;
    axis->low = fmin(axis->low, value);
    axis->high = fmax(axis->high, value);
}

void log_axis_round(LogAxis *axis)
{
    int low = isnan(axis->low) ? 0 : round_below(axis->low);
    int high = isnan(axis->high) ? 0 : round_above(axis->high);
    int lacking = MAX(3 - (high - low), 0);
    axis->low = round_value(low - lacking / 2);
    axis->high = round_value(high + (lacking + 1) / 2);
}

double log_axis_place(const LogAxis *axis, double value)
{
    return log(value / axis->low) / log(axis->high / axis->low) * (axis->cells - 1);
}

double log_axis_value(const LogAxis *axis, double place)
{
    return axis->low * pow(axis->high / axis->low, place / MAX(axis->cells - 1, 1));
}

int log_axis_ticks(const LogAxis *axis, int gap, double ticks[MAX_TICKS])
{
    double per_decade = log_axis_place(axis, 10 * axis->low);
    if (!(per_decade > 0))
        return 0;
    int stride = per_decade * log10(2) >= gap ? 1 : 3 * (int)ceil(gap / per_decade);
    int count = 0;
    for (int number = round_above(axis->low); number <= round_below(axis->high); number++)
        if (number % stride == 0 && count < MAX_TICKS)
            ticks[count++] = round_value(number);
    return count;
}

static int nearest_cell(const LogAxis *axis, double value)
{
    return (int)lround(fmin(fmax(log_axis_place(axis, value), 0), axis->cells - 1));
}

GridCell log_grid_cell(const LogAxis *across, const LogAxis *up, double x, double y)
{
    return (GridCell){nearest_cell(across, x), up->cells - 1 - nearest_cell(up, y)};
}

int grid_nearest(const GridCell *cells, int count, GridCell target)
{
    int best = -1;
    double least = INFINITY;
    for (int i = 0; i < count; i++) {
        /* A cell is about twice as tall as it is wide. */
        double distance = hypot(cells[i].x - target.x, 2 * (cells[i].y - target.y));
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return best;
}

/* How far the motion goes to get from one to the other; not positive if it never does. */
static double step_length(const GridCell *cells, int count, int from, int to, Motion motion)
{
    int across = cells[to].x - cells[from].x, down = cells[to].y - cells[from].y;
    if (motion == MOTION_LEFT || motion == MOTION_RIGHT) {
        int columns = motion == MOTION_RIGHT ? across : -across;
        return columns > 0 ? columns + ABS(down) / (ABS(down) + 1.0) : 0;
    }
    double below = across ? 0 : down + (to - from) / (2.0 * count);
    return motion == MOTION_DOWN ? below : motion == MOTION_UP ? -below : 0;
}

int grid_step(const GridCell *cells, int count, int from, Motion motion)
{
    int best = from;
    double least = INFINITY;
    for (int to = 0; to < count; to++) {
        double length = step_length(cells, count, from, to, motion);
        if (length > 0 && length < least) {
            least = length;
            best = to;
        }
    }
    return best;
}
