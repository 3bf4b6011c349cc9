#include "tuner/emit/emit.h"
#include "app/cli/engine.h"
#include "app/cli/output.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "store/tables/each.h"

static char *folder, *gfx;

static json_t *texts_to_json(char *const *texts, guint count)
{
    json_t *list = json_array();
    for (guint i = 0; i < count; i++)
        json_array_append_new(list, json_text(texts[i]));
    return list;
}

static void print_json(const Emission *emission, GStrv files, GStrv builds)
{
    json_t *shapes = json_array();
    EACH (const EmitWinner, winner, emission->winners)
        json_array_append_new(shapes,
                              json_pack("{so ss so}", "shape",
                                        shape_to_json(emission->family, &winner->shape), "config",
                                        winner->config, "time_us", json_measure(winner->time_us)));
    json_t *buffers = json_array();
    for (guint i = 0; i < emission->buffers->len; i++)
        json_array_append_new(buffers,
                              json_string(g_array_index(emission->buffers, Buffer, i).name));
    output_json(
        json_pack("{ss ss so so so so so sI so}", "family", emission->family->name, "function",
                  emission->name, "target", target_to_json(&emission->target), "files",
                  texts_to_json(files, g_strv_length(files)), "build",
                  texts_to_json(builds, g_strv_length(builds)), "buffers", buffers, "shapes",
                  shapes, "workspace_bytes", (json_int_t)emission->workspace_bytes, "left_out",
                  texts_to_json((char **)emission->left_out->pdata, emission->left_out->len)));
}

static void print_text(const Emission *emission, GStrv files, GStrv builds)
{
    output_line("%s: %d shape%s, tuned on %s (%s)", emission->name, PLURAL(emission->winners->len),
                emission->device_name,
                emission->target.simulated ? "simulated" : emission->target.arch);
    for (char **file = files; *file; file++)
        output_line("  %s", *file);
    output_line("Build it there with:");
    for (char **command = builds; *command; command++)
        output_line("  %s", *command);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (invocation->arg_count != 1 || !folder)
        return trouble(error,
                       "emit needs a family and a folder, as in: kdeck emit silu_and_mul -o out");
    if (gfx && invocation->device)
        return trouble(error, "give either --gfx or --device");
    const Family *family = catalog_family(invocation->args[0], error);
    g_auto(Engine) engine = {0};
    if (!family ||
        !(invocation->device ? engine_open(&engine, invocation, error)
                             : (engine.db = database_open(invocation->db_path, error)) != NULL))
        return EXIT_TROUBLE;
    const Target *target = engine.session ? &session_device(engine.session)->target : NULL;
    g_autofree char *gpu =
        target ? g_strdup_printf("%s/%d", target->arch, target->cu_count) : g_strdup(gfx);
    g_autoptr(Emission) emission = emission_new(engine.db, family, gpu, error);
    g_auto(GStrv) files = emission ? emission_write(emission, folder, error) : NULL;
    if (!files)
        return EXIT_TROUBLE;
    g_auto(GStrv) builds = emission_build_commands(emission);
    (invocation->json ? print_json : print_text)(emission, files, builds);
    EACH (const char, reason, emission->left_out)
        output_message("left out %s", reason);
    return emission->left_out->len ? EXIT_FINDING : EXIT_FINE;
}

const Command emit_command = {
    .name = "emit",
    .arguments = "FAMILY -o DIR",
    .summary = "Write a family's tuned winners as standalone source with a C header",
    .details =
        "The source builds with hipcc or nvcc. Its function picks the kernel by shape, and\n"
        "returns KDECK_UNTUNED for a shape that was not tuned. No GPU is needed.\n\n"
        "  kdeck emit silu_and_mul -o out\n"
        "  kdeck emit silu_and_mul --kernel mine.hip --gfx gfx942 -o out\n\n"
        "If a winner has changed since it was tuned, it is left out and the exit status is 1.\n",
    .options =
        (const GOptionEntry[]){
            {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "The folder to write to", "DIR"},
            {"gfx", 0, 0, G_OPTION_ARG_STRING, &gfx,
             "Whose winners, if there are several: gfx942 or gfx942/304", "GPU"},
            G_OPTION_ENTRY_NULL},
    .prints_json = true,
    .uses_device = true,
    .run = run,
};
