#include "app/tui/errands.h"

#include "app/tui/dialog.h"
#include "app/tui/own_files.h"
#include "app/tui/panels.h"
#include "app/tui/views/kernels.h"
#include "base/paths.h"
#include "kernels/user/copy.h"
#include "kernels/user/own_kernel.h"
#include "tuner/export.h"
#include "tuner/history.h"

enum { MAX_DEGREE = 256 };

/* It passes from the loading job to the picker of degrees, so it is counted. */
typedef struct {
    Workbench *bench;
    char *source;
    Model model;
    Rank ranks[MAX_DEGREE];
} ModelChoice;

static void clear_choice(void *data)
{
    ModelChoice *choice = data;
    g_free(choice->source);
}

static void release_choice(void *choice)
{
    g_rc_box_release_full(choice, clear_choice);
}

static void choose_degree(void *owner, int index)
{
    const ModelChoice *choice = owner;
    workbench_use_rank(choice->bench, &choice->ranks[index], choice->source);
}

static bool load_model(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    ModelChoice *choice = data;
    return model_load(choice->source, &choice->model, error) &&
           model_rank(&choice->model, 1, 1, &choice->ranks[0], error);
}

static void offer_degrees(void *data, const GError *error)
{
    ModelChoice *choice = data;
    Workbench *bench = choice->bench;
    if (!tui_check(bench->tui, error))
        return;
    g_autofree char *title = g_strdup_printf("Split %s over", choice->model.name);
    Picker *picker = dialog_picker(bench->tui, title, choose_degree, g_rc_box_acquire(choice));
    picker_own(picker, release_choice);
    Rank *rank = choice->ranks;
    for (int tp = 1; tp <= MAX_DEGREE; tp++)
        if (model_rank(&choice->model, tp, 1, rank, NULL)) {
            picker_add(picker, label_printf("tp%d", tp).text,
                       label_printf("%d GPU%s", tp, tp > 1 ? "s" : "").text, tp == bench->rank.tp);
            rank++;
        }
}

static void open_model(Workbench *bench, const char *source)
{
    static const JobKind loading = {
        .work = load_model, .finish = offer_degrees, .free = release_choice};
    ModelChoice *choice = g_rc_box_new0(ModelChoice);
    choice->bench = bench;
    choice->source = g_strdup(source);
    job_start(tui_disk_lane(bench->tui), &loading, choice);
}

static bool accept_config_path(void *bench, const char *text, GError **error)
{
    if (!*text)
        return fail(error, "type the path of a config.json");
    g_autofree char *path = paths_expand(text);
    open_model(bench, path);
    return true;
}

static void choose_model(void *owner, int index)
{
    Workbench *bench = owner;
    if (bench->presets[index])
        open_model(bench, bench->presets[index]);
    else
        dialog_prompt(bench->tui,
                      &(Prompt){.title = "Model",
                                .hint = "A Hugging Face config.json, or the folder that holds it",
                                .accept = accept_config_path,
                                .owner = bench});
}

void errand_pick_model(Workbench *bench)
{
    Picker *picker = dialog_picker(bench->tui, "Model", choose_model, bench);
    for (char **preset = bench->presets; *preset; preset++)
        picker_add(picker, *preset, "", g_str_equal(*preset, bench->rank.model.name));
    picker_add(picker, "config.json…", "any other model", false);
}

typedef struct {
    Workbench *bench;
    char *folder;
    Export *export;
} Exporting;

static bool write_export(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Exporting *exporting = data;
    exporting->export = export_results(exporting->bench->disk_db, error);
    return exporting->export && export_write(exporting->export, exporting->folder, error);
}

static void report_export(void *data, const GError *error)
{
    const Exporting *exporting = data;
    if (!tui_check(exporting->bench->tui, error))
        return;
    const Export *export = exporting->export;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Wrote %d row%s to %s:", export->rows, export->rows == 1 ? "" : "s",
                    exporting->folder);
    for (guint i = 0; i < export->tables->len; i++)
        g_string_append_printf(text, " %s", ((const ExportTable *)export->tables->pdata[i])->name);
    if (export->shared_count)
        g_string_append_printf(text, "\nLeft out %d timed on a shared GPU; tune them again.",
                               export->shared_count);
    tui_say(exporting->bench->tui, export->shared_count ? STYLE_WARNING : STYLE_GOOD, "%s",
            text->str);
}

static void free_exporting(void *data)
{
    Exporting *exporting = data;
    g_clear_pointer(&exporting->export, export_free);
    g_free(exporting->folder);
    g_free(exporting);
}

static bool accept_folder(void *owner, const char *text, GError **error)
{
    static const JobKind writing = {
        .work = write_export, .finish = report_export, .free = free_exporting};
    if (!*text)
        return fail(error, "type the folder to write to");
    Exporting exporting = {.bench = owner, .folder = paths_expand(text)};
    job_start(tui_disk_lane(exporting.bench->tui), &writing,
              g_memdup2(&exporting, sizeof exporting));
    return true;
}

void errand_export(Workbench *bench)
{
    dialog_prompt(bench->tui,
                  &(Prompt){.title = "Export",
                            .hint = "The folder for the tuned tables, outside any aiter "
                                    "tree. Tables of the same name are replaced.",
                            .text = "tuned",
                            .accept = accept_folder,
                            .owner = bench});
}

typedef struct {
    Workbench *bench;
    int64_t id;
    Result result;
} Lookup;

static bool load_run(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Lookup *lookup = data;
    return history_load(lookup->bench->disk_db, lookup->id, &lookup->result, error);
}

static void show_run(void *data, const GError *error)
{
    const Lookup *lookup = data;
    if (tui_check(lookup->bench->tui, error))
        panel_describe_run(dialog_pager(lookup->bench->tui, "Run"), &lookup->result);
}

void errand_describe_run(Workbench *bench, int64_t id)
{
    static const JobKind loading = {.work = load_run, .finish = show_run, .free = g_free};
    Lookup lookup = {.bench = bench, .id = id};
    job_start(tui_disk_lane(bench->tui), &loading, g_memdup2(&lookup, sizeof lookup));
}

/* It passes from the prompt to the writing job, so it is counted. */
typedef struct {
    Workbench *bench;
    Workload workload;
    Target target;
    Config config;
    char *path;
} Copying;

static void clear_copying(void *data)
{
    Copying *copying = data;
    g_free(copying->path);
}

static void release_copying(void *copying)
{
    g_rc_box_release_full(copying, clear_copying);
}

static bool write_copy(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    const Copying *copying = data;
    Request request = {copying->workload.family, &copying->workload.shape, &copying->target, NULL};
    return copy_write(&request, &copying->config, copying->path, error) &&
           own_kernel_load(copying->path, NULL, error);
}

static void adopt_copy(void *data, const GError *error)
{
    const Copying *copying = data;
    Workbench *bench = copying->bench;
    if (!tui_check(bench->tui, error))
        return;
    workbench_use_code(bench, own_file_watch(bench, OWN_KERNEL, copying->path));
    kernels_view_show(bench->tui);
    tui_say(bench->tui, STYLE_GOOD, "Wrote %s. E edits it, and every save runs it again.",
            copying->path);
}

static bool accept_copy_path(void *owner, const char *text, GError **error)
{
    static const JobKind writing = {
        .work = write_copy, .finish = adopt_copy, .free = release_copying};
    Copying *copying = owner;
    if (!*text)
        return fail(error, "type the name of a new file");
    copying->path = paths_expand(text);
    job_start(tui_disk_lane(copying->bench->tui), &writing, g_rc_box_acquire(copying));
    return true;
}

void errand_copy_out(Workbench *bench, const Workload *workload, const Config *config)
{
    Copying copying = {
        .bench = bench, .workload = *workload, .target = bench->device.target, .config = *config};
    g_autofree char *name = g_strconcat("my_", config->variant->name, ".hip", NULL);
    dialog_prompt(bench->tui,
                  &(Prompt){.title = "Copy to edit",
                            .hint =
                                "A new file, which becomes a variant of its name. Load it another "
                                "day with kdeck --kernel FILE.",
                            .text = name,
                            .accept = accept_copy_path,
                            .owner = g_rc_box_dup(sizeof copying, &copying),
                            .release = release_copying});
}
