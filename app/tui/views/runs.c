/* Runs: the history. The database filters and sorts, and only the rows near the screen are read. */
#include "app/tui/dialog.h"
#include "app/tui/errands.h"
#include "app/tui/panels.h"
#include "app/tui/views/inspect.h"
#include "app/tui/views/kernels.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/history.h"

enum { CACHED_RUNS = 600, SPARE_ROWS = 20 };

typedef struct {
    Tui *tui;
    Workbench *bench;
    Listing listing;
    GArray *ids;
    GHashTable *cache; /* of Result, by id */
    bool with_candidates;
    bool stale;
    bool busy; /* one job at a time, so that fast typing or scrolling piles up no work */
    int history_revision;
} Runs;

/* The first seven sort, in the order of RunOrder. */
static const ListingColumn columns[] = {
    {.title = "when", .least = 11},
    {.title = "family", .least = 12},
    {.title = "shape", .abridges = true},
    {.title = "config", .abridges = true, .grows = true},
    {.title = "device", .least = 8, .optional = 1},
    {.title = "status"},
    {.title = "µs", .numeric = true},
    {.title = "of floor", .numeric = true, .bar = 10, .least = 8, .optional = 2, .unsorted = true},
    {.title = "kind", .optional = 3, .unsorted = true},
    {0},
};
enum { FLOOR = RUNS_BY_TIME + 1, KIND };

static int64_t id_at(const Runs *view, int row)
{
    return row < 0 ? 0 : g_array_index(view->ids, int64_t, row);
}

static const Result *run_at(const Runs *view, int row)
{
    int64_t id = id_at(view, row);
    return g_hash_table_lookup(view->cache, &id);
}

static const Result *selected_run(const Runs *view)
{
    return run_at(view, listing_row(&view->listing));
}

static void put_when(ListingCell *cell, int64_t when)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(when);
    g_autofree char *text = time ? g_date_time_format(time, "%m-%d %H:%M") : NULL;
    listing_put(cell, STYLE_MUTED, "%s", text ? text : "");
}

static void fill(void *owner, int row, int column, ListingCell *cell)
{
    const Result *run = run_at(owner, row);
    if (!run)
        return;
    Score score = score_of(run);
    const char *const texts[] = {NULL, run->family, run->shape, run->config, run->device.name};
    if (column == RUNS_BY_WHEN)
        put_when(cell, run->when);
    else if (column <= RUNS_BY_DEVICE)
        listing_put(cell, STYLE_TEXT, "%s%s",
                    column == RUNS_BY_CONFIG && run->purpose == PURPOSE_WINNER ? "★ " : "",
                    texts[column]);
    else if (column == RUNS_BY_STATUS)
        listing_put(cell, score_style(run->status), "%s", score_status(run->status).text);
    else if (column == RUNS_BY_TIME)
        score_put_time(cell, &score);
    else if (column == FLOOR)
        score_put_floor(cell, &score);
    else
        listing_put(cell, STYLE_MUTED, "%s%s", purpose_name(run->purpose),
                    run->hot_cache ? ", hot" : "");
}

typedef struct {
    Runs *view;
    char *filter;
    RunQuery query;
    GArray *ids;
    GPtrArray *runs;
} Reading;

static void free_reading(void *data)
{
    Reading *reading = data;
    g_free(reading->filter);
    g_clear_pointer(&reading->ids, g_array_unref);
    g_clear_pointer(&reading->runs, g_ptr_array_unref);
    g_free(reading);
}

static void start_reading(Runs *view, const JobKind *kind, Reading reading)
{
    reading.view = view;
    view->busy = true;
    job_start(tui_disk_lane(view->tui), kind, g_memdup2(&reading, sizeof reading));
}

static bool find_ids(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Reading *reading = data;
    reading->ids = runs_find(reading->view->bench->disk_db, &reading->query, error);
    return reading->ids != NULL;
}

/* A cursor on the first row stays there, with the newest run; any other stays with its run. */
static void take_ids(void *data, const GError *error)
{
    Reading *reading = data;
    Runs *view = reading->view;
    view->busy = false;
    if (!tui_check(view->tui, error))
        return;
    int64_t held = view->listing.cursor ? id_at(view, listing_row(&view->listing)) : 0;
    g_array_unref(view->ids);
    view->ids = g_steal_pointer(&reading->ids);
    view->listing.empty = "No runs yet. Run or tune a kernel in Kernels (1), and it appears here.";
    listing_set_rows(&view->listing, (int)view->ids->len);
    listing_rewind(&view->listing);
    for (int row = 0; held && row < (int)view->ids->len; row++)
        if (id_at(view, row) == held)
            listing_follow(&view->listing, row);
}

static void query_ids(Runs *view)
{
    static const JobKind finding = {.work = find_ids, .finish = take_ids, .free = free_reading};
    char *filter = g_strdup(view->listing.pane.filter);
    bool sorted = view->listing.sort_column >= 0;
    view->stale = false;
    view->history_revision = view->bench->history_revision;
    start_reading(
        view, &finding,
        (Reading){.filter = filter,
                  .query = {.filter = filter,
                            .with_candidates = view->with_candidates,
                            .order = sorted ? (RunOrder)view->listing.sort_column : RUNS_BY_WHEN,
                            .descending = !sorted || view->listing.descending}});
}

/* A run that cannot be read becomes a row that says so. */
static bool load_runs(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **unused)
{
    Reading *reading = data;
    for (guint i = 0; i < reading->ids->len; i++) {
        int64_t id = g_array_index(reading->ids, int64_t, i);
        Result *run = g_new(Result, 1);
        g_autoptr(GError) error = NULL;
        if (!history_load(reading->view->bench->disk_db, id, run, &error)) {
            result_clear(run);
            run->status = STATUS_UNSUPPORTED;
            g_strlcpy(run->config, "unreadable", sizeof run->config);
            g_strlcpy(run->message, error->message, sizeof run->message);
        }
        run->id = id;
        g_ptr_array_add(reading->runs, run);
    }
    return true;
}

static void take_runs(void *data, G_GNUC_UNUSED const GError *error)
{
    Reading *reading = data;
    reading->view->busy = false;
    while (reading->runs->len) {
        Result *run = g_ptr_array_steal_index_fast(reading->runs, 0);
        g_hash_table_replace(reading->view->cache, &run->id, run);
    }
}

static void load_missing_runs(Runs *view)
{
    static const JobKind loading = {.work = load_runs, .finish = take_runs, .free = free_reading};
    const Listing *listing = &view->listing;
    bool full = g_hash_table_size(view->cache) > (guint)(CACHED_RUNS + listing->page);
    g_autoptr(GPtrArray) near = g_ptr_array_new();
    g_autoptr(GArray) missing = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int end = MIN(listing->row_count, listing->top + listing->page + SPARE_ROWS);
    for (int row = MAX(0, listing->top - SPARE_ROWS); row < end; row++) {
        int64_t id = id_at(view, row);
        void *run;
        if (full && g_hash_table_steal_extended(view->cache, &id, NULL, &run))
            g_ptr_array_add(near, run);
        else if (!run_at(view, row))
            g_array_append_val(missing, id);
    }
    if (full)
        g_hash_table_remove_all(view->cache);
    for (guint i = 0; i < near->len; i++)
        g_hash_table_replace(view->cache, &((Result *)near->pdata[i])->id, near->pdata[i]);
    if (missing->len)
        start_reading(view, &loading,
                      (Reading){.ids = g_steal_pointer(&missing),
                                .runs = g_ptr_array_new_with_free_func(g_free)});
}

static void refresh(void *state)
{
    Runs *view = state;
    view->stale = true;
}

static void draw_origin(Area line, const Result *run)
{
    draw_text(&line, STYLE_MUTED, " seed ");
    draw_text(&line, STYLE_TEXT, "%" G_GUINT64_FORMAT, run->seed);
    g_autofree char *device = panel_device_text(&run->device);
    draw_text(&line, STYLE_MUTED, "  on ");
    draw_text(&line, STYLE_TEXT, "%s %s", run->device.id, device);
    draw_text(&line, STYLE_MUTED, "  kdeck %s; %s", run->kdeck_version, run->device.versions);
}

static void draw(void *state, Area area)
{
    Runs *view = state;
    Area lower = area_cut_bottom(&area, view->ids->len ? MAX(9, area.height * 2 / 5) : 0);
    listing_draw(&view->listing, area,
                 view->with_candidates ? "Runs, with tuning's candidates" : "Runs");
    const Result *run = selected_run(view);
    if (run) {
        draw_origin(area_cut_bottom(&lower, 1), run);
        panel_draw_sensors(panel_cut_sensors(&lower), &run->device, run->moments,
                           run->moment_count);
        panel_draw_run(lower, run->config, run);
    }
    if (view->busy)
        return;
    if (view->stale || view->history_revision != view->bench->history_revision)
        query_ids(view);
    else
        load_missing_runs(view);
}

static bool has_run(void *state)
{
    return selected_run(state) != NULL;
}

static bool can_repeat(void *state)
{
    const Runs *view = state;
    return has_run(state) && workbench_is_ready(view->bench);
}

static void open_run(Runs *view, void (*open)(Tui *, const Workload *, const Config *))
{
    const Result *run = selected_run(view);
    g_autoptr(GError) error = NULL;
    Workload workload = {.family = catalog_family(run->family, &error),
                         .seed = run->seed,
                         .hot_cache = run->hot_cache};
    Config config;
    if (workload.family && shape_parse(workload.family, run->shape, &workload.shape, &error) &&
        config_parse(workload.family, &workload.shape, &view->bench->device.target, run->config,
                     &config, &error))
        open(view->tui, &workload, &config);
    tui_check(view->tui, error);
}

static void run_again(void *state)
{
    open_run(state, kernels_view_run);
}
static void inspect_run(void *state)
{
    open_run(state, inspect_view_open);
}

static void describe(void *state)
{
    const Runs *view = state;
    panel_describe_run(dialog_pager(view->tui, "Run"), selected_run(view));
}

static void toggle_candidates(void *state)
{
    Runs *view = state;
    view->with_candidates = !view->with_candidates;
    refresh(view);
}

static void export_tables(void *state)
{
    const Runs *view = state;
    errand_export(view->bench);
}

static const Action actions[] = {
    {"details", "Enter v", "details", "Show all about this run", .run = describe,
     .applies = has_run},
    {"run", "r", "run again", "Run it live on the current device, with the same seed",
     .run = run_again, .applies = can_repeat},
    {"inspect", "i", NULL, "Run it on the current device, and inspect its output",
     .run = inspect_run, .applies = can_repeat},
    {"candidates", "c", "candidates", "Show or hide each config that tuning tried",
     .run = toggle_candidates},
    {"export", "e", NULL, "Write the tuned tables as CSV", .run = export_tables},
    {"refresh", "R", NULL, "Read what other kdeck processes have added", .run = refresh},
    {0},
};

static void *open_view(Tui *tui)
{
    Runs *view = g_new(Runs, 1);
    *view = (Runs){.tui = tui,
                   .bench = tui_workbench(tui),
                   .ids = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                   .cache = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free)};
    listing_init(&view->listing, columns, fill, view);
    view->listing.requery = refresh;
    view->listing.empty = "Reading the history…";
    return view;
}

static void close_view(void *state)
{
    Runs *view = state;
    listing_clear(&view->listing);
    g_array_unref(view->ids);
    g_hash_table_unref(view->cache);
    g_free(view);
}

const View runs_view = {
    .name = "Runs",
    .key = '6',
    .about = "Every run in the database, newest first, each with its device, versions, seed and "
             "telemetry. "
             "The filter looks at the family, shape, config, device, status and kind.",
    .actions = actions,
    .open = open_view,
    .close = close_view,
    .draw = draw,
    .shown = refresh,
};
