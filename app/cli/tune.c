#include "tuner/tune.h"

#include "app/cli/engine.h"
#include "app/cli/output.h"
#include "app/cli/tune_shapes.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/tables/each.h"

#define ROW_FORMAT "%-*s  %11s  %8s  %10s  %7s  %s"

static ShapeOptions shape_options = {.ep = 1};
static char *variant_name;
static gboolean afresh;
static int candidates;

typedef struct {
    const GArray *workloads;
    guint current;
    char *label;
    int label_width;
    json_t *rejected;     /* the current shape's configs that are not ok */
    GHashTable *reported; /* failures that standard error has shown */
    bool saw_wrong;
    int not_run; /* shapes on which no config could run */
} Progress;

static char *label_of(const Workload *workload)
{
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    return g_strjoin(" ", workload->family->name, shape, NULL);
}

static void show_stage(G_GNUC_UNUSED const char *stage, double fraction, void *data)
{
    const Progress *progress = data;
    if (!isnan(fraction))
        output_progress((progress->current + fraction) / progress->workloads->len, progress->label);
}

/* A kernel that fails tends to fail alike for many configs, so each way is shown once. */
static void note_result(G_GNUC_UNUSED int index, const Result *result, void *data)
{
    Progress *progress = data;
    if (result->status == STATUS_OK)
        return;
    const char *status = status_name(result->status);
    json_array_append_new(progress->rejected,
                          json_pack("{so ss so}", "config", json_text(result->config), "status",
                                    status, "message", json_text(result->message)));
    progress->saw_wrong |= result->status == STATUS_WRONG;
    if (result->status != STATUS_UNSUPPORTED &&
        g_hash_table_add(
            progress->reported,
            g_strdup_printf("%.*s %s", (int)strcspn(result->config, ":"), result->config, status)))
        output_message("%s: %s rejected, %s: %s", progress->label, result->config, status,
                       result->message);
}

static json_t *tuning_to_json(const Progress *progress, const Workload *workload,
                              const Tuning *tuning)
{
    return json_pack("{ss so so so si si sO so}", "family", workload->family->name, "shape",
                     shape_to_json(workload->family, &workload->shape), "winner",
                     tuning->has_winner ? result_summary_json(&tuning->winner) : json_null(),
                     "default_us", json_measure(tuning->default_us), "configs", tuning->configs,
                     "reused", tuning->reused, "rejected", progress->rejected, "seconds",
                     json_measure(tuning->seconds));
}

static void print_row(const Progress *progress, const Tuning *tuning)
{
    const Result *winner = &tuning->winner;
    g_autofree char *counts =
        g_strdup_printf("%d/%d", tuning->by_status[STATUS_OK], tuning->configs);
    if (!tuning->has_winner) {
        g_autofree char *reason = g_strdup_printf(
            "none: %s", json_get_text(json_array_get(progress->rejected, 0), "message"));
        reason[strcspn(reason, "\n")] = '\0';
        output_line(ROW_FORMAT, progress->label_width, progress->label, "-", "-", "-", counts,
                    reason);
        return;
    }
    output_line(
        ROW_FORMAT, progress->label_width, progress->label, reading("%.3f", winner->time_us.median),
        reading("%.1f%%", winner->device.target.simulated ? NAN : 100 * result_floor_share(winner)),
        reading("%.2fx", tuning->default_us / winner->time_us.median), counts, winner->config);
    fflush(stdout);
}

static bool choose_variant(const Family *family, TuneOptions *options, GError **error)
{
    *options = (TuneOptions){.afresh = afresh, .candidates = MAX(candidates, 0)};
    return !variant_name || (options->variant = catalog_variant(family, variant_name, error));
}

static ExitStatus tune_all(const Engine *engine, Progress *progress, json_t *results,
                           GError **error)
{
    Watcher watcher = {.on_stage = show_stage, .on_result = note_result, .data = progress};
    g_autofree Tuning *tuning = g_new(Tuning, 1);
    guint without_winner = 0;
    for (; progress->current < progress->workloads->len; progress->current++) {
        Workload workload = g_array_index(progress->workloads, Workload, progress->current);
        g_autofree char *label = progress->label = label_of(&workload);
        g_autoptr(json_t) rejected = progress->rejected = json_array();
        TuneOptions options;
        if (!workload_apply_options(&workload, error) ||
            !choose_variant(workload.family, &options, error))
            return EXIT_TROUBLE;
        if (!tune(engine->session, &workload, &options, &watcher, tuning, error)) {
            g_prefix_error(error, "%s: ", label);
            if (!g_error_matches(*error, KDECK_ERROR, KDECK_ERROR_TOO_LARGE))
                return EXIT_TROUBLE;
            output_message("%s", (*error)->message);
            g_clear_error(error);
            progress->not_run++;
            continue;
        }
        if (results)
            json_array_append_new(results, tuning_to_json(progress, &workload, tuning));
        else
            print_row(progress, tuning);
        if (tuning->has_winner)
            warn_about(&tuning->winner);
        if (*tuning->still_best)
            output_message("%s: %s is faster, and stays the winner; --afresh would replace it",
                           label, tuning->still_best);
        without_winner += !tuning->has_winner;
        progress->not_run += tuning->configs == tuning->by_status[STATUS_UNSUPPORTED] +
                                                    tuning->by_status[STATUS_COMPILE_ERROR];
    }
    output_progress_end();
    return without_winner || progress->saw_wrong ? EXIT_FINDING : EXIT_FINE;
}

static void print_heading(const Device *device, Progress *progress)
{
    for (guint i = 0; i < progress->workloads->len; i++) {
        g_autofree char *label = label_of(&g_array_index(progress->workloads, Workload, i));
        progress->label_width = MAX(progress->label_width, (int)strlen(label));
    }
    g_autofree char *title = device_title(device);
    output_line("Tuning on %s", title);
    output_line(ROW_FORMAT, progress->label_width, "shape",
                device->target.simulated ? "sim. us" : "us", "of floor", "vs default", "right",
                "winner");
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    g_auto(Engine) engine = {0};
    if (!engine_open(&engine, invocation, error))
        return EXIT_TROUBLE;
    const Device *device = session_device(engine.session);
    g_autoptr(GArray) workloads = tune_shapes(invocation, &shape_options, &device->target, error);
    if (!workloads)
        return EXIT_TROUBLE;

    g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(json_t) results = invocation->json ? json_array() : NULL;
    Progress progress = {.workloads = workloads, .reported = reported};
    if (!results)
        print_heading(device, &progress);
    ExitStatus status = tune_all(&engine, &progress, results, error);
    if (results && status != EXIT_TROUBLE)
        output_json(json_pack("{so sO}", "device", device_to_json(device), "results", results));
    if (progress.not_run && status != EXIT_TROUBLE)
        return trouble(error, "no config could be compiled and run here for %d shape%s",
                       PLURAL(progress.not_run));
    return status;
}

const Command tune_command = {
    .name = "tune",
    .arguments = "[FAMILY] SHAPE... | --shapes FILE | --model NAME --tp N",
    .summary = "Find the fastest right config for each shape",
    .details = "Every result is saved as it comes, so the same command resumes a tuning that was "
               "cut off.\n\n"
               "  kdeck tune silu_and_mul 16x6144 1024x6144\n"
               "  kdeck tune --model glm5 --tp 8 --tokens 1,64,4096\n"
               "  kdeck tune --shapes a8w8_blockscale_untuned_gemm.csv\n"
               "  kdeck export -o tuned\n",
    .options =
        (const GOptionEntry[]){
            {"shapes", 0, 0, G_OPTION_ARG_FILENAME, &shape_options.file,
             "A CSV with a column for each size, such as aiter's GEMM lists", "FILE"},
            {"model", 0, 0, G_OPTION_ARG_FILENAME, &shape_options.model,
             "A preset, or a Hugging Face config.json", "NAME"},
            {"tp", 0, 0, G_OPTION_ARG_INT, &shape_options.tp, "The model's tensor-parallel degree",
             "N"},
            {"ep", 0, 0, G_OPTION_ARG_INT, &shape_options.ep,
             "Its expert-parallel degree (default: 1)", "N"},
            {"quant", 0, 0, G_OPTION_ARG_STRING, &shape_options.quant,
             "bf16, fp8, block or int8 (default: the model's own)", "KIND"},
            {"tokens", 0, 0, G_OPTION_ARG_STRING, &shape_options.tokens,
             "Its token counts (default: 1 to 16384)", "N,N,..."},
            {"variant", 0, 0, G_OPTION_ARG_STRING, &variant_name, "Try only this variant", "NAME"},
            {"candidates", 0, 0, G_OPTION_ARG_INT, &candidates,
             "How many of a large space to try, the most promising first (default: 32)", "N"},
            {"afresh", 0, 0, G_OPTION_ARG_NONE, &afresh, "Time again what an earlier tuning saved",
             NULL},
            WORKLOAD_OPTIONS,
            G_OPTION_ENTRY_NULL},
    .prints_json = true,
    .uses_device = true,
    .run = run,
};
