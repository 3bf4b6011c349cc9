#include "app/tui/views/inspect.h"

#include "app/tui/views/heatmap.h"
#include "app/tui/widgets/chart.h"
#include "kernels/shape.h"

/* Counted, since the view may close while its task or a grading job runs. */
typedef struct {
    Tui *tui;
    Workload workload;
    Config config;
    char *title;
    Task *task;
    Inspection *inspection; /* the task's until it has ended */
    char *problem;
    Heatmap map;
    Listing worst;
    bool grading;
} Inspect;

static void clear(void *state)
{
    Inspect *view = state;
    g_free(view->title);
    g_free(view->problem);
    heatmap_clear(&view->map);
    listing_clear(&view->worst);
    g_clear_pointer(&view->inspection, inspection_free);
}

static void release(void *state)
{
    g_rc_box_release_full(state, clear);
}

static bool has_output(void *state)
{
    const Inspect *view = state;
    return !view->task && view->inspection;
}

static const Comparison *comparison(const Inspect *view)
{
    return inspection_comparison(view->inspection, view->map.output);
}

enum { ROW, COLUMN, GOT, EXPECTED, ULPS, GRADE };
static const ListingColumn columns[] = {
    {.title = "row", .numeric = true},
    {.title = "col", .numeric = true},
    {.title = "got", .numeric = true},
    {.title = "expected", .numeric = true},
    {.title = "ulp", .numeric = true},
    {.title = "grade", .optional = 1},
    {0},
};

static void fill(void *owner, int row, int column, ListingCell *cell)
{
    const Element *element = &comparison(owner)->worst[row];
    const double values[] = {(double)element->row, (double)element->column, element->got,
                             element->expected, element->ulps};
    if (column == GRADE) {
        listing_put(cell, grade_style(element->grade), "%s", grade_name(element->grade));
        return;
    }
    listing_put_number(cell, values[column], "%.*g",
                       column <= COLUMN ? 15
                       : column == ULPS ? 3
                                        : 5,
                       values[column]);
}

static void go_to_worst(void *state)
{
    Inspect *view = state;
    int row = listing_row(&view->worst);
    view->map.row = row < 0 ? 0 : comparison(view)->worst[row].row;
    view->map.column = row < 0 ? 0 : comparison(view)->worst[row].column;
}

static void show_output(Inspect *view, int output)
{
    view->map.output = output;
    view->map.zoom = 0;
    listing_set_rows(&view->worst, comparison(view)->worst_count);
    listing_rewind(&view->worst);
    go_to_worst(view);
}

static bool run_inspection(Session *session, const Watcher *watcher, void *data, GError **error)
{
    Inspect *view = data;
    Watcher stages_only = {
        .cancel = watcher->cancel, .on_stage = watcher->on_stage, .data = watcher->data};
    view->inspection = inspect(session, &view->workload, &view->config, &stages_only, error);
    return view->inspection != NULL;
}

/* Opens on the first output that is wrong. */
static void take_inspection(void *data, const GError *error)
{
    Inspect *view = data;
    view->task = NULL;
    if (error) {
        view->problem = g_strdup(error->message);
        return;
    }
    heatmap_init(&view->map, view->inspection);
    int first = 0;
    for (int output = inspection_output_count(view->inspection) - 1; output >= 0; output--)
        if (inspection_comparison(view->inspection, output)->verdict.wrong)
            first = output;
    show_output(view, first);
}

typedef struct {
    Inspect *view;
    MapWindow window;
    uint8_t *grades;
} Grading;

static bool grade_window(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    Grading *grading = data;
    grading->grades = heatmap_grade(grading->view->inspection, &grading->window);
    return true;
}

static void take_grades(void *data, G_GNUC_UNUSED const GError *error)
{
    Grading *grading = data;
    grading->view->grading = false;
    heatmap_take(&grading->view->map, &grading->window, g_steal_pointer(&grading->grades));
}

static void free_grading(void *data)
{
    Grading *grading = data;
    release(grading->view);
    g_free(grading->grades);
    g_free(grading);
}

static void start_grading(Inspect *view)
{
    static const JobKind kind = {.work = grade_window, .finish = take_grades, .free = free_grading};
    Grading grading = {.view = g_rc_box_acquire(view), .window = view->map.wanted};
    view->grading = true;
    job_start(tui_disk_lane(view->tui), &kind, g_memdup2(&grading, sizeof grading));
}

static void draw_verdict(const Inspect *view, Area box)
{
    const Result *result = inspection_result(view->inspection);
    const Verdict *verdict = &result->verdict;
    Area inside = box_draw(box, STYLE_BORDER, view->title);
    Area line = area_cut_top(&inside, 1);
    g_autofree char *summary = verdict_text(verdict);
    draw_text(&line, score_style(result->status), "%s: %s", score_status(result->status).text,
              summary);
    const struct {
        const char *name;
        int64_t count;
    } counts[] = {{"wrong", verdict->wrong},
                  {"NaN", verdict->nans},
                  {"unwritten", verdict->unwritten},
                  {"bytes written out of bounds", verdict->out_of_bounds}};
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        draw_text(&inside, counts[i].count ? STYLE_BAD : STYLE_STRONG, "%s%s", i ? "   " : "",
                  label_count(counts[i].count).text);
        draw_text(&inside, counts[i].count ? STYLE_BAD : STYLE_MUTED, " %s", counts[i].name);
    }
}

/* On a log scale, or one element in a million would not show. Bins that do not fit join the last.
 */
static void draw_histogram(const Comparison *compared, Area box)
{
    Area inside = box_draw(box, STYLE_BORDER, "Error in ulps");
    box_note(box, STYLE_MUTED, "log scale");
    int shown = MIN(inside.height, ULP_BINS);
    for (int bin = 0; bin < shown; bin++) {
        bool is_last = bin == shown - 1;
        int64_t count = 0;
        for (int part = bin; part <= (is_last ? ULP_BINS - 1 : bin); part++)
            count += compared->ulp_bins[part];
        Area line = area_row(inside, bin);
        Label range = !bin      ? label_printf("0")
                      : is_last ? label_printf(">%d", (1 << bin) / 4)
                                : label_printf("≤%d", (1 << bin) / 2);
        Area name = area_cut_left(&line, 4);
        draw_right(&name, STYLE_MUTED, "%s ", range.text);
        Area number =
            area_cut_right(&line, canvas_measure(label_count(compared->verdict.elements).text) + 1);
        draw_right(&number, count ? STYLE_TEXT : STYLE_MUTED, "%s", label_count(count).text);
        chart_bar(line, bin < 2 ? STYLE_GRAPH_1 : STYLE_GRAPH_2,
                  log1p((double)count) / log1p((double)compared->verdict.elements));
    }
}

static void draw_absence(const Inspect *view, Area area)
{
    Area inside = box_draw(area, STYLE_BORDER, view->title);
    if (view->task) {
        draw_centred(inside, STYLE_TEXT, label_printf("%s…", task_stage(view->task).text).text);
        return;
    }
    draw_paragraph(&inside, STYLE_BAD, "✗ There is no output to inspect. Esc goes back.");
    draw_paragraph(&inside, STYLE_TEXT, "\n%s", view->problem);
}

static void draw(void *state, Area area)
{
    Inspect *view = state;
    if (!has_output(view)) {
        draw_absence(view, area);
        return;
    }
    draw_verdict(view, area_cut_top(&area, 4));
    Area lower = area_cut_bottom(&area, CLAMP(area.height / 3, 7, ULP_BINS + 2));
    const Buffer *buffer = inspection_buffer(view->inspection, view->map.output);
    g_autofree char *title = g_strdup_printf("%s · %" G_GINT64_FORMAT "×%" G_GINT64_FORMAT,
                                             buffer->name, buffer->rows, buffer->columns);
    heatmap_draw(&view->map, area, title);
    draw_histogram(comparison(view), area_cut_right(&lower, lower.width * 3 / 8));
    listing_draw(&view->worst, lower, "Worst elements");
    if (heatmap_is_behind(&view->map) && !view->grading)
        start_grading(view);
}

static bool can_zoom_in(void *state)
{
    const Inspect *view = state;
    return has_output(state) && !heatmap_shows_values(&view->map);
}

static bool can_zoom_out(void *state)
{
    const Inspect *view = state;
    return has_output(state) && view->map.zoom > 0;
}

static void zoom_in(void *state)
{
    Inspect *view = state;
    heatmap_zoom(&view->map, 1);
}

static void zoom_out(void *state)
{
    Inspect *view = state;
    heatmap_zoom(&view->map, -1);
}

static void toggle_values(void *state)
{
    enum { ALL_LEVELS = 64 };
    Inspect *view = state;
    heatmap_zoom(&view->map, heatmap_shows_values(&view->map) ? -ALL_LEVELS : ALL_LEVELS);
}

static bool has_errors(void *state)
{
    const Inspect *view = state;
    return listing_shown_count(&view->worst) > 0;
}

static void next_worst(void *state)
{
    Inspect *view = state;
    view->worst.cursor = (view->worst.cursor + 1) % listing_shown_count(&view->worst);
    go_to_worst(view);
}

static bool has_other_outputs(void *state)
{
    const Inspect *view = state;
    return has_output(state) && inspection_output_count(view->inspection) > 1;
}

static void next_output(void *state)
{
    Inspect *view = state;
    show_output(view, (view->map.output + 1) % inspection_output_count(view->inspection));
}

static const Action actions[] = {
    {"values", "Enter", "values/map", "Zoom right in to the values, or right out",
     .run = toggle_values, .applies = has_output},
    {"zoom-in", "+ =", "zoom in", "Zoom in on the cursor", .run = zoom_in, .applies = can_zoom_in},
    {"zoom-out", "-", "zoom out", "Zoom out", .run = zoom_out, .applies = can_zoom_out},
    {"next-worst", "n", "next worst", "Go to the next of the worst elements", .run = next_worst,
     .applies = has_errors},
    {"next-output", "o", "next output", "Show the kernel's next output", .run = next_output,
     .applies = has_other_outputs},
    {0},
};

static void close_view(void *state)
{
    Inspect *view = state;
    if (view->task)
        task_cancel(view->task);
    release(view);
}

static const View inspect_view = {
    .name = "Inspect",
    .about =
        "The kernel's output beside the CPU reference. Each cell of the map shows the worst "
        "element that it covers: "
        "exact, close (within half its tolerance), within tolerance, wrong, NaN or never written.",
    .actions = actions,
    .close = close_view,
    .draw = draw,
};

void inspect_view_open(Tui *tui, const Workload *workload, const Config *config)
{
    static const TaskKind inspecting = {.activity = "inspecting",
                                        .work = run_inspection,
                                        .finish = take_inspection,
                                        .free = release};
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    g_autofree char *name = config_text(config);
    Inspect *view = g_rc_box_new(Inspect);
    *view = (Inspect){.tui = tui,
                      .workload = *workload,
                      .config = *config,
                      .title = g_strjoin(" · ", workload->family->name, shape, name, NULL)};
    listing_init(&view->worst, columns, fill, view);
    view->worst.moved = go_to_worst;
    view->worst.empty = "Every element equals the reference.";
    view->task = task_start(tui_workbench(tui), &inspecting, g_rc_box_acquire(view));
    tui_push(tui, &inspect_view, view);
}
