/* The Duel view as a picture: the verdict and the race, the shapes, the curve and the traces. */
#include "app/tui/panels.h"
#include "app/tui/views/duel_state.h"
#include "app/tui/widgets/abridge.h"
#include "app/tui/widgets/chart.h"

enum {
    TALL_ROWS = 34,
    TIME_COLUMNS = 11,
    MARGIN_COLUMNS = 23,
    LAP_MS = 1200,
    LAP_AND_REST_MS = 3000
};

static Style side_style(int side)
{
    return STYLE_GRAPH_1 + side % 4;
}

static Margin margin_at(const Duel *view, const DuelPoint *point, int side)
{
    return point->results ? duel_margin(&point->results[view->baseline], &point->results[side])
                          : (Margin){.speedup = {NAN, NAN, NAN}};
}

/* Of all the sides but one, which may be -1. */
static int find_fastest(const Duel *view, const DuelPoint *point, int left_out)
{
    int best = left_out ? 0 : 1;
    for (int i = 0; i < view->side_count; i++)
        if (i != left_out && point->results[i].sample_count &&
            !(point->results[best].time_us.median <= point->results[i].time_us.median))
            best = i;
    return best;
}

static Label ratio_text(double ratio)
{
    return label_measure(fabs(ratio - 1) < 0.1 ? "%.3f" : ratio < 100 ? "%.2f" : "%.0f", ratio);
}

/* The fastest side against the next, so that a slow third cannot flatter it. */
static void draw_verdict(const Duel *view, const DuelPoint *point, Area line)
{
    const Result *results = point->results;
    int winner = find_fastest(view, point, -1);
    int loser = find_fastest(view, point, winner);
    MarginKind kind = duel_margin(&results[loser], &results[winner]).kind;
    if (kind == MARGIN_NONE && (results[winner].status || results[loser].status)) {
        draw_text(&line, STYLE_BAD, "✗ No contest: a side failed. v shows why.");
        return;
    }
    if (kind < MARGIN_LEVEL) {
        draw_text(&line, STYLE_MUTED, "Too few samples to tell");
        return;
    }
    if (kind == MARGIN_SLOWER || (kind == MARGIN_LEVEL && winner < loser)) {
        int other = winner;
        winner = loser;
        loser = other;
    }
    Margin margin = duel_margin(&results[loser], &results[winner]);
    if (kind == MARGIN_LEVEL)
        draw_text(&line, STYLE_STRONG, "No difference between %c and %c", 'A' + loser,
                  'A' + winner);
    else
        draw_text(&line, STYLE_FOCUS, "%c is %sx as fast as %c", 'A' + winner,
                  ratio_text(margin.speedup.median).text, 'A' + loser);
    draw_whole(&line, STYLE_MUTED, "   95%% interval %s to %s", ratio_text(margin.speedup.low).text,
               ratio_text(margin.speedup.high).text);
    draw_whole(&line, STYLE_MUTED, ", %d pairs", margin.pairs);
}

static Label margin_text(Margin margin, bool with_interval)
{
    if (margin.kind == MARGIN_LEVEL)
        return label_printf("no difference");
    if (margin.kind == MARGIN_NONE)
        return label_printf("–");
    Label median = ratio_text(margin.speedup.median);
    if (margin.kind == MARGIN_UNDECIDED || !with_interval)
        return label_printf("%sx%s", median.text, margin.kind == MARGIN_UNDECIDED ? "?" : "");
    return label_printf("%sx (%s–%s)", median.text, ratio_text(margin.speedup.low).text,
                        ratio_text(margin.speedup.high).text);
}

static Style margin_style(Margin margin)
{
    return margin.kind == MARGIN_FASTER   ? STYLE_GOOD
           : margin.kind == MARGIN_SLOWER ? STYLE_WARNING
                                          : STYLE_MUTED;
}

static Label energy_text(const DuelPoint *point, int side, bool with_power)
{
    const Energy *energy = &point->energies[side];
    if (!point->has_energy || isnan(energy->call_j))
        return label_printf("energy –");
    return label_printf("%s/call%s", label_energy(energy->call_j).text,
                        with_power ? label_printf(" at %.0f W", energy->power_w).text : "");
}

static void draw_facts(const DuelPoint *point, int side, Area *line)
{
    const Result *result = &point->results[side];
    bool wide = line->width >= 120;
    Area energy = area_cut_right(line, wide ? 24 : 14);
    draw_right(&energy, point->has_energy ? STYLE_TEXT : STYLE_MUTED, "%s",
               energy_text(point, side, wide).text);
    Area floor = area_cut_right(line, 15);
    draw_right(&floor, STYLE_TEXT, "%s of floor",
               label_measure("%.0f%%", 100 * result_floor_share(result)).text);
    if (wide) {
        Area rate = area_cut_right(line, 14);
        draw_right(&rate, STYLE_TEXT, "%s",
                   result->compute_bound
                       ? label_printf("%s TFLOPS", label_number(result_tflops(result)).text).text
                       : label_bandwidth(result_gbps(result)).text);
    }
    draw_right(line, STYLE_GOOD, " ✓ verified");
}

/* How far the fastest side has come: while the duel is live, it runs one lap after another. */
static double lap_share(const Duel *view)
{
    if (!view->task || view->doing != BOUT_LIVE)
        return 1;
    return fmin((double)(g_get_monotonic_time() / 1000 % LAP_AND_REST_MS) / LAP_MS, 1);
}

static void draw_lane(const Duel *view, const DuelPoint *point, int side, Area line)
{
    const Result *result = &point->results[side];
    double fastest_us = NAN;
    for (int i = 0; i < view->side_count; i++)
        fastest_us = fmin(fastest_us, point->results[i].time_us.median);
    Margin margin = margin_at(view, point, side);
    Area gain = area_cut_right(&line, MARGIN_COLUMNS);
    if (side == view->baseline)
        draw_right(&gain, STYLE_MUTED, "baseline");
    else
        draw_right(&gain, margin_style(margin), "%s", margin_text(margin, true).text);
    Area time = area_cut_right(&line, TIME_COLUMNS);
    const char *mark = result->shared_gpu ? "!" : result->device.target.simulated ? "~" : "";
    draw_right(&time, STYLE_STRONG, "%s%s", result->sample_count ? mark : "",
               label_time(result->time_us.median).text);
    draw_fill(line, STYLE_BORDER, U'·');
    chart_bar(line, side_style(side), lap_share(view) * fastest_us / result->time_us.median);
}

static void draw_side(const Duel *view, const DuelPoint *point, int side, Area area)
{
    const Result *result = point->results ? &point->results[side] : NULL;
    Area letter = area_cut_left(&area, 2);
    draw_text(&letter, side_style(side), "%c", 'A' + side);
    Area line = area_row(area, 0), lane = area_row(area, 1);
    if (result && result->status == STATUS_OK) {
        draw_facts(point, side, &line);
        draw_lane(view, point, side, lane);
    } else if (result) {
        draw_text(&lane, score_style(result->status), "%s: %s", score_status(result->status).text,
                  result->message);
    } else {
        draw_fill(lane, STYLE_BORDER, U'·');
    }
    draw_text(&line, STYLE_GOOD, "%s", result && point->tuned[side] ? "★ " : "");
    g_autofree char *name =
        abridge_to_fit(result ? result->config : view->sides[side].config, line.width);
    draw_text(&line, result ? STYLE_STRONG : STYLE_MUTED, "%s", name);
}

static Label describe_activity(const Duel *view)
{
    if (!view->task)
        return label_printf("stopped");
    Label stage = task_stage(view->task);
    if (view->doing == BOUT_ENERGY && !isnan(view->task->fraction))
        return label_printf("● energy: %c alone, %.0f%%",
                            'A' + (int)(view->task->fraction * view->side_count),
                            100 * view->task->fraction);
    if (view->doing == BOUT_SWEEP)
        return label_printf("● drawing the curve, %u to go", view->sweep.length + 1);
    return label_printf("● %s", g_str_equal(stage.text, "timing") ? "live" : stage.text);
}

static const char *find_caveat(const Duel *view, const DuelPoint *point)
{
    const Device *device = &view->bench->device;
    if (device->target.simulated)
        return "simulated times; no power reading, so no energy";
    for (int i = 0; point->results && i < view->side_count; i++) {
        if (point->results[i].shared_gpu)
            return "! GPU shared: times are in doubt, and there is no energy";
        if (point->has_energy && point->energies[i].hot_cache && !point->workload.hot_cache)
            return "cold cache; energy with a hot one, as the shape is small";
    }
    return isnan(device->telemetry.power_w) ? "no power reading, so no energy" : NULL;
}

static void draw_arena(const Duel *view, const DuelPoint *point, Area box, int side_rows)
{
    g_autofree char *title = g_strjoin(" · ", point->workload.family->name, point->shape, NULL);
    Area inside = box_draw(box, STYLE_BORDER, title);
    box_note(box, view->task ? STYLE_GOOD : STYLE_MUTED, describe_activity(view).text);
    const char *caveat = find_caveat(view, point);
    box_footnote(box, caveat ? STYLE_WARNING : STYLE_MUTED,
                 caveat                      ? caveat
                 : point->workload.hot_cache ? "hot cache"
                                             : "cold cache");
    Area head = area_cut_top(&inside, inside.height - view->side_count * side_rows);
    if (point->problem)
        draw_paragraph(&head, STYLE_BAD, "✗ %s", point->problem);
    else if (point->results)
        draw_verdict(view, point, area_row(head, 0));
    else if (view->task)
        draw_text(&head, STYLE_TEXT, "%s…", task_stage(view->task).text);
    else
        draw_text(&head, STYLE_TEXT, "Enter starts the duel on this shape.");
    for (int i = 0; i < view->side_count; i++)
        draw_side(view, point, i, area_cut_top(&inside, side_rows));
}

static void fill_shape(void *owner, int row, int column, ListingCell *cell)
{
    const Duel *view = owner;
    const DuelPoint *point = view->points->pdata[row];
    if (column == 0) {
        listing_put(cell, STYLE_TEXT, "%s", point->shape);
    } else if (point->problem) {
        listing_put(cell, STYLE_BAD, "✗ %s", point->problem);
        cell->spans = true;
    } else if (!point->results) {
        listing_put_number(cell, NAN, "%s", "");
    } else if (column > view->side_count) {
        int side = find_fastest(view, point, view->baseline);
        Margin margin = margin_at(view, point, side);
        listing_put_number(cell, margin.speedup.median, "%s%s",
                           view->side_count > 2 ? label_printf("%c ", 'A' + side).text : "",
                           margin_text(margin, false).text);
        cell->style = margin_style(margin);
    } else if (point->results[column - 1].status == STATUS_OK) {
        Score score = score_of(&point->results[column - 1]);
        score_put_time(cell, &score);
    } else {
        Status status = point->results[column - 1].status;
        listing_put(cell, score_style(status), "%s", status == STATUS_UNSUPPORTED ? "–" : "✗");
    }
}

void duel_init_shapes(Duel *view)
{
    ListingColumn *column = view->columns;
    *column++ = (ListingColumn){.title = "shape", .abridges = true, .grows = true};
    for (int i = 0; i < view->side_count; i++) {
        view->titles[i] = label_printf("%c µs", 'A' + i);
        *column++ = (ListingColumn){.title = view->titles[i].text, .numeric = true, .optional = 1};
    }
    *column = (ListingColumn){.title = "speed-up", .numeric = true};
    listing_init(&view->shapes, view->columns, fill_shape, view);
}

static void draw_curve(const Duel *view, const DuelPoint *current, Area box)
{
    Area inside = box_draw(box, STYLE_BORDER,
                           label_printf("Speed-up over %c, by %s", 'A' + view->baseline,
                                        current->workload.family->fields[0].name)
                               .text);
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (guint i = 0; i < view->points->len; i++) {
        DuelPoint *point = view->points->pdata[i];
        if (point->results && duel_shares_curve(&point->workload.shape, &current->workload.shape))
            g_ptr_array_add(points, point);
    }
    if (points->len < 2) {
        draw_centred(inside, STYLE_MUTED,
                     "Move up or down to another shape, or press a to draw the whole curve.");
        return;
    }
    g_ptr_array_sort(points, duel_by_first_size);
    Trace sizes = {0}, speedups[MAX_SIDES] = {0};
    PlotSeries series[MAX_SIDES];
    for (guint i = 0; i < points->len; i++) {
        const DuelPoint *point = points->pdata[i];
        trace_add(&sizes, (double)point->workload.shape.value[0]);
        for (int side = 0; side < view->side_count; side++)
            trace_add(&speedups[side], margin_at(view, point, side).speedup.median);
    }
    for (int side = 0; side < view->side_count; side++)
        series[side] = (PlotSeries){.style = side_style(side),
                                    .x = sizes.values,
                                    .y = speedups[side].values,
                                    .count = side == view->baseline ? 0 : sizes.count,
                                    .marker = (gunichar)('A' + side)};
    chart_plot(inside, &(Plot){.series = series,
                               .series_count = view->side_count,
                               .log_x = true,
                               .labels_x = true,
                               .least_span = 0.2,
                               .level = 1,
                               .level_name = "level"});
}

static void draw_traces(const Duel *view, const DuelPoint *point, Area box)
{
    Area inside = box_draw(box, STYLE_BORDER, "Time of a call");
    box_note(box, STYLE_MUTED, "µs, as the duel goes on");
    Trace traces[MAX_SIDES] = {0};
    Label names[MAX_SIDES];
    PlotSeries series[MAX_SIDES];
    for (int side = 0; point->results && side < view->side_count; side++) {
        const Result *result = &point->results[side];
        for (int i = MAX(0, result->moment_count - inside.width); i < result->moment_count; i++)
            trace_add(&traces[side], result->moments[i].time_us);
        names[side] = label_printf("%c", 'A' + side);
        series[side] = (PlotSeries){.name = names[side].text,
                                    .style = side_style(side),
                                    .y = traces[side].values,
                                    .count = traces[side].count};
    }
    if (point->results)
        chart_plot(inside,
                   &(Plot){.series = series, .series_count = view->side_count, .least_span = 0.1});
}

void duel_draw(Duel *view, Area area)
{
    const Workbench *bench = view->bench;
    const DuelPoint *point = duel_point(view);
    if (!point) {
        listing_draw(&view->shapes, area, "Shapes");
        return;
    }
    int side_rows = area.height >= 7 * view->side_count + 7 ? 3 : 2;
    int arena_rows =
        2 + (area.height > 2 * view->side_count + 10 ? 2 : 1) + view->side_count * side_rows;
    bool is_tall = area.height >= TALL_ROWS;
    draw_arena(view, point, area_cut_top(&area, arena_rows), side_rows);
    if (is_tall) {
        Area lower = area_cut_bottom(&area, area.height * 45 / 100);
        panel_draw_sensors(panel_cut_sensors(&lower), &bench->device, bench->readings,
                           bench->reading_count);
        draw_traces(view, point, lower);
    }
    Area shapes = area_cut_left(&area, CLAMP(area.width * 2 / 5, 46, 72));
    listing_draw(&view->shapes, shapes, "Shapes");
    draw_curve(view, point, area);
}
