#include "app/tui/views/kernels.h"

#include "app/tui/dialog.h"
#include "app/tui/errands.h"
#include "app/tui/own_files.h"
#include "app/tui/panels.h"
#include "app/tui/views/inspect.h"
#include "app/tui/views/kernels_state.h"
#include "app/tui/views/pairing.h"
#include "app/tui/views/roofline.h"
#include "app/tui/views/source.h"
#include "app/tui/views/tune.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/measure.h"

extern const View kernels_view;

typedef struct {
    Kernels *view;
    Task *task;
    Workload workload;
    MeasureMode mode;
    GArray *configs;
    int watched; /* the config that the live panel follows */
    Result *results;
} Run;

static bool measure_run(Session *session, const Watcher *watcher, void *data, GError **error)
{
    Run *run = data;
    int count = (int)run->configs->len;
    if (!measure(session, &run->workload, (const Config *)run->configs->data, count, run->mode,
                 watcher, run->results, error))
        return false;
    for (int i = 0; i < count; i++)
        watcher->on_result(i, &run->results[i], watcher->data);
    return true;
}

static void show_result(void *data, int index, const Result *result)
{
    const Run *run = data;
    if (run->view->task == run->task && index == run->watched) {
        run->view->last = *result;
        run->view->has_result = true;
    }
}

static void end_run(void *data, const GError *error)
{
    const Run *run = data;
    Kernels *view = run->view;
    if (view->task != run->task)
        return;
    view->task = NULL;
    if (error && !g_error_matches(error, KDECK_ERROR, KDECK_ERROR_CANCELLED))
        view->problem = g_strdup(error->message);
}

static void free_run(void *data)
{
    Run *run = data;
    g_array_unref(run->configs);
    g_free(run->results);
    g_free(run);
}

/* The selected config runs live if it is alone, and otherwise all are timed once. */
typedef enum { FIELD_ALONE, FIELD_VARIANTS, FIELD_PEERS_TOO } RunField;

static bool is_in_field(const ConfigRow *row, RunField field)
{
    return !row->refusal[0] &&
           field >= (row->config.variant->peer ? FIELD_PEERS_TOO : FIELD_VARIANTS);
}

/* Empties the live panel. False if the file's mistake is shown there instead. */
static bool begin_panel(Kernels *view, const OwnFile *file)
{
    workbench_rest(view->bench);
    view->task = NULL;
    view->has_result = view->follows_save = false;
    view->file = file;
    g_free(view->problem);
    view->problem = file ? g_strdup(file->problem) : NULL;
    return !view->problem;
}

static void start_run(Kernels *view, const Workload *workload, RunField field)
{
    static const TaskKind measuring = {.activity = "running",
                                       .endless = true,
                                       .work = measure_run,
                                       .on_result = show_result,
                                       .finish = end_run,
                                       .free = free_run};
    const ConfigRow *chosen = selection_config(&view->selection);
    if (!begin_panel(view, chosen ? own_file_of(view->bench, chosen->config.variant) : NULL))
        return;
    Run *run = g_new(Run, 1);
    *run = (Run){.view = view,
                 .workload = *workload,
                 .mode = field == FIELD_ALONE ? MEASURE_LIVE : MEASURE_ONCE,
                 .configs = g_array_new(FALSE, FALSE, sizeof(Config))};
    const Listing *listing = &view->selection.configs;
    for (int place = 0; place < listing_shown_count(listing); place++) {
        const ConfigRow *row =
            selection_config_at(&view->selection, listing_row_at(listing, place));
        if (place == listing->cursor)
            run->watched = (int)run->configs->len;
        if (place == listing->cursor || is_in_field(row, field))
            g_array_append_val(run->configs, row->config);
    }
    run->results = g_new0(Result, run->configs->len);
    run->task = view->task = task_start(view->bench, &measuring, run);
}

static Workload chosen_workload(const Kernels *view)
{
    Workload workload = {0};
    selection_workload(&view->selection, &workload);
    return workload;
}

static bool is_ready(void *state)
{
    const Kernels *view = state;
    return workbench_is_ready(view->bench);
}

static bool has_config(void *state)
{
    const Kernels *view = state;
    return is_ready(state) && selection_config(&view->selection);
}

/* False while the selected config is what runs live. */
static bool can_run(void *state)
{
    const Kernels *view = state;
    if (!has_config(state) || !view->task || task_is_stopping(view->task))
        return has_config(state);
    const Run *run = view->task->data;
    Workload workload = chosen_workload(view);
    return run->mode != MEASURE_LIVE || run->workload.family != workload.family ||
           !shape_equal(&run->workload.shape, &workload.shape) ||
           memcmp(run->configs->data, &selection_config(&view->selection)->config,
                  sizeof(Config)) != 0;
}

static void run_live(void *state)
{
    Workload workload = chosen_workload(state);
    if (has_config(state))
        start_run(state, &workload, FIELD_ALONE);
}

static void run_all(void *state)
{
    Workload workload = chosen_workload(state);
    start_run(state, &workload, FIELD_VARIANTS);
}

static void run_with_peers(void *state)
{
    Workload workload = chosen_workload(state);
    start_run(state, &workload, FIELD_PEERS_TOO);
}

void kernels_view_select(Tui *tui, const Family *family, const Shape *shape, const Config *config)
{
    Kernels *view = tui_show(tui, &kernels_view);
    selection_set_shape(&view->selection, family, shape);
    if (config)
        selection_set_config(&view->selection, config);
    tui_focus(tui, &view->selection.configs.pane);
}

void kernels_view_run(Tui *tui, const Workload *workload, const Config *config)
{
    Kernels *view = tui_show(tui, &kernels_view);
    if (workload->hot_cache != view->bench->hot_cache)
        workbench_use_cache(view->bench, workload->hot_cache);
    kernels_view_select(tui, workload->family, &workload->shape, config);
    start_run(view, workload, FIELD_ALONE);
}

void kernels_view_show(Tui *tui)
{
    tui_show(tui, &kernels_view);
}

static const OwnFile *selected_file(const Kernels *view)
{
    const ConfigRow *row = selection_config(&view->selection);
    return row ? own_file_of(view->bench, row->config.variant) : NULL;
}

static void select_file(Kernels *view, const OwnFile *file)
{
    const Family *family = view->selection.family;
    const Variant *variant = own_file_variant(file, &family);
    if (variant && selected_file(view) != file)
        selection_set_variant(&view->selection, family, variant);
}

/* Runs the file that was saved last. */
static void follow_save(Kernels *view)
{
    const OwnFile *file = view->bench->latest_file;
    view->code_revision = view->bench->code_revision;
    if (view->file != file)
        view->before.sample_count = 0;
    else if (view->has_result && view->last.sample_count)
        view->before = view->last;
    select_file(view, file);
    if (begin_panel(view, file) && file->kind != OWN_FAMILY)
        run_live(view);
    view->follows_save = file->saves > 0;
}

static bool is_running(void *state)
{
    const Kernels *view = state;
    return view->task != NULL;
}

static void stop(void *state)
{
    const Kernels *view = state;
    task_cancel(view->task);
}

static bool has_param(void *state)
{
    const Kernels *view = state;
    return has_config(state) && selection_param(&view->selection);
}

static bool is_on_param(void *state)
{
    const Kernels *view = state;
    return has_param(state) && pane_has_focus(&view->selection.params.pane);
}

static void choose_value(void *state, int index)
{
    Kernels *view = state;
    view->edited.value[view->edited_param] =
        view->edited.variant->params[view->edited_param].values[index];
    selection_set_config(&view->selection, &view->edited);
    run_live(view);
}

/* Returns the place of the parameter's value among those that it may take. */
static int begin_edit(Kernels *view)
{
    const Param *param = selection_param(&view->selection);
    view->edited = selection_config(&view->selection)->config;
    view->edited_param = listing_row(&view->selection.params);
    int place = 0;
    while (place < param->value_count - 1 &&
           param->values[place] != view->edited.value[view->edited_param])
        place++;
    return place;
}

static void pick_value(void *state)
{
    Kernels *view = state;
    const Param *param = selection_param(&view->selection);
    int place = begin_edit(view);
    Picker *picker = dialog_picker(view->tui, param->name, choose_value, view);
    for (int i = 0; i < param->value_count; i++)
        picker_add(picker, label_printf("%d", param->values[i]).text, "", i == place);
}

static void step_value(Kernels *view, int step)
{
    const Param *param = selection_param(&view->selection);
    int place = begin_edit(view) + step;
    if (place >= 0 && place < param->value_count)
        choose_value(view, place);
    else
        tui_say(view->tui, STYLE_TEXT, "%s goes no %s", param->name, step > 0 ? "higher" : "lower");
}

static void raise_value(void *state)
{
    step_value(state, 1);
}
static void lower_value(void *state)
{
    step_value(state, -1);
}

static bool accept_config(void *state, const char *text, GError **error)
{
    Kernels *view = state;
    Workload workload = chosen_workload(view);
    Config config;
    if (!workload.family)
        return fail(error, "select a shape first");
    if (!config_parse(workload.family, &workload.shape, &view->bench->device.target, text, &config,
                      error))
        return false;
    selection_set_config(&view->selection, &config);
    run_live(view);
    return true;
}

static void type_config(void *state)
{
    Kernels *view = state;
    dialog_prompt(
        view->tui,
        &(Prompt){
            .title = "Config",
            .hint =
                "A variant and its parameters. Those left out get the values that suit the shape.",
            .text = selection_config(&view->selection)->text,
            .accept = accept_config,
            .owner = view});
}

static bool accept_shape(void *state, const char *text, GError **error)
{
    Kernels *view = state;
    Shape shape;
    if (!shape_parse(view->selection.family, text, &shape, error))
        return false;
    selection_set_shape(&view->selection, view->selection.family, &shape);
    return true;
}

static void type_shape(void *state)
{
    Kernels *view = state;
    const Family *family = view->selection.family;
    g_autoptr(GString) hint = g_string_new("Sizes with x between them, or NAME=VALUE with commas.");
    for (const Field *field = family->fields; field->name; field++)
        g_string_append_printf(hint, "\n  %-6s %s", field->name, field->help ? field->help : "");
    dialog_prompt(
        view->tui,
        &(Prompt){.title = "New shape", .hint = hint->str, .accept = accept_shape, .owner = view});
}

static void tune_shape(void *state)
{
    const Kernels *view = state;
    Workload workload = chosen_workload(view);
    tune_view_start(view->tui, &workload, 1, selection_config(&view->selection)->config.variant);
}

static void tune_shapes(void *state)
{
    const Kernels *view = state;
    g_autoptr(GArray) workloads = selection_workloads(&view->selection);
    tune_view_start(view->tui, (const Workload *)workloads->data, (int)workloads->len,
                    selection_config(&view->selection)->config.variant);
}

static void inspect_config(void *state)
{
    const Kernels *view = state;
    Workload workload = chosen_workload(view);
    inspect_view_open(view->tui, &workload, &selection_config(&view->selection)->config);
}

static void show_source(void *state)
{
    const Kernels *view = state;
    Workload workload = chosen_workload(view);
    source_view_open(view->tui, &workload, &selection_config(&view->selection)->config);
}

/* The one with a mistake on show, else the selected variant's. */
static const OwnFile *file_to_edit(const Kernels *view)
{
    return view->file && view->problem ? view->file : selected_file(view);
}

static bool can_edit(void *state)
{
    return file_to_edit(state) != NULL;
}

static void edit(void *state)
{
    const Kernels *view = state;
    own_file_edit(file_to_edit(view), view->has_result ? view->last.message : view->problem);
}

static bool can_copy(void *state)
{
    const Kernels *view = state;
    return has_config(state) && !selected_file(view) &&
           !selection_config(&view->selection)->config.variant->peer;
}

static void copy_out(void *state)
{
    const Kernels *view = state;
    Workload workload = chosen_workload(view);
    errand_copy_out(view->bench, &workload, &selection_config(&view->selection)->config);
}

static void mark(void *state)
{
    Kernels *view = state;
    if (!pairing_toggle(&view->selection))
        tui_say(view->tui, STYLE_WARNING, "A duel takes up to %d configs.", MAX_SIDES);
    tui_focus(view->tui, &view->selection.configs.pane);
}

static bool has_marks(void *state)
{
    const Kernels *view = state;
    return view->selection.mark_count > 0;
}

static void unmark(void *state)
{
    Kernels *view = state;
    view->selection.mark_count = 0;
}

static void duel(void *state)
{
    const Kernels *view = state;
    pairing_duel(&view->selection);
}

static bool has_result(void *state)
{
    const Kernels *view = state;
    return view->has_result;
}

static void describe(void *state)
{
    const Kernels *view = state;
    panel_describe_run(dialog_pager(view->tui, "Run"), &view->last);
}

static void toggle_cache(void *state)
{
    Kernels *view = state;
    workbench_use_cache(view->bench, !view->bench->hot_cache);
    selection_update(&view->selection);
    if (view->task)
        run_live(view);
}

static void pick_model(void *state)
{
    const Kernels *view = state;
    errand_pick_model(view->bench);
}

static void show_roofline(void *state)
{
    const Kernels *view = state;
    Workload workload = chosen_workload(view);
    roofline_view_open(view->tui, view->selection.family, workload.family ? &workload.shape : NULL);
}

static void export_tables(void *state)
{
    const Kernels *view = state;
    errand_export(view->bench);
}

static const Action actions[] = {
    {"pick-value", "Enter", "pick value", "On a parameter: pick its value, and run",
     .run = pick_value, .applies = is_on_param},
    {"run", "Enter r", "run", "Verify the config, then time it live until stopped", .run = run_live,
     .applies = can_run},
    {"stop", "Esc", "stop", "Stop the run, and save it", .run = stop, .applies = is_running},
    {"edit", "E", "edit", "Open your file in $EDITOR, at its error if it has one", .run = edit,
     .applies = can_edit},
    {"run-all", "a", "time all",
     "Time every listed config but the peers, interleaved, for the speed-ups", .run = run_all,
     .applies = has_config},
    {"tune", "t", "tune", "Tune this shape; on a peer, tune that peer", .run = tune_shape,
     .applies = has_config},
    {"duel", "d", "duel",
     "Duel the marked configs, or this one with the one mark or with its natural rival",
     .run = duel, .applies = has_config},
    {"export", "e", "export", "Write the tuned tables as CSV", .run = export_tables},
    {"roofline", "R", "roofline", "Plot the family's measured shapes and variants under the roofs",
     .run = show_roofline},
    {"inspect", "i", "inspect", "Compare the output with the reference, element by element",
     .run = inspect_config, .applies = has_config},
    {"source", "s", "source", "Show the source and its disassembly", .run = show_source,
     .applies = has_config},
    {"copy", "y", "copy to edit", "Copy this variant to a file of your own, and run that",
     .run = copy_out, .applies = can_copy},
    {"mark", "Space", "mark", "Mark this config for a duel, or take its mark off", .run = mark,
     .applies = has_config},
    {"unmark", "u", "unmark", "Take all marks off", .run = unmark, .applies = has_marks},
    {"new-shape", "n", "new shape", "Type a shape", .run = type_shape, .applies = is_ready},
    {"model", "m", "model", "Take the shapes from another model or tensor-parallel degree",
     .run = pick_model},
    {"tune-all", "T", "tune all", "Tune every listed shape", .run = tune_shapes,
     .applies = has_config},
    {"run-peers", "A", NULL, "Time every listed config, the peers too", .run = run_with_peers,
     .applies = has_config},
    {"raise", "+ =", NULL, "Raise the selected parameter, and run", .run = raise_value,
     .applies = has_param},
    {"lower", "-", NULL, "Lower the selected parameter, and run", .run = lower_value,
     .applies = has_param},
    {"config", "c", "config", "Type a config, and run it", .run = type_config,
     .applies = has_config},
    {"details", "v", "details", "Show all about the last run, compiler errors included",
     .run = describe, .applies = has_result},
    {"cache", "H", "hot/cold", "Switch between a cold and a hot cache", .run = toggle_cache},
    {0},
};

static void draw(void *state, Area area)
{
    Kernels *view = state;
    selection_update(&view->selection);
    if (view->code_revision != view->bench->code_revision)
        follow_save(view);
    kernels_draw(view, area);
}

static void *open_view(Tui *tui)
{
    Kernels *view = g_new0(Kernels, 1);
    view->tui = tui;
    view->bench = tui_workbench(tui);
    selection_init(&view->selection, view->bench);
    if (view->bench->own_files->len)
        select_file(view, view->bench->own_files->pdata[0]);
    return view;
}

static void close_view(void *state)
{
    Kernels *view = state;
    selection_clear(&view->selection);
    g_free(view->problem);
    g_free(view);
}

const View kernels_view = {
    .name = "Kernels",
    .key = '1',
    .about = "Choose a family, a shape and a variant, then run it. Every run is first checked "
             "against a CPU reference. The floor is the least time that the device's memory or "
             "matrix units allow. A peer is another project's kernel, to measure against.\n"
             "★ won its tuning; + was edited here; ~ is a simulated time; ! was timed on a shared "
             "GPU; ≈ compares times that were not taken together.",
    .actions = actions,
    .open = open_view,
    .close = close_view,
    .draw = draw,
};
