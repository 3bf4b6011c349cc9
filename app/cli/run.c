#include "app/cli/engine.h"
#include "app/cli/output.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/history.h"
#include "tuner/measure.h"

static char **config_texts;

/* Those named, else the default of each of the user's own files, else the best that is known. */
static GArray *choose_configs(const Engine *engine, const Workload *workload, GError **error)
{
    const Device *device = session_device(engine->session);
    const Family *family = workload->family;
    g_autoptr(GArray) configs = g_array_new(FALSE, FALSE, sizeof(Config));
    Config config;
    for (char **text = config_texts; text && *text; text++) {
        if (!config_parse(family, &workload->shape, &device->target, *text, &config, error))
            return NULL;
        g_array_append_val(configs, config);
    }
    for (const Variant *const *variant = catalog_variants(family); !config_texts && *variant;
         variant++)
        if ((*variant)->users_own) {
            config = config_default(family, *variant, &workload->shape, &device->target);
            g_array_append_val(configs, config);
        }
    if (configs->len == 0) {
        if (!history_best_config(engine->db, device, workload, &config, error))
            return NULL;
        g_array_append_val(configs, config);
    }
    return g_steal_pointer(&configs);
}

static void print_timing(const Result *result, const Result *baseline)
{
    const Estimate *time = &result->time_us;
    if (result->device.target.simulated) {
        output_line("  time     %.1f us, simulated: it says nothing of a GPU", time->median);
        return;
    }
    output_line("  time     %.3f us (95%%: %.3f to %.3f), %s cache", time->median, time->low,
                time->high, result->hot_cache ? "hot" : "cold");
    output_line("  rate     %.0f GB/s, %.2f TFLOPS", result_gbps(result), result_tflops(result));
    output_line("  floor    %.3f us, %s-bound; this is at %.1f%% of it", result->floor_us,
                result->compute_bound ? "compute" : "memory", 100 * result_floor_share(result));
    if (baseline != result && baseline->status == STATUS_OK) {
        Estimate speedup = result_speedup(baseline, result);
        output_line("  speed-up %.3fx (95%%: %.3f to %.3f) over %s%s", speedup.median, speedup.low,
                    speedup.high, baseline->config,
                    stats_differs(speedup) ? "" : ": no difference");
    }
    for (const KernelUse *use = result->kernels; use < result->kernels + result->kernel_count;
         use++)
        output_line("  kernel   %s: %s registers, %s shared, %s spilled", use->name,
                    reading("%.0f", use->registers), reading("%.0f B", use->shared_bytes),
                    reading("%.0f B", use->spill_bytes));
    Telemetry telemetry = result_telemetry(result);
    g_autofree char *line = telemetry_line(&telemetry);
    output_line("  device   %s", line);
}

static void print_text(const Result *results, int count)
{
    g_autofree char *title = device_title(&results->device);
    output_line("%s %s on %s", results->family, results->shape, title);
    for (const Result *result = results; result < results + count; result++) {
        g_autofree char *verdict = verdict_text(&result->verdict);
        output_line("%s\n  %-8s %s", result->config, status_name(result->status),
                    result->status == STATUS_OK ? verdict : result->message);
        if (result->status == STATUS_OK)
            print_timing(result, results);
    }
}

static void print_json(const Result *results, int count)
{
    g_autoptr(json_t) list = json_array();
    for (const Result *result = results; result < results + count; result++)
        json_array_append_new(list, result_summary_json(result));
    output_json(json_incref(count == 1 ? json_array_get(list, 0) : list));
}

/* A kernel that ran and failed is a finding; one that could not be run is trouble. */
static ExitStatus judge(const Result *results, int count, GError **error)
{
    ExitStatus status = EXIT_FINE;
    for (const Result *result = results; result < results + count; result++) {
        if (result->status == STATUS_UNSUPPORTED || result->status == STATUS_COMPILE_ERROR)
            return trouble(error, "%s %s: %.*s", result->config,
                           result->status == STATUS_UNSUPPORTED ? "cannot run here"
                                                                : "does not compile",
                           (int)strcspn(result->message, "\n"), result->message);
        if (result->status != STATUS_OK)
            status = EXIT_FINDING;
    }
    return status;
}

static void show_stage(const char *stage, G_GNUC_UNUSED double fraction, G_GNUC_UNUSED void *data)
{
    output_progress(NAN, stage);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    Workload workload = {
        .family = invocation->arg_count ? catalog_family(invocation->args[0], error) : NULL};
    if (invocation->arg_count && !workload.family)
        return EXIT_TROUBLE;
    if (invocation->arg_count < 2)
        return trouble(error,
                       "run needs a family and a shape, as in: kdeck run silu_and_mul 16x6144");
    g_autofree char *shape = g_strjoinv(",", invocation->args + 1);
    g_auto(Engine) engine = {0};
    if (!shape_parse(workload.family, shape, &workload.shape, error) ||
        !workload_apply_options(&workload, error) || !engine_open(&engine, invocation, error))
        return EXIT_TROUBLE;
    g_autoptr(GArray) configs = choose_configs(&engine, &workload, error);
    if (!configs)
        return EXIT_TROUBLE;

    int count = (int)configs->len;
    g_autofree Result *results = g_new(Result, count);
    if (!measure(engine.session, &workload, (Config *)configs->data, count, MEASURE_ONCE,
                 &(Watcher){.on_stage = show_stage}, results, error))
        return EXIT_TROUBLE;
    (invocation->json ? print_json : print_text)(results, count);
    warn_about(results);
    return judge(results, count, error);
}

const Command run_command = {
    .name = "run",
    .arguments = "FAMILY SHAPE",
    .summary = "Verify a kernel against the CPU reference, and time it",
    .details =
        "Without --variant it runs the shape's tuned winner, or else the default config.\n"
        "Several configs are timed interleaved, and compared with the first.\n\n"
        "  kdeck run silu_and_mul 1024x6144\n"
        "  kdeck run gelu_and_mul T=16,d=781,dtype=f16 --variant scalar --variant vec:block=256\n",
    .options = (const GOptionEntry[]){{"variant", 0, 0, G_OPTION_ARG_STRING_ARRAY, &config_texts,
                                       "A variant, with any parameters: vec:block=256", "CONFIG"},
                                      WORKLOAD_OPTIONS,
                                      G_OPTION_ENTRY_NULL},
    .prints_json = true,
    .uses_device = true,
    .run = run,
};
