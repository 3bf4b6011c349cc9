#include "kernels/source.h"
#include "app/cli/engine.h"
#include "app/cli/output.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/user/copy.h"
#include "tuner/history.h"
#include "tuner/offline.h"

static char *named_config, *gfx, *copy_path;
static gboolean disassembly, list_files;

static void add_files(json_t *list, char **paths)
{
    for (char **path = paths; path && *path; path++) {
        g_auto(GStrv) files = source_files(*path);
        for (char **file = files; *file; file++)
            json_array_append_new(list, json_text(*file));
    }
}

static ExitStatus print_files(const Invocation *invocation, GError **error)
{
    g_autoptr(json_t) files = json_array();
    add_files(files, invocation->family_files);
    add_files(files, invocation->kernel_files);
    if (!json_array_size(files))
        return trouble(error, "--files goes with --kernel FILE or --family FILE");
    if (invocation->json)
        output_json(json_pack("{sO}", "files", files));
    for (size_t i = 0; !invocation->json && i < json_array_size(files); i++)
        output_line("%s", json_string_value(json_array_get(files, i)));
    return EXIT_FINE;
}

static bool find_device(const Invocation *invocation, Engine *engine, Device *device,
                        GError **error)
{
    if (gfx)
        return offline_device(gfx, device, error) &&
               (engine->db = database_open(invocation->db_path, error)) != NULL;
    if (!engine_open(engine, invocation, error))
        return false;
    *device = *session_device(engine->session);
    return true;
}

/* The one named, else the user's own file, else the best that is known. */
static bool choose_config(Database *db, const Device *device, const Workload *workload,
                          Config *config, GError **error)
{
    const char *text = named_config;
    for (const Variant *const *variant = catalog_variants(workload->family); !text && *variant;
         variant++)
        if ((*variant)->users_own)
            text = (*variant)->name;
    return text ? config_parse(workload->family, &workload->shape, &device->target, text, config,
                               error)
                : history_best_config(db, device, workload, config, error);
}

static char *produce(const Device *device, const Workload *workload, const Config *config,
                     GError **error)
{
    Request request = {workload->family, &workload->shape, &device->target, NULL};
    if (disassembly)
        return offline_disassemble(device, workload, config, NULL, error);
    if (!copy_path)
        return copy_source_text(&request, config, error);
    g_autofree char *quoted = g_shell_quote(copy_path);
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    return copy_write(&request, config, copy_path, error)
               ? g_strdup_printf("Run the copy with: kdeck run %s %s --kernel %s",
                                 workload->family->name, shape, quoted)
               : NULL;
}

/* A tab would be shown as a control character. */
static void print_lines(const char *text)
{
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "\t", "    ", 0);
    g_string_replace(spaced, "\r\n", "\n", 0);
    output_line("%s", g_strchomp(spaced->str));
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (disassembly + list_files + (copy_path != NULL) > 1 || (gfx && invocation->device))
        return trouble(error,
                       "give only one of --asm, --copy and --files, and of --gfx and --device");
    if (list_files)
        return print_files(invocation, error);
    if (invocation->arg_count < 2)
        return trouble(
            error, "source needs a family and a shape, as in: kdeck source silu_and_mul 16x6144");
    Workload workload = {.family = catalog_family(invocation->args[0], error)};
    g_autofree char *shape = g_strjoinv(",", invocation->args + 1);
    g_auto(Engine) engine = {0};
    Device device;
    Config config;
    if (!workload.family || !shape_parse(workload.family, shape, &workload.shape, error) ||
        !find_device(invocation, &engine, &device, error) ||
        !choose_config(engine.db, &device, &workload, &config, error))
        return EXIT_TROUBLE;
    g_autofree char *text = produce(&device, &workload, &config, error);
    if (!text)
        return EXIT_TROUBLE;
    g_autofree char *name = config_text(&config);
    if (invocation->json)
        output_json(json_pack("{ss ss so}", "config", name, "gfx", device.target.arch,
                              copy_path ? "file" : "text",
                              json_text(copy_path ? copy_path : text)));
    else
        print_lines(text);
    return EXIT_FINE;
}

const Command source_command = {
    .name = "source",
    .arguments = "FAMILY SHAPE",
    .summary = "Show a config's source or disassembly, or copy it out to edit",
    .details =
        "Without --variant it takes your --kernel, else the tuned winner, else the default.\n\n"
        "  kdeck source silu_and_mul 16x6144 --variant vec:block=256\n"
        "  kdeck source silu_and_mul 16x6144 --copy mine.hip\n"
        "  kdeck source silu_and_mul 16x6144 --kernel mine.hip --asm --gfx gfx942\n"
        "  kdeck source --kernel mine.hip --files\n",
    .options =
        (const GOptionEntry[]){{"variant", 0, 0, G_OPTION_ARG_STRING, &named_config,
                                "A variant, with any parameters: vec:block=256", "CONFIG"},
                               {"asm", 0, 0, G_OPTION_ARG_NONE, &disassembly,
                                "Compile it and show its instructions", NULL},
                               {"copy", 0, 0, G_OPTION_ARG_FILENAME, &copy_path,
                                "Write it to a new .hip file that --kernel takes", "FILE"},
                               {"files", 0, 0, G_OPTION_ARG_NONE, &list_files,
                                "List the files that your --kernel and --family depend on", NULL},
                               {"gfx", 0, 0, G_OPTION_ARG_STRING, &gfx,
                                "For a GPU that need not be here: gfx942, sm_90a", "ARCH"},
                               G_OPTION_ENTRY_NULL},
    .prints_json = true,
    .uses_device = true,
    .run = run,
};
