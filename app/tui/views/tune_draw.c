/* The Tune view as a picture: progress, the queue, the leaderboard and the peers. */
#include "app/tui/views/tune_state.h"
#include "app/tui/widgets/abridge.h"
#include "app/tui/widgets/chart.h"
#include "kernels/catalog.h"

enum { WIDE_COLUMNS = 140, TALL_ROWS = 30 };

static double default_time(const TuneEntry *entry)
{
    return tune_has_winner(entry) ? entry->outcome.default_us : NAN;
}

/* The default is timed beside the winner, and not beside the other configs. */
static Score default_score(const TuneEntry *entry)
{
    return (Score){.time_us = default_time(entry), .race = PURPOSE_WINNER};
}

enum { FAMILY, SHAPE, STATE, TIME, FLOOR, GAIN, BEST };
static const ListingColumn queue_columns[] = {
    {.title = "family"},
    {.title = "shape", .abridges = true},
    {.title = "state"},
    {.title = "µs", .numeric = true},
    {.title = "of floor", .numeric = true, .bar = 12, .least = 8},
    {.title = "vs default", .numeric = true},
    {.title = "best config", .abridges = true, .optional = 1, .grows = true},
    {0},
};

static void put_state(ListingCell *cell, const TuneEntry *entry)
{
    if (entry->task && task_is_running(entry->task))
        listing_put(cell, STYLE_FOCUS, "● %s",
                    label_measure("%.0f%%", 100 * entry->task->fraction).text);
    else if (entry->task)
        listing_put(cell, STYLE_MUTED, "queued");
    else if (g_error_matches(entry->error, KDECK_ERROR, KDECK_ERROR_CANCELLED))
        listing_put(cell, STYLE_WARNING, "stopped");
    else if (tune_has_winner(entry))
        listing_put(cell, STYLE_GOOD, "✓ done");
    else {
        listing_put(cell, STYLE_BAD, "✗ %s",
                    entry->error ? entry->error->message : "no config was right");
        cell->spans = true;
    }
}

static void fill_queue(void *owner, int row, int column, ListingCell *cell)
{
    const TuneEntry *entry = tune_entry_at(owner, row);
    const Score *best = tune_score_at(entry, 0);
    Score untuned = default_score(entry);
    if (column == FAMILY && entry->options.variant)
        listing_put(cell, STYLE_MUTED, "peer %s", entry->options.variant->name);
    else if (column == FAMILY)
        listing_put(cell, STYLE_TEXT, "%s", entry->workload.family->name);
    else if (column == SHAPE)
        listing_put(cell, STYLE_TEXT, "%s%s", entry->shape,
                    entry->workload.hot_cache ? " hot" : "");
    else if (column == STATE)
        put_state(cell, entry);
    else if (!best || best->status != STATUS_OK)
        return;
    else if (column == TIME)
        score_put_time(cell, best);
    else if (column == FLOOR)
        score_put_floor(cell, best);
    else if (column == GAIN)
        score_put_speedup(cell, &untuned, best);
    else
        listing_put(cell, STYLE_TEXT, "%s", best->config);
}

static const ListingColumn board_columns[] = {{.title = "#", .numeric = true},
                                              {.title = "config", .abridges = true, .grows = true},
                                              SCORE_COLUMNS,
                                              {0}};

static void fill_board(void *owner, int row, int column, ListingCell *cell)
{
    const TuneEntry *entry = tune_selected(owner);
    const Score *score = tune_score_at(entry, row);
    bool won = row == 0 && tune_has_winner(entry);
    if (column == 0) {
        listing_put(cell, won ? STYLE_GOOD : STYLE_MUTED, "%s",
                    won                          ? "★"
                    : score->status == STATUS_OK ? label_printf("%d", row + 1).text
                                                 : "");
        cell->value = row;
    } else if (column == 1)
        listing_put(cell, won ? STYLE_STRONG : STYLE_TEXT, "%s", score->config);
    else {
        /* Only the winner is timed beside the floor, which is the same for all. */
        Score rated = *score;
        Score untuned = default_score(entry);
        rated.floor_share =
            tune_has_winner(entry) ? entry->outcome.winner.floor_us / score->time_us : NAN;
        score_fill(cell, &rated, column - 2, &untuned);
    }
}

static void draw_progress(Tune *view, Area line)
{
    int total = (int)(view->entries->len - view->batch_start);
    int tuned = 0;
    const Task *current = NULL;
    for (int row = (int)view->entries->len - 1; row >= (int)view->batch_start; row--) {
        const TuneEntry *entry = tune_entry_at(view, row);
        tuned += tune_has_winner(entry);
        current = entry->task ? entry->task : current;
    }
    double seconds =
        (double)((current ? g_get_monotonic_time() : view->ended_us) - view->began_us) /
        G_USEC_PER_SEC;
    double done = current ? total - tune_pending(view) + fmax(current->fraction, 0) : tuned;
    draw_text(&line, STYLE_STRONG, " %d of %d tuned ", tuned, total);
    draw_right(&line, STYLE_TEXT, " %8s ", label_duration(seconds).text);
    draw_right(&line, STYLE_MUTED, " %-18s",
               current ? task_stage(current).text
               : tuned ? "e exports the CSV"
                       : "");
    chart_progress(line, tuned == total ? STYLE_GOOD : STYLE_GRAPH_1, done / total);
}

static void draw_board(Tune *view, Area area)
{
    const TuneEntry *entry = tune_selected(view);
    int counts[STATUS_UNSUPPORTED + 1] = {0};
    for (int row = 0; tune_score_at(entry, row); row++)
        counts[tune_score_at(entry, row)->status]++;
    g_autoptr(GString) tally = g_string_new(NULL);
    for (Status status = 0; status <= STATUS_UNSUPPORTED; status++)
        if (counts[status])
            g_string_append_printf(tally, "%s%d %s", tally->len ? ", " : "", counts[status],
                                   status_name(status));
    view->board.empty = !entry         ? ""
                        : entry->error ? entry->error->message
                                       : "No config has been timed yet.";
    const char *kind = entry && entry->options.variant ? "Peer's leaderboard" : "Leaderboard";
    listing_draw(
        &view->board, area,
        label_printf("%s%s%s", kind, entry ? " · " : "", entry ? entry->device.text : "").text);
    box_note(area, STYLE_MUTED, tally->str);
}

static void draw_curve(const TuneEntry *entry, Area box)
{
    Area inside = box_draw(box, STYLE_BORDER, "Best so far");
    box_note(box, STYLE_MUTED, "µs, by configs tried");
    if (!entry)
        return;
    PlotSeries best = {.style = STYLE_GRAPH_1,
                       .y = (const double *)entry->best_us->data,
                       .count = (int)entry->best_us->len};
    chart_plot(inside, &(Plot){.series = &best,
                               .series_count = 1,
                               .least_span = 0.1,
                               .level = default_time(entry),
                               .level_name = "default"});
}

static void draw_peer(const TuneEntry *peer, const TuneEntry *own, Area line)
{
    const Score *score = tune_score_at(peer, 0);
    double lead = own ? score->time_us / tune_score_at(own, 0)->time_us : NAN;
    Area verdict = area_cut_right(&line, 28);
    if (own)
        draw_right(&verdict, lead > 1 ? STYLE_GOOD : STYLE_WARNING, "★ is ≈%.2fx as fast", lead);
    ListingCell time = {0};
    score_put_time(&time, score);
    draw_right(&line, time.style, " %s µs", time.text);
    g_autofree char *name = abridge_to_fit(score->config, line.width);
    draw_text(&line, STYLE_TEXT, "%s", name);
}

/* Cuts a box for the peers that were tuned on the entry's shape off the area, if there are any. */
static void draw_peers(const TuneEntry *entry, Area *area)
{
    g_autoptr(GPtrArray) peers = g_ptr_array_new();
    for (const Variant *const *variant = catalog_variants(entry->workload.family); *variant;
         variant++)
        if (tune_find_finished(entry, *variant))
            g_ptr_array_add(peers, (gpointer)tune_find_finished(entry, *variant));
    if (!peers->len)
        return;
    Area box = area_cut_bottom(area, MIN((int)peers->len + 2, area->height / 2));
    Area inside = box_draw(box, STYLE_BORDER, "Peers, tuned on this shape");
    for (guint i = 0; i < peers->len; i++)
        draw_peer(peers->pdata[i], tune_find_finished(entry, NULL), area_cut_top(&inside, 1));
}

void tune_draw(void *state, Area area)
{
    Tune *view = state;
    if (!view->entries->len) {
        g_autofree char *advice =
            g_strdup_printf("Nothing is being tuned.\n\nPress T to tune every shape of %s tp%d, or "
                            "m for another model.\n"
                            "For one shape, select it in Kernels (1) and press t.\n"
                            "For a list, such as one of aiter's untuned CSVs, press f.",
                            view->bench->rank.model.name, view->bench->rank.tp);
        draw_centred(box_draw(area, STYLE_BORDER, "Tune"), STYLE_TEXT, advice);
        return;
    }
    draw_progress(view, area_cut_top(&area, 1));
    int rows = MIN(MAX((int)view->entries->len + 3, 5), area.height * 2 / 5);
    listing_draw(&view->queue, area_cut_top(&area, rows), "Shapes");
    if (area.width >= WIDE_COLUMNS)
        draw_curve(tune_selected(view), area_cut_right(&area, area.width * 3 / 10));
    else if (area.height + rows >= TALL_ROWS)
        draw_curve(tune_selected(view), area_cut_bottom(&area, 7));
    if (tune_selected(view))
        draw_peers(tune_selected(view), &area);
    draw_board(view, area);
}

void tune_init_listings(Tune *view)
{
    listing_init(&view->queue, queue_columns, fill_queue, view);
    listing_init(&view->board, board_columns, fill_board, view);
}
