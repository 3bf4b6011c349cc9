#include "app/tui/views/shape_errands.h"

#include "app/tui/dialog.h"
#include "app/tui/views/kernels.h"
#include "app/tui/views/tune.h"
#include "base/paths.h"
#include "kernels/catalog.h"
#include "store/tables/row.h"
#include "tuner/shape_list.h"

/* It passes from the reading job to the picker of families and back, so it is counted. */
typedef struct {
    Workbench *bench;
    char *path;
    const Family *family; /* as the user named it, or NULL */
    ShapeList *list;
    GPtrArray *fitting; /* the families that it could be for, if it does not tell */
} ListReading;

static void clear_reading(void *data)
{
    ListReading *reading = data;
    g_free(reading->path);
    shape_list_free(reading->list);
    g_clear_pointer(&reading->fitting, g_ptr_array_unref);
}

static void release_reading(void *reading)
{
    g_rc_box_release_full(reading, clear_reading);
}

static bool read_list(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    ListReading *reading = data;
    reading->list = shape_list_read(reading->path, reading->family, error);
    if (!reading->list && !reading->family)
        reading->fitting = shape_list_choices(reading->path);
    return reading->list != NULL;
}

static void start_tuning(Workbench *bench, const ShapeList *list)
{
    GArray *workloads = list->workloads;
    for (guint i = 0; i < workloads->len; i++) {
        Workload *workload = &g_array_index(workloads, Workload, i);
        *workload = workbench_workload(bench, workload->family, &workload->shape);
    }
    tune_view_start(bench->tui, (const Workload *)workloads->data, (int)workloads->len, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Tuning %d shape%s.", PLURAL(workloads->len));
    EACH (const char, note, list->notes)
        g_string_append_printf(text, "\n%c%s.", g_ascii_toupper(*note), note + 1);
    tui_say(bench->tui, list->notes->len ? STYLE_WARNING : STYLE_GOOD, "%s", text->str);
}

static void choose_family(void *owner, int index);

static void take_list(void *data, const GError *error)
{
    ListReading *reading = data;
    Tui *tui = reading->bench->tui;
    if (!reading->family && reading->fitting && reading->fitting->len > 1) {
        Picker *picker = dialog_picker(tui, "The list does not tell its family", choose_family,
                                       g_rc_box_acquire(reading));
        picker_own(picker, release_reading);
        EACH (const Family, family, reading->fitting)
            picker_add(picker, family->name, family->summary, false);
    } else if (tui_check(tui, error) && workbench_is_ready(reading->bench)) {
        start_tuning(reading->bench, reading->list);
    } else if (!error) {
        tui_say(tui, STYLE_WARNING, "No device is ready, so nothing is tuned. D chooses one.");
    }
}

static const JobKind list_reading = {
    .work = read_list, .finish = take_list, .free = release_reading};

static void choose_family(void *owner, int index)
{
    ListReading *reading = owner;
    reading->family = reading->fitting->pdata[index];
    job_start(tui_disk_lane(reading->bench->tui), &list_reading, g_rc_box_acquire(reading));
}

static bool accept_path(void *bench, const char *text, GError **error)
{
    if (!*text)
        return fail(error, "type the path of a CSV file");
    ListReading reading = {.bench = bench, .path = paths_expand(text)};
    job_start(tui_disk_lane(reading.bench->tui), &list_reading,
              g_rc_box_dup(sizeof reading, &reading));
    return true;
}

void errand_tune_list(Workbench *bench)
{
    dialog_prompt(bench->tui, &(Prompt){.title = "Tune a list of shapes",
                                        .hint = "A CSV with a column for each size, such as one of "
                                                "aiter's untuned or tuned GEMM files.",
                                        .accept = accept_path,
                                        .owner = bench});
}

void errand_open_row(Workbench *bench, const TunedRow *row)
{
    Workload workload = {0};
    g_autoptr(GError) error = NULL;
    if (!shape_of_tuned_row(row, &workload, &error)) {
        tui_say(bench->tui, STYLE_WARNING, "This row cannot be run: %s.", error->message);
        return;
    }
    Config config;
    bool is_own = tuned_row_is_kdecks(row) && bench->has_device &&
                  config_parse(workload.family, &workload.shape, &bench->device.target,
                               tuned_row_cell(row, "kernelName"), &config, NULL);
    g_autofree char *key = tuned_row_key(row);
    kernels_view_select(bench->tui, workload.family, &workload.shape, is_own ? &config : NULL);
    if (is_own)
        tui_say(bench->tui, STYLE_TEXT, "%s: Enter runs this config of kdeck's here.", key);
    else
        tui_say(bench->tui, STYLE_WARNING,
                "%s\nEnter runs kdeck's kernel on this shape and device, not the row's kernel.",
                key);
}
