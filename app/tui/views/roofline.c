#include "app/tui/views/roofline.h"

#include "app/tui/errands.h"
#include "app/tui/panels.h"
#include "app/tui/views/kernels.h"
#include "app/tui/views/roof_plot.h"
#include "kernels/shape.h"

enum { TALL_ROWS = 30, CAPTION_ROWS = 4 };

/* Counted, since the view may close while it is being loaded. */
typedef struct {
    Workbench *bench;
    RooflineQuery query;
    Roofline *roofline; /* NULL until it is loaded */
    char *problem;
    bool loading, leaders_only;
    int history_revision;
    char shape[sizeof(RoofPoint){0}.shape]; /* that the cursor starts on */
    GArray *rows;                           /* of int: the points that are listed */
    Listing listing;
    RoofPlot plot;
} RoofView;

static void clear(void *state)
{
    RoofView *view = state;
    roofline_free(view->roofline);
    g_free(view->problem);
    g_array_unref(view->rows);
    listing_clear(&view->listing);
    roof_plot_clear(&view->plot);
}

static void release(void *state)
{
    g_rc_box_release_full(state, clear);
}

static const RoofPoint *point_at(const RoofView *view, int row)
{
    return row < 0 ? NULL : roofline_point(view->roofline, g_array_index(view->rows, int, row));
}

static const RoofPoint *selected(const RoofView *view)
{
    return point_at(view, listing_row(&view->listing));
}

enum { SHAPE, CONFIG, INTENSITY, TFLOPS, GBPS, TIME, FLOOR };
static const ListingColumn columns[] = {
    {.title = "shape", .abridges = true},
    {.title = "config", .abridges = true, .grows = true},
    {.title = "FLOP/B", .numeric = true},
    {.title = "TFLOPS", .numeric = true},
    {.title = "GB/s", .numeric = true, .optional = 2},
    {.title = "µs", .numeric = true, .optional = 1},
    {.title = "of floor", .numeric = true, .bar = 12, .least = 8},
    {0},
};

static void fill(void *owner, int row, int column, ListingCell *cell)
{
    const RoofView *view = owner;
    const RoofPoint *point = point_at(view, row);
    const double values[] = {
        [INTENSITY] = point->intensity, [TFLOPS] = point->tflops, [GBPS] = point->gbps};
    Score score = {.time_us = point->time_us,
                   .floor_share = point->floor_us / point->time_us,
                   .simulated = view->roofline->device.target.simulated};
    if (column == SHAPE)
        listing_put(cell, STYLE_TEXT, "%s", point->shape);
    else if (column == CONFIG)
        listing_put(cell, roof_style(point->variant), "%s", point->config);
    else if (column >= TIME)
        (column == TIME ? score_put_time : score_put_floor)(cell, &score);
    else
        listing_put_number(cell, values[column], "%s", label_number(values[column]).text);
}

/* The cursor goes to the same run as `held`, or else to the leader of its shape. */
static void list_points(RoofView *view, const RoofPoint *held)
{
    int64_t id = held ? held->id : 0;
    const char *shape = held ? held->shape : view->shape;
    int cursor = 0;
    g_array_set_size(view->rows, 0);
    for (int i = 0; i < (int)view->roofline->points->len; i++) {
        const RoofPoint *point = roofline_point(view->roofline, i);
        if (view->leaders_only && !point->leads)
            continue;
        if (point->id == id || (point->leads && g_str_equal(point->shape, shape)))
            cursor = (int)view->rows->len;
        g_array_append_val(view->rows, i);
    }
    listing_set_rows(&view->listing, (int)view->rows->len);
    listing_follow(&view->listing, cursor);
}

typedef struct {
    RoofView *view;
    RooflineQuery query;
    Roofline *roofline;
} Loading;

static bool read_points(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Loading *loading = data;
    loading->roofline = roofline_load(loading->view->bench->disk_db, &loading->query, error);
    return loading->roofline != NULL;
}

static void take_points(void *data, const GError *error)
{
    Loading *loading = data;
    RoofView *view = loading->view;
    view->loading = false;
    g_free(view->problem);
    view->problem = error ? g_strdup(error->message) : NULL;
    if (error)
        return;
    const RoofPoint *held = selected(view);
    g_autoptr(Roofline) old = view->roofline;
    view->roofline = g_steal_pointer(&loading->roofline);
    list_points(view, held);
}

static void free_loading(void *data)
{
    Loading *loading = data;
    roofline_free(loading->roofline);
    release(loading->view);
    g_free(loading);
}

static void load(RoofView *view)
{
    static const JobKind kind = {.work = read_points, .finish = take_points, .free = free_loading};
    Loading loading = {.view = g_rc_box_acquire(view), .query = view->query};
    view->loading = true;
    view->history_revision = view->bench->history_revision;
    job_start(tui_disk_lane(view->bench->tui), &kind, g_memdup2(&loading, sizeof loading));
}

static void draw_caption(const RoofView *view, Area box)
{
    const RoofPoint *point = selected(view);
    Area inside = box_draw(box, STYLE_BORDER, point ? point->shape : "");
    if (!point)
        return;
    Area line = area_cut_top(&inside, 1);
    draw_fill(area_cut_left(&line, 1), roof_style(point->variant), roof_marker(point->variant));
    draw_text(&line, STYLE_STRONG, " %s", point->config);
    draw_text(&inside, STYLE_TEXT, "%s%s  %s TFLOPS  %s FLOP/B",
              view->roofline->device.target.simulated ? "~" : "", label_time(point->time_us).text,
              label_number(point->tflops).text, label_number(point->intensity).text);
    if (!isnan(point->floor_us))
        draw_text(&inside, STYLE_TEXT, "  %.0f%% of its %s floor",
                  100 * point->floor_us / point->time_us,
                  point->compute_bound ? "matrix" : "streaming");
    box_note(box, STYLE_MUTED, point->leads ? "fastest on this shape" : "");
}

static void draw_notes(const RoofView *view, Area box)
{
    const Roofline *roofline = view->roofline;
    bool simulated = roofline->device.target.simulated;
    g_autofree char *device = panel_device_text(&roofline->device);
    g_autofree char *note =
        g_strconcat(simulated ? roofline->device.id : device, simulated ? ", simulated times" : "",
                    view->query.hot_cache ? ", hot cache" : "", NULL);
    box_note(box, simulated ? STYLE_WARNING : STYLE_MUTED, note);
    box_footnote(box, STYLE_MUTED,
                 view->leaders_only ? "the fastest of each shape" : "each variant's best config");
    box_caption(box, STYLE_KEY, "←→↑↓ next point");
}

static void draw(void *state, Area area)
{
    RoofView *view = state;
    if (!view->loading && view->history_revision != view->bench->history_revision)
        load(view);
    g_autofree char *title = g_strconcat("Roofline · ", view->query.family->name, NULL);
    if (view->problem || !view->rows->len) {
        draw_centred(box_draw(area, STYLE_BORDER, title), view->problem ? STYLE_BAD : STYLE_MUTED,
                     view->problem    ? view->problem
                     : view->roofline ? "Nothing of this family that does arithmetic has been "
                                        "timed yet.\nEsc goes back; there, a times every variant "
                                        "and T tunes every shape."
                                      : "Reading the results…");
        return;
    }
    Area list = area_cut_bottom(&area, area.height >= TALL_ROWS ? area.height / 4 : 0);
    draw_caption(view, area_cut_bottom(&area, CAPTION_ROWS));
    g_strlcpy(view->plot.pane.filter, view->listing.pane.filter, sizeof view->plot.pane.filter);
    roof_plot_draw(&view->plot, pane_draw(&view->plot.pane, area, title), view->roofline,
                   (const int *)view->rows->data);
    draw_notes(view, area);
    if (list.height)
        listing_draw(&view->listing, list, "Points");
}

static bool has_point(void *state)
{
    return selected(state) != NULL;
}

/* Going there closes this view, so nothing of it is used afterwards. */
static void go_to_point(void *state)
{
    const RoofView *view = state;
    Workbench *bench = view->bench;
    const Family *family = view->query.family;
    Shape shape;
    Config config;
    g_autoptr(GError) error = NULL;
    shape_parse(family, selected(view)->shape, &shape, &error);
    if (!tui_check(bench->tui, error))
        return;
    bool has_config = bench->has_device && config_parse(family, &shape, &bench->device.target,
                                                        selected(view)->config, &config, &error);
    kernels_view_select(bench->tui, family, &shape, has_config ? &config : NULL);
    if (error)
        tui_say(bench->tui, STYLE_WARNING, "Only the shape is selected: %s", error->message);
}

static void toggle_leaders(void *state)
{
    RoofView *view = state;
    view->leaders_only = !view->leaders_only;
    list_points(view, selected(view));
}

static bool has_points(void *state)
{
    const RoofView *view = state;
    return view->rows->len > 0;
}

static bool has_other_devices(void *state)
{
    const RoofView *view = state;
    return view->roofline && view->roofline->device_count > 1;
}

static void next_device(void *state)
{
    RoofView *view = state;
    view->query.skip++;
    load(view);
}

static void describe(void *state)
{
    const RoofView *view = state;
    errand_describe_run(view->bench, selected(view)->id);
}

static const Action actions[] = {
    {"go-to", "Enter", "go to it", "Select this shape and config in Kernels", .run = go_to_point,
     .applies = has_point},
    {"best", "b", "best/all", "Show only the fastest variant of each shape, or all again",
     .run = toggle_leaders, .applies = has_points},
    {"other-device", "o", "other device", "Show the results of the next device in the database",
     .run = next_device, .applies = has_other_devices},
    {"details", "v", "details", "Show all about this run", .run = describe, .applies = has_point},
    {0},
};

static const View roofline_view = {
    .name = "Roofline",
    .about =
        "Each point is a variant's best config on a shape: its TFLOPS against the FLOP that it "
        "does for each byte that must move. The flat roof is the matrix peak in ceilings.ini. "
        "The slope is the best rate that a plain streaming kernel was measured at for these "
        "shapes; small ones stream slower, so a point also gives its share of its own floor.",
    .actions = actions,
    .close = release,
    .draw = draw,
};

void roofline_view_open(Tui *tui, const Family *family, const Shape *shape)
{
    Workbench *bench = tui_workbench(tui);
    RoofView *view = g_rc_box_new(RoofView);
    *view = (RoofView){
        .bench = bench,
        .query = {.family = family, .hot_cache = bench->hot_cache, .device = bench->device},
        .rows = g_array_new(FALSE, FALSE, sizeof(int))};
    g_autofree char *text = shape ? shape_text(family, shape) : NULL;
    g_strlcpy(view->shape, text ? text : "", sizeof view->shape);
    listing_init(&view->listing, columns, fill, view);
    roof_plot_init(&view->plot, &view->listing);
    load(view);
    tui_push(tui, &roofline_view, view);
}
