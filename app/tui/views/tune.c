#include "app/tui/views/tune.h"

#include "app/tui/dialog.h"
#include "app/tui/errands.h"
#include "app/tui/views/duel.h"
#include "app/tui/views/inspect.h"
#include "app/tui/views/kernels.h"
#include "app/tui/views/shape_errands.h"
#include "app/tui/views/tune_state.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"

extern const View tune_view;

TuneEntry *tune_entry_at(const Tune *view, int row)
{
    return row < 0 ? NULL : view->entries->pdata[row];
}

TuneEntry *tune_selected(const Tune *view)
{
    return tune_entry_at(view, listing_row(&view->queue));
}

const Score *tune_score_at(const TuneEntry *entry, int row)
{
    return entry && row >= 0 && row < (int)entry->ranking->len
               ? &g_array_index(entry->ranking, Score, row)
               : NULL;
}

static const Score *selected_score(const Tune *view)
{
    return tune_score_at(tune_selected(view), listing_row(&view->board));
}

bool tune_has_winner(const TuneEntry *entry)
{
    return !entry->task && !entry->error && entry->outcome.has_winner;
}

int tune_pending(void *state)
{
    const Tune *view = state;
    int count = 0;
    for (guint i = view->batch_start; i < view->entries->len; i++)
        count += tune_entry_at(view, (int)i)->task != NULL;
    return count;
}

static void list_board(Tune *view)
{
    const TuneEntry *entry = tune_selected(view);
    listing_set_rows(&view->board, entry ? (int)entry->ranking->len : 0);
}

static void on_queue_moved(void *owner)
{
    Tune *view = owner;
    const TuneEntry *entry = tune_selected(view);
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

static int find_score(const TuneEntry *entry, const char *config)
{
    for (int row = 0; row < (int)entry->ranking->len; row++)
        if (g_str_equal(tune_score_at(entry, row)->config, config))
            return row;
    return -1;
}

/* A cursor on the leader stays there; any other stays with its config. */
static void rank(TuneEntry *entry, const Result *result)
{
    Tune *view = entry->view;
    const Score *held =
        entry == tune_selected(view) && view->board.cursor ? selected_score(view) : NULL;
    g_autofree char *held_config = held ? g_strdup(held->config) : NULL;
    Score score = score_of(result);
    score.race = (int)result->purpose;
    int row = find_score(entry, score.config);
    if (row >= 0)
        g_array_remove_index(entry->ranking, row);
    g_array_append_val(entry->ranking, score);
    g_array_sort_with_data(entry->ranking, compare_scores, entry->winner);
    if (row < 0)
        g_array_append_val(entry->best_us, tune_score_at(entry, 0)->time_us);
    list_board(view);
    if (held_config)
        listing_follow(&view->board, find_score(entry, held_config));
}

static bool tune_entry(Session *session, const Watcher *watcher, void *data, GError **error)
{
    TuneEntry *entry = data;
    return tune(session, &entry->workload, &entry->options, watcher, &entry->outcome, error);
}

static void take_result(void *entry, G_GNUC_UNUSED int index, const Result *result)
{
    rank(entry, result);
}

static void end_entry(void *data, const GError *error)
{
    TuneEntry *entry = data;
    Tune *view = entry->view;
    entry->task = NULL;
    entry->error = error ? g_error_copy(error) : NULL;
    view->ended_us = g_get_monotonic_time();
    if (tune_has_winner(entry)) {
        entry->winner = g_strdup(entry->outcome.winner.config);
        rank(entry, &entry->outcome.winner);
    }
    listing_set_rows(&view->queue, (int)view->entries->len);
    for (guint row = view->batch_start; view->follows && row < view->entries->len; row++)
        if (tune_entry_at(view, (int)row)->task) {
            listing_follow(&view->queue, (int)row);
            listing_rewind(&view->board);
            break;
        }
    list_board(view);
}

static void free_entry(void *data)
{
    TuneEntry *entry = data;
    g_free(entry->shape);
    g_free(entry->winner);
    g_clear_error(&entry->error);
    g_array_unref(entry->ranking);
    g_array_unref(entry->best_us);
    g_free(entry);
}

static bool is_tuning_of(const TuneEntry *entry, const Workload *workload, const Variant *peer)
{
    return entry->options.variant == peer && entry->workload.family == workload->family &&
           entry->workload.hot_cache == workload->hot_cache &&
           shape_equal(&entry->workload.shape, &workload->shape);
}

const TuneEntry *tune_find_finished(const TuneEntry *entry, const Variant *peer)
{
    for (int row = (int)entry->view->entries->len - 1; row >= 0; row--) {
        const TuneEntry *other = tune_entry_at(entry->view, row);
        if (tune_has_winner(other) && is_tuning_of(other, &entry->workload, peer) &&
            g_str_equal(other->device.text, entry->device.text))
            return other;
    }
    return NULL;
}

static bool is_queued(const Tune *view, const Workload *workload, const Variant *peer)
{
    for (int row = (int)view->batch_start; row < (int)view->entries->len; row++)
        if (tune_entry_at(view, row)->task &&
            is_tuning_of(tune_entry_at(view, row), workload, peer))
            return true;
    return false;
}

static void enqueue(Tune *view, const Workload *workload, const Variant *peer, bool afresh)
{
    static const TaskKind tuning = {.activity = "tuning",
                                    .lengthy = true,
                                    .work = tune_entry,
                                    .on_result = take_result,
                                    .finish = end_entry};
    if (is_queued(view, workload, peer))
        return;
    bool starts_batch = !tune_pending(view);
    TuneEntry *entry = g_new(TuneEntry, 1);
    *entry = (TuneEntry){.view = view,
                         .workload = *workload,
                         .options = {.variant = peer, .afresh = afresh},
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

void tune_view_start(Tui *tui, const Workload *workloads, int count, const Variant *variant)
{
    Tune *view = tui_show(tui, &tune_view);
    for (int i = 0; i < count; i++)
        enqueue(view, &workloads[i], variant && variant->peer ? variant : NULL, false);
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
            enqueue(view, &workload, NULL, false);
        }
    }
}

static void tune_list(void *state)
{
    const Tune *view = state;
    errand_tune_list(view->bench);
}

static bool has_entry(void *state)
{
    return is_ready(state) && tune_selected(state);
}

static void tune_peers(void *state)
{
    Tune *view = state;
    const Workload *workload = &tune_selected(view)->workload;
    bool any = false;
    for (const Variant *const *peer = catalog_variants(workload->family); *peer; peer++)
        if ((*peer)->peer && !variant_unavailable(*peer, &view->bench->device.target)) {
            enqueue(view, workload, *peer, false);
            any = true;
        }
    if (!any)
        tui_say(view->tui, STYLE_WARNING,
                "No peer of %s can run here. Kernels (1) says what each one needs.",
                workload->family->name);
}

static bool is_tuning(void *state)
{
    return tune_pending(state) > 0;
}

static void cancel_all(void *state)
{
    const Tune *view = state;
    for (int row = (int)view->entries->len - 1; row >= 0; row--)
        if (tune_entry_at(view, row)->task)
            task_cancel(tune_entry_at(view, row)->task);
}

static bool can_skip(void *state)
{
    return tune_selected(state) && tune_selected(state)->task;
}

static void skip(void *state)
{
    task_cancel(tune_selected(state)->task);
}

static bool can_repeat(void *state)
{
    return has_entry(state) && !can_skip(state);
}

static void repeat(void *state)
{
    const TuneEntry *entry = tune_selected(state);
    enqueue(state, &entry->workload, entry->options.variant, !entry->error);
}

static bool has_score(void *state)
{
    return is_ready(state) && selected_score(state);
}

static void open_config(Tune *view, void (*open)(Tui *, const Workload *, const Config *))
{
    const Workload *workload = &tune_selected(view)->workload;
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

/* A peer meets kdeck's winner, and any other config the fastest tuned peer, else the default. */
static void duel_config(Tui *tui, const Workload *workload, const Config *config)
{
    const TuneEntry *entry = tune_selected(tui_show(tui, &tune_view));
    const Target *target = &entry->view->bench->device.target;
    const TuneEntry *rival = config->variant->peer ? tune_find_finished(entry, NULL) : NULL;
    for (const Variant *const *peer = catalog_variants(workload->family);
         *peer && !config->variant->peer; peer++) {
        const TuneEntry *tuned = tune_find_finished(entry, *peer);
        if (tuned &&
            (!rival || tune_score_at(tuned, 0)->time_us < tune_score_at(rival, 0)->time_us))
            rival = tuned;
    }
    Config untuned = *config;
    config_preferred(workload->family, &workload->shape, target, &untuned, NULL);
    g_autofree char *untuned_text = config_text(&untuned);
    const Score *score = selected_score(entry->view);
    SideRule leading = config->variant->peer ? SIDE_TUNED : SIDE_WINNER;
    DuelSide sides[] = {{.rule = config->variant->peer ? SIDE_WINNER
                                 : rival               ? SIDE_TUNED
                                                       : SIDE_DEFAULT},
                        {.rule = score == tune_score_at(entry, 0) ? leading : SIDE_PINNED}};
    g_strlcpy(sides[0].config, rival ? rival->winner : untuned_text, sizeof sides[0].config);
    g_strlcpy(sides[1].config, score->config, sizeof sides[1].config);
    g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(Workload));
    duel_view_open(tui, workload, others, sides, G_N_ELEMENTS(sides));
}

static void duel(void *state)
{
    open_config(state, duel_config);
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
    {"peers", "p", "peers", "Tune each peer on this shape, to compare with", .run = tune_peers,
     .applies = has_entry},
    {"duel", "d", "duel", "Duel this config with the fastest tuned peer, or else the default",
     .run = duel, .applies = has_score},
    {"details", "v", "details", "Show all about this config, or why it was rejected",
     .run = describe, .applies = has_score},
    {"inspect", "i", "inspect", "Compare this config's output with the reference",
     .run = inspect_config, .applies = has_score},
    {"tune-model", "T", "tune model", "Tune every shape of the model, in every family",
     .run = tune_model, .applies = is_ready},
    {"tune-list", "f", "tune file",
     "Tune the shapes of a CSV, such as one of aiter's untuned lists", .run = tune_list,
     .applies = is_ready},
    {"again", "r", "again", "Resume this shape, or if it is done, time all its configs afresh",
     .run = repeat, .applies = can_repeat},
    {"model", "m", "model", "Choose the model and tensor-parallel degree", .run = pick_model},
    {0},
};

static void *open_view(Tui *tui)
{
    Tune *view = g_new(Tune, 1);
    *view = (Tune){.tui = tui,
                   .bench = tui_workbench(tui),
                   .entries = g_ptr_array_new_with_free_func(free_entry)};
    tune_init_listings(view);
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
             "afresh; speed-ups are over the untuned default. Peers are tuned apart, and never win "
             "or get exported.",
    .actions = actions,
    .open = open_view,
    .close = close_view,
    .draw = tune_draw,
    .badge = tune_pending,
};
