#include "app/tui/views/duel_state.h"

#include "app/tui/dialog.h"
#include "app/tui/own_files.h"
#include "app/tui/panels.h"
#include "app/tui/views/tune.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/measure.h"

enum { ANIMATION_MS = 50, MOMENTS_BEFORE_ENERGY = 20 };

/* One task of a duel. */
typedef struct {
    Duel *view;
    Task *task;
    BoutKind kind;
    DuelPoint *point;
    Workload workload;
    DuelSide sides[MAX_SIDES];
    int count;
    /* The task sets these before it reports a result. */
    Config configs[MAX_SIDES];
    bool tuned[MAX_SIDES];
    Energy energies[MAX_SIDES];
    Result arriving[MAX_SIDES]; /* on the main thread, until all of a batch are in */
} Bout;

static void start_bout(Duel *view, DuelPoint *point, BoutKind kind);

DuelPoint *duel_point(const Duel *view)
{
    int row = listing_row(&view->shapes);
    return row < 0 ? NULL : view->points->pdata[row];
}

bool duel_shares_curve(const Shape *a, const Shape *b)
{
    return memcmp(a->value + 1, b->value + 1, sizeof a->value - sizeof a->value[0]) == 0;
}

static void forget(DuelPoint *point)
{
    g_clear_pointer(&point->results, g_free);
    g_clear_pointer(&point->problem, g_free);
    point->has_energy = false;
}

static void free_point(void *data)
{
    DuelPoint *point = data;
    forget(point);
    g_free(point->shape);
    g_free(point);
}

static void clear(void *state)
{
    Duel *view = state;
    listing_clear(&view->shapes);
    g_ptr_array_unref(view->points);
}

static bool fight(Session *session, const Watcher *watcher, void *data, GError **error)
{
    Bout *bout = data;
    for (int i = 0; i < bout->count; i++)
        if (!duel_choose(session_database(session), session_device(session), &bout->workload,
                         &bout->sides[i], &bout->configs[i], &bout->tuned[i], error))
            return false;
    if (bout->kind == BOUT_ENERGY)
        return energy_measure(session, &bout->workload, bout->configs, bout->count, watcher,
                              bout->energies, error);
    g_autofree Result *results = g_new(Result, bout->count);
    return measure(session, &bout->workload, bout->configs, bout->count,
                   bout->kind == BOUT_LIVE ? MEASURE_LIVE : MEASURE_ONCE, watcher, results, error);
}

static bool is_wanted(const Bout *bout)
{
    return bout->view->task == bout->task;
}

static void choose_baseline(Duel *view, const Result *results)
{
    for (int i = 0; i < view->side_count; i++) {
        MarginKind kind = duel_margin(&results[view->baseline], &results[i]).kind;
        view->has_baseline |= kind >= MARGIN_LEVEL;
        if (kind == MARGIN_SLOWER || (results[view->baseline].status && !results[i].status))
            view->baseline = i;
    }
}

static void adopt_results(const Bout *bout)
{
    DuelPoint *point = bout->point;
    bool untimed = false;
    for (int i = 0; i < bout->count; i++) {
        const Result *result = &bout->arriving[i];
        untimed |= result->status == STATUS_OK && !result->sample_count;
        if (point->results && !g_str_equal(point->results[i].plan_hash, result->plan_hash))
            forget(point);
    }
    if (untimed && point->results)
        return;
    g_free(point->results);
    point->results = g_memdup2(bout->arriving, (size_t)bout->count * sizeof(Result));
    memcpy(point->tuned, bout->tuned, sizeof point->tuned);
    if (!bout->view->has_baseline)
        choose_baseline(bout->view, point->results);
    listing_set_rows(&bout->view->shapes, (int)bout->view->points->len);
}

static bool is_energy_due(const Bout *bout)
{
    if (bout->kind != BOUT_LIVE || bout->point->has_energy || task_is_stopping(bout->task))
        return false;
    for (const Result *result = bout->arriving; result < bout->arriving + bout->count; result++)
        if (result->moment_count >= MOMENTS_BEFORE_ENERGY)
            return !isnan(result_telemetry(result).power_w) && !result->shared_gpu;
    return false;
}

static void take_result(void *data, int index, const Result *result)
{
    Bout *bout = data;
    bout->arriving[index] = *result;
    if (!is_wanted(bout) || bout->kind == BOUT_ENERGY || index < bout->count - 1)
        return;
    adopt_results(bout);
    if (is_energy_due(bout))
        start_bout(bout->view, bout->point, BOUT_ENERGY);
}

static void continue_sweep(Duel *view)
{
    guint row = 0;
    DuelPoint *point = g_queue_pop_head(&view->sweep);
    if (!g_ptr_array_find(view->points, point, &row))
        return;
    listing_follow(&view->shapes, (int)row);
    start_bout(view, point, BOUT_SWEEP);
}

static void end_bout(void *data, const GError *error)
{
    const Bout *bout = data;
    Duel *view = bout->view;
    if (!is_wanted(bout))
        return;
    view->task = NULL;
    if (task_is_stopping(bout->task)) {
        g_queue_clear(&view->sweep);
        return;
    }
    if (error) {
        forget(bout->point);
        bout->point->problem = g_strdup(error->message);
    } else if (bout->kind == BOUT_ENERGY) {
        memcpy(bout->point->energies, bout->energies, sizeof bout->energies);
        bout->point->has_energy = true;
        start_bout(view, bout->point, BOUT_LIVE);
    }
    continue_sweep(view);
}

static void free_bout(void *data)
{
    Bout *bout = data;
    g_rc_box_release_full(bout->view, clear);
    g_free(bout);
}

static void start_bout(Duel *view, DuelPoint *point, BoutKind kind)
{
    static const TaskKind duelling = {.activity = "duelling",
                                      .endless = true,
                                      .work = fight,
                                      .on_result = take_result,
                                      .finish = end_bout,
                                      .free = free_bout};
    if (!workbench_is_ready(view->bench))
        return;
    Bout *bout = g_new0(Bout, 1);
    bout->view = g_rc_box_acquire(view);
    bout->kind = view->doing = kind;
    bout->point = point;
    bout->workload = point->workload;
    bout->count = view->side_count;
    for (int i = 0; i < bout->count; i++) {
        bout->sides[i] = view->sides[i];
        bout->sides[i].rule = view->as_marked ? SIDE_PINNED : view->sides[i].rule;
    }
    g_clear_pointer(&point->problem, g_free);
    bout->task = view->task = task_start(view->bench, &duelling, bout);
}

static bool can_run(void *state)
{
    const Duel *view = state;
    return workbench_is_ready(view->bench) && duel_point(view);
}

static bool is_running(void *state)
{
    const Duel *view = state;
    return view->task && !task_is_stopping(view->task);
}

static bool can_resume(void *state)
{
    return can_run(state) && !is_running(state);
}

static void run_live(void *state)
{
    Duel *view = state;
    g_queue_clear(&view->sweep);
    if (duel_point(view))
        start_bout(view, duel_point(view), BOUT_LIVE);
}

static void on_moved(void *state)
{
    Duel *view = state;
    view->as_marked = false;
    run_live(view);
}

static void stop(void *state)
{
    const Duel *view = state;
    task_cancel(view->task);
}

/* The listed points, or those of them on the selected one's curve. */
static GPtrArray *list_points(const Duel *view, bool whole_list)
{
    const DuelPoint *selected = duel_point(view);
    GPtrArray *points = g_ptr_array_new();
    for (int place = 0; selected && place < listing_shown_count(&view->shapes); place++) {
        DuelPoint *point = view->points->pdata[listing_row_at(&view->shapes, place)];
        if (whole_list || duel_shares_curve(&point->workload.shape, &selected->workload.shape))
            g_ptr_array_add(points, point);
    }
    return points;
}

static void sweep(Duel *view, bool whole_list)
{
    g_autoptr(GPtrArray) points = list_points(view, whole_list);
    view->as_marked = false;
    g_queue_clear(&view->sweep);
    for (guint i = 0; i < points->len; i++)
        g_queue_push_tail(&view->sweep, points->pdata[i]);
    continue_sweep(view);
}

static void sweep_curve(void *state)
{
    sweep(state, false);
}

static void sweep_all(void *state)
{
    sweep(state, true);
}

static void next_baseline(void *state)
{
    Duel *view = state;
    view->has_baseline = true;
    view->baseline = (view->baseline + 1) % view->side_count;
}

static void tune_sides(void *state)
{
    Duel *view = g_rc_box_acquire(state); /* showing Tune closes a duel that lies over it */
    g_autoptr(GPtrArray) points = list_points(view, false);
    view->as_marked = false;
    for (guint i = 0; i < points->len; i++)
        for (const DuelSide *side = view->sides; side < view->sides + view->side_count; side++) {
            const Workload *workload = &((const DuelPoint *)points->pdata[i])->workload;
            Config config;
            if (config_parse(workload->family, &workload->shape, &view->bench->device.target,
                             side->config, &config, NULL))
                tune_view_start(view->bench->tui, workload, 1, config.variant);
        }
    g_rc_box_release_full(view, clear);
}

static bool has_results(void *state)
{
    return duel_point(state) && duel_point(state)->results;
}

static void describe(void *state)
{
    const Duel *view = state;
    const DuelPoint *point = duel_point(view);
    Pager *pager = dialog_pager(view->bench->tui, "Duel");
    for (int i = 0; i < view->side_count; i++) {
        pager_add(pager, STYLE_HEADING, "%sSide %c", i ? "\n" : "", 'A' + i);
        panel_describe_run(pager, &point->results[i]);
        if (point->has_energy)
            pager_add_entry(pager, "energy", STYLE_TEXT, "%s a call, with the whole GPU at %s",
                            label_energy(point->energies[i].call_j).text,
                            label_measure("%.0f W", point->energies[i].power_w).text);
    }
}

static const Action actions[] = {
    {"run", "Enter r", "run", "Duel on this shape, live", .run = run_live, .applies = can_resume},
    {"stop", "Esc", "stop", "Stop the duel, and save its runs", .run = stop, .applies = is_running},
    {"curve", "a", "draw curve", "Duel on each shape of this one's curve", .run = sweep_curve,
     .applies = can_run},
    {"baseline", "b", "baseline", "Make the next side the baseline", .run = next_baseline},
    {"tune", "t", "tune sides", "Tune each side, peers too, on the shapes of this curve",
     .run = tune_sides, .applies = can_run},
    {"details", "v", "details", "Show all about each side's run", .run = describe,
     .applies = has_results},
    {"all-shapes", "A", "all shapes", "Duel on every listed shape", .run = sweep_all,
     .applies = can_run},
    {0},
};

/* What was measured is void once the code or the device has changed. */
static void catch_up(Duel *view)
{
    const Workbench *bench = view->bench;
    if (view->code_revision == bench->code_revision &&
        view->setup_revision == bench->setup_revision)
        return;
    view->code_revision = bench->code_revision;
    view->setup_revision = bench->setup_revision;
    for (guint i = 0; i < view->points->len; i++) {
        DuelPoint *point = view->points->pdata[i];
        point->workload.family = catalog_family(point->workload.family->name, NULL);
        forget(point);
    }
    if (bench->latest_file && bench->latest_file->problem)
        tui_say(bench->tui, STYLE_BAD, "%s", bench->latest_file->problem);
    else
        run_live(view);
}

static gboolean animate(void *state)
{
    const Duel *view = state;
    if (view->task && view->doing == BOUT_LIVE)
        tui_redraw(view->bench->tui);
    return G_SOURCE_CONTINUE;
}

static void draw(void *state, Area area)
{
    catch_up(state);
    duel_draw(state, area);
}

static void close_view(void *state)
{
    Duel *view = state;
    if (view->task)
        task_cancel(g_steal_pointer(&view->task));
    g_source_remove(view->animation);
    g_queue_clear(&view->sweep);
    g_rc_box_release_full(view, clear);
}

static const View duel_view = {
    .name = "Duel",
    .about =
        "Each side is verified, then all are timed in shuffled turns, and each speed-up is the "
        "median over pairs of samples. The bars race at the sides' speeds. For its energy, "
        "each side then has the GPU to itself for two seconds.\n"
        "Move to another shape to add it to the curve. From then on each side runs its tuned "
        "config (★) wherever it has one; a config that you edited stays as it is.",
    .actions = actions,
    .close = close_view,
    .draw = draw,
};

static int find_point(const Duel *view, const Shape *shape)
{
    for (guint i = 0; i < view->points->len; i++)
        if (shape_equal(&((const DuelPoint *)view->points->pdata[i])->workload.shape, shape))
            return (int)i;
    return -1;
}

static void add_point(Duel *view, const Workload *workload)
{
    if (find_point(view, &workload->shape) >= 0)
        return;
    DuelPoint point = {.workload = *workload,
                       .shape = shape_text(workload->family, &workload->shape)};
    g_ptr_array_add(view->points, g_memdup2(&point, sizeof point));
}

int duel_by_first_size(gconstpointer left, gconstpointer right)
{
    int64_t a = (*(DuelPoint *const *)left)->workload.shape.value[0];
    int64_t b = (*(DuelPoint *const *)right)->workload.shape.value[0];
    return (a > b) - (a < b);
}

/* The workload's own curve comes first. A typed shape gets one from the usual token counts. */
static void add_points(Duel *view, const Workload *workload, const GArray *others)
{
    add_point(view, workload);
    for (guint i = 0; i < others->len; i++)
        if (duel_shares_curve(&g_array_index(others, Workload, i).shape, &workload->shape))
            add_point(view, &g_array_index(others, Workload, i));
    int count = 0;
    const int64_t *tokens = default_tokens(&view->bench->device.target, &count);
    bool is_alone = view->points->len == 1;
    for (int i = 0; is_alone && i < count; i++) {
        Workload sibling = *workload;
        sibling.shape.value[0] = tokens[i];
        if (shape_check(sibling.family, &sibling.shape, NULL))
            add_point(view, &sibling);
    }
    g_ptr_array_sort(view->points, duel_by_first_size);
    for (guint i = 0; i < others->len; i++)
        add_point(view, &g_array_index(others, Workload, i));
}

void duel_view_open(Tui *tui, const Workload *workload, const GArray *others, const DuelSide *sides,
                    int side_count)
{
    Workbench *bench = tui_workbench(tui);
    Duel *view = g_rc_box_new(Duel);
    *view = (Duel){.bench = bench,
                   .side_count = side_count,
                   .as_marked = true,
                   .points = g_ptr_array_new_with_free_func(free_point),
                   .code_revision = bench->code_revision,
                   .setup_revision = bench->setup_revision,
                   .animation = g_timeout_add(ANIMATION_MS, animate, view)};
    memcpy(view->sides, sides, (size_t)side_count * sizeof *sides);
    add_points(view, workload, others);
    duel_init_shapes(view);
    listing_set_rows(&view->shapes, (int)view->points->len);
    listing_select(&view->shapes, find_point(view, &workload->shape));
    view->shapes.moved = on_moved;
    run_live(view);
    tui_push(tui, &duel_view, view);
}
