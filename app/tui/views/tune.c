#include "app/tui/views/tune.h"

#include "app/tui/dialog.h"
#include "app/tui/errands.h"
#include "app/tui/views/inspect.h"
#include "app/tui/views/kernels.h"
#include "app/tui/widgets/chart.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/tune.h"

enum { WIDE_COLUMNS = 140, TALL_ROWS = 30 };

extern const View tune_view;

typedef struct Tune Tune;

/* One shape's tuning. */
typedef struct {
    Tune *view;
    Workload workload;
    TuneOptions options;
    char *shape;
    Label device;
    Task *task; /* NULL once it has ended */
    GError *error;
    Tuning outcome;  /* the task's until it has ended */
    GArray *ranking; /* of Score: the winner, the others by time, then the rejected */
    char *winner;
    GArray *best_us; /* after each config */
} Entry;

struct Tune {
    Tui *tui;
    Workbench *bench;
    GPtrArray *entries;
    Listing queue, board;
    guint batch_start; /* the first entry since the queue was last idle */
    gint64 began_us, ended_us;
    bool follows; /* the cursor goes with the shape being tuned */
};

static Entry *entry_at(const Tune *view, int row)
{
    return row < 0 ? NULL : view->entries->pdata[row];
}

static Entry *selected_entry(const Tune *view)
{
    return entry_at(view, listing_row(&view->queue));
}

static const Score *score_at(const Entry *entry, int row)
{
    return entry && row >= 0 && row < (int)entry->ranking->len
               ? &g_array_index(entry->ranking, Score, row)
               : NULL;
}

static const Score *selected_score(const Tune *view)
{
    return score_at(selected_entry(view), listing_row(&view->board));
}

static bool has_winner(const Entry *entry)
{
    return !entry->task && !entry->error && entry->outcome.has_winner;
}

static double default_time(const Entry *entry)
{
    return has_winner(entry) ? entry->outcome.default_us : NAN;
}

/* The default is timed beside the winner, and not beside the other configs. */
static Score default_score(const Entry *entry)
{
    return (Score){.time_us = default_time(entry), .race = PURPOSE_WINNER};
}

static int count_pending(void *state)
{
    const Tune *view = state;
    int count = 0;
    for (guint i = view->batch_start; i < view->entries->len; i++)
        count += entry_at(view, (int)i)->task != NULL;
    return count;
}

static void list_board(Tune *view)
{
    const Entry *entry = selected_entry(view);
    listing_set_rows(&view->board, entry ? (int)entry->ranking->len : 0);
}

static void on_queue_moved(void *owner)
{
    Tune *view = owner;
    const Entry *entry = selected_entry(view);
    view->follows = entry && entry->task && task_is_running(entry->task);
    list_board(view);
    listing_rewind(&view->board);
}

static int compare_scores(gconstpointer left, gconstpointer right, gpointer winner)
{
    const Score *a = left, *b = right;
    int by_title = (g_strcmp0(b->config, winner) == 0) - (g_strcmp0(a->config, winner) == 0);
    if (by_title || a->status != b->status)
        return by_title ? by_title : (int)a->status - (int)b->status;
    return (a->time_us > b->time_us) - (a->time_us < b->time_us);
}

static int find_score(const Entry *entry, const char *config)
{
    for (int row = 0; row < (int)entry->ranking->len; row++)
        if (g_str_equal(score_at(entry, row)->config, config))
            return row;
    return -1;
}

/* A cursor on the leader stays there; any other stays with its config. */
static void rank(Entry *entry, const Result *result)
{
    Tune *view = entry->view;
    const Score *held =
        entry == selected_entry(view) && view->board.cursor ? selected_score(view) : NULL;
    g_autofree char *held_config = held ? g_strdup(held->config) : NULL;
    Score score = score_of(result);
    score.race = (int)result->purpose;
    int row = find_score(entry, score.config);
    if (row >= 0)
        g_array_remove_index(entry->ranking, row);
    g_array_append_val(entry->ranking, score);
    g_array_sort_with_data(entry->ranking, compare_scores, entry->winner);
    if (row < 0)
        g_array_append_val(entry->best_us, score_at(entry, 0)->time_us);
    list_board(view);
    if (held_config)
        listing_follow(&view->board, find_score(entry, held_config));
}

static bool tune_entry(Session *session, const Watcher *watcher, void *data, GError **error)
{
    Entry *entry = data;
    return tune(session, &entry->workload, &entry->options, watcher, &entry->outcome, error);
}

static void take_result(void *entry, G_GNUC_UNUSED int index, const Result *result)
{
    rank(entry, result);
}

static void end_entry(void *data, const GError *error)
{
    Entry *entry = data;
    Tune *view = entry->view;
    entry->task = NULL;
    entry->error = error ? g_error_copy(error) : NULL;
    view->ended_us = g_get_monotonic_time();
    if (has_winner(entry)) {
        entry->winner = g_strdup(entry->outcome.winner.config);
        rank(entry, &entry->outcome.winner);
    }
    listing_set_rows(&view->queue, (int)view->entries->len);
    for (guint row = view->batch_start; view->follows && row < view->entries->len; row++)
        if (entry_at(view, (int)row)->task) {
            listing_follow(&view->queue, (int)row);
            listing_rewind(&view->board);
            break;
        }
    list_board(view);
}

static void free_entry(void *data)
{
    Entry *entry = data;
    g_free(entry->shape);
    g_free(entry->winner);
    g_clear_error(&entry->error);
    g_array_unref(entry->ranking);
    g_array_unref(entry->best_us);
    g_free(entry);
}

static bool is_queued(const Tune *view, const Workload *workload)
{
    for (guint i = view->batch_start; i < view->entries->len; i++) {
        const Entry *entry = entry_at(view, (int)i);
        if (entry->task && entry->workload.family == workload->family &&
            entry->workload.hot_cache == workload->hot_cache &&
            shape_equal(&entry->workload.shape, &workload->shape))
            return true;
    }
    return false;
}

static void enqueue(Tune *view, const Workload *workload, bool afresh)
{
    static const TaskKind tuning = {.activity = "tuning",
                                    .lengthy = true,
                                    .work = tune_entry,
                                    .on_result = take_result,
                                    .finish = end_entry};
    if (is_queued(view, workload))
        return;
    bool starts_batch = !count_pending(view);
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.view = view,
                     .workload = *workload,
                     .options = {.afresh = afresh},
                     .device = label_printf("%s", view->bench->device.id),
                     .shape = shape_text(workload->family, &workload->shape),
                     .ranking = g_array_new(FALSE, FALSE, sizeof(Score)),
                     .best_us = g_array_new(FALSE, FALSE, sizeof(double))};
    g_ptr_array_add(view->entries, entry);
    entry->task = task_start(view->bench, &tuning, entry);
    listing_set_rows(&view->queue, (int)view->entries->len);
    if (starts_batch) {
        view->batch_start = view->entries->len - 1;
        view->began_us = g_get_monotonic_time();
        listing_select(&view->queue, (int)view->batch_start);
        view->follows = true;
    }
    list_board(view);
}

void tune_view_start(Tui *tui, const Workload *workloads, int count)
{
    Tune *view = tui_show(tui, &tune_view);
    for (int i = 0; i < count; i++)
        enqueue(view, &workloads[i], false);
}

static bool is_ready(void *state)
{
    const Tune *view = state;
    return workbench_is_ready(view->bench);
}

static void tune_model(void *state)
{
    Tune *view = state;
    for (const Family *const *family = catalog_families(); *family; family++) {
        g_autoptr(GArray) shapes = workbench_shapes(view->bench, *family);
        for (guint i = 0; i < shapes->len; i++) {
            Workload workload = workbench_workload(view->bench, *family,
                                                   &g_array_index(shapes, LayerShape, i).shape);
            enqueue(view, &workload, false);
        }
    }
}

static bool is_tuning(void *state)
{
    return count_pending(state) > 0;
}

static void cancel_all(void *state)
{
    const Tune *view = state;
    for (int row = (int)view->entries->len - 1; row >= 0; row--)
        if (entry_at(view, row)->task)
            task_cancel(entry_at(view, row)->task);
}

static bool can_skip(void *state)
{
    return selected_entry(state) && selected_entry(state)->task;
}

static void skip(void *state)
{
    task_cancel(selected_entry(state)->task);
}

static bool can_repeat(void *state)
{
    return is_ready(state) && selected_entry(state) && !can_skip(state);
}

static void repeat(void *state)
{
    const Entry *entry = selected_entry(state);
    enqueue(state, &entry->workload, !entry->error);
}

static bool has_score(void *state)
{
    return is_ready(state) && selected_score(state);
}

static void open_config(Tune *view, void (*open)(Tui *, const Workload *, const Config *))
{
    const Workload *workload = &selected_entry(view)->workload;
    Config config;
    g_autoptr(GError) error = NULL;
    config_parse(workload->family, &workload->shape, &view->bench->device.target,
                 selected_score(view)->config, &config, &error);
    if (tui_check(view->tui, error))
        open(view->tui, workload, &config);
}

static void run_config(void *state)
{
    open_config(state, kernels_view_run);
}
static void inspect_config(void *state)
{
    open_config(state, inspect_view_open);
}

static void describe(void *state)
{
    const Tune *view = state;
    const Score *score = selected_score(view);
    if (score->id)
        errand_describe_run(view->bench, score->id);
    else
        pager_add(dialog_pager(view->tui, score->config), STYLE_TEXT, "%s\n%s",
                  score_status(score->status).text, score->reason);
}

static void pick_model(void *state)
{
    const Tune *view = state;
    errand_pick_model(view->bench);
}

static void export_tables(void *state)
{
    const Tune *view = state;
    errand_export(view->bench);
}

static const Action actions[] = {
    {"cancel", "Esc", "cancel", "Stop tuning; what was measured is kept, and reused next time",
     .run = cancel_all, .applies = is_tuning},
    {"skip", "x", "skip", "Leave this shape out", .run = skip, .applies = can_skip},
    {"run", "Enter", "run", "Run this config live", .run = run_config, .applies = has_score},
    {"export", "e", "export", "Write the tuned tables as CSV", .run = export_tables},
    {"details", "v", "details", "Show all about this config, or why it was rejected",
     .run = describe, .applies = has_score},
    {"inspect", "i", "inspect", "Compare this config's output with the reference",
     .run = inspect_config, .applies = has_score},
    {"tune-model", "T", "tune model", "Tune every shape of the model, in every family",
     .run = tune_model, .applies = is_ready},
    {"again", "r", "again", "Resume this shape, or if it is done, time all its configs afresh",
     .run = repeat, .applies = can_repeat},
    {"model", "m", "model", "Choose the model and tensor-parallel degree", .run = pick_model},
    {0},
};

enum { FAMILY, SHAPE, STATE, TIME, FLOOR, GAIN, BEST };
static const ListingColumn queue_columns[] = {
    {.title = "family", .least = 12},
    {.title = "shape", .least = 14},
    {.title = "state"},
    {.title = "µs", .numeric = true},
    {.title = "of floor", .numeric = true, .bar = 12, .least = 8},
    {.title = "vs default", .numeric = true},
    {.title = "best config", .least = 20, .optional = 1, .grows = true},
    {0},
};

static void put_state(ListingCell *cell, const Entry *entry)
{
    if (entry->task && task_is_running(entry->task))
        listing_put(cell, STYLE_FOCUS, "● %s",
                    label_measure("%.0f%%", 100 * entry->task->fraction).text);
    else if (entry->task)
        listing_put(cell, STYLE_MUTED, "queued");
    else if (g_error_matches(entry->error, KDECK_ERROR, KDECK_ERROR_CANCELLED))
        listing_put(cell, STYLE_WARNING, "stopped");
    else if (has_winner(entry))
        listing_put(cell, STYLE_GOOD, "✓ done");
    else {
        listing_put(cell, STYLE_BAD, "✗ %s",
                    entry->error ? entry->error->message : "no config was right");
        cell->spans = true;
    }
}

static void fill_queue(void *owner, int row, int column, ListingCell *cell)
{
    const Entry *entry = entry_at(owner, row);
    const Score *best = score_at(entry, 0);
    Score untuned = default_score(entry);
    if (column == FAMILY)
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

static const ListingColumn board_columns[] = {
    {.title = "#", .numeric = true}, {.title = "config", .least = 38}, SCORE_COLUMNS, {0}};

static void fill_board(void *owner, int row, int column, ListingCell *cell)
{
    const Entry *entry = selected_entry(owner);
    const Score *score = score_at(entry, row);
    bool won = row == 0 && has_winner(entry);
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
            has_winner(entry) ? entry->outcome.winner.floor_us / score->time_us : NAN;
        score_fill(cell, &rated, column - 2, &untuned);
    }
}

static void draw_progress(Tune *view, Area line)
{
    int total = (int)(view->entries->len - view->batch_start);
    int tuned = 0;
    const Task *current = NULL;
    for (int row = (int)view->entries->len - 1; row >= (int)view->batch_start; row--) {
        const Entry *entry = entry_at(view, row);
        tuned += has_winner(entry);
        current = entry->task ? entry->task : current;
    }
    double seconds =
        (double)((current ? g_get_monotonic_time() : view->ended_us) - view->began_us) /
        G_USEC_PER_SEC;
    double done = current ? total - count_pending(view) + fmax(current->fraction, 0) : tuned;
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
    const Entry *entry = selected_entry(view);
    int counts[STATUS_UNSUPPORTED + 1] = {0};
    for (int row = 0; score_at(entry, row); row++)
        counts[score_at(entry, row)->status]++;
    g_autoptr(GString) tally = g_string_new(NULL);
    for (Status status = 0; status <= STATUS_UNSUPPORTED; status++)
        if (counts[status])
            g_string_append_printf(tally, "%s%d %s", tally->len ? ", " : "", counts[status],
                                   status_name(status));
    view->board.empty = !entry         ? ""
                        : entry->error ? entry->error->message
                                       : "No config has been timed yet.";
    listing_draw(
        &view->board, area,
        label_printf("Leaderboard%s%s", entry ? " · " : "", entry ? entry->device.text : "").text);
    box_note(area, STYLE_MUTED, tally->str);
}

static void draw_curve(const Entry *entry, Area box)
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

static void draw(void *state, Area area)
{
    Tune *view = state;
    if (!view->entries->len) {
        g_autofree char *advice =
            g_strdup_printf("Nothing is being tuned.\n\nPress T to tune every shape of %s tp%d, or "
                            "m for another model.\n"
                            "For one shape, select it in Kernels (1) and press t.",
                            view->bench->rank.model.name, view->bench->rank.tp);
        draw_centred(box_draw(area, STYLE_BORDER, "Tune"), STYLE_TEXT, advice);
        return;
    }
    draw_progress(view, area_cut_top(&area, 1));
    int rows = MIN(MAX((int)view->entries->len + 3, 5), area.height * 2 / 5);
    listing_draw(&view->queue, area_cut_top(&area, rows), "Shapes");
    if (area.width >= WIDE_COLUMNS)
        draw_curve(selected_entry(view), area_cut_right(&area, area.width * 3 / 10));
    else if (area.height + rows >= TALL_ROWS)
        draw_curve(selected_entry(view), area_cut_bottom(&area, 7));
    draw_board(view, area);
}

static void *open_view(Tui *tui)
{
    Tune *view = g_new(Tune, 1);
    *view = (Tune){.tui = tui,
                   .bench = tui_workbench(tui),
                   .entries = g_ptr_array_new_with_free_func(free_entry)};
    listing_init(&view->queue, queue_columns, fill_queue, view);
    listing_init(&view->board, board_columns, fill_board, view);
    view->queue.moved = on_queue_moved;
    return view;
}

static void close_view(void *state)
{
    Tune *view = state;
    listing_clear(&view->queue);
    listing_clear(&view->board);
    g_ptr_array_unref(view->entries);
    g_free(view);
}

const View tune_view = {
    .name = "Tune",
    .key = '2',
    .about = "Every config of each shape is verified, then timed. The leaderboard is that of the "
             "selected shape, "
             "with the rejected configs and their reasons at its end. ★ is the winner, timed "
             "afresh; speed-ups are over the untuned default.",
    .actions = actions,
    .open = open_view,
    .close = close_view,
    .draw = draw,
    .badge = count_pending,
};
