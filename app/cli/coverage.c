#include "store/tables/coverage.h"
#include "app/cli/model_needs.h"
#include "app/cli/triage.h"

#include <inttypes.h>

#define SIZES_SHOWN 8

static ModelNeeds model = {.tp = 1, .ep = 1};
static char *only, *gpu, *folder;
static char **logs;

static const GOptionEntry options[] = {
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &model.name, "A preset, or a Hugging Face config.json",
     "NAME"},
    {"tp", 0, 0, G_OPTION_ARG_INT, &model.tp, "The tensor-parallel degree (default: 1)", "N"},
    {"ep", 0, 0, G_OPTION_ARG_INT, &model.ep, "The expert-parallel degree (default: 1)", "N"},
    {"quant", 0, 0, G_OPTION_ARG_STRING, &model.quant,
     "bf16, fp8, block or int8 (default: the model's)", "Q"},
    {"tokens", 0, 0, G_OPTION_ARG_STRING, &model.tokens,
     "Token counts (default: the powers of two to 16384)", "N,..."},
    {"log", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &logs, "A server's log; - for standard input",
     "FILE"},
    {"gpu", 'g', 0, G_OPTION_ARG_STRING, &gpu, "The GPU, such as gfx950/256", "GFX[/CUS]"},
    TABLE_OPTION(&only),
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Write the untuned lists into this folder",
     "DIR"},
    G_OPTION_ENTRY_NULL};

static json_t *sizes_json(const GArray *sizes)
{
    json_t *list = json_array();
    for (guint i = 0; i < sizes->len; i++)
        json_array_append_new(list, json_integer(g_array_index(sizes, int64_t, i)));
    return list;
}

static json_t *coverage_json(const Coverage *coverage)
{
    json_t *list = json_array();
    EACH (const Need, need, coverage->needs)
        json_array_append_new(
            list, json_pack("{so so sO so so si so}", "table", json_text(need->kind->name), "layer",
                            json_text(need->layers), "shape", need->query, "sizes",
                            sizes_json(need->sizes), "missing", sizes_json(need->missing), "exact",
                            need->exact, "miss", json_text(need->cause)));
    return json_pack("{so}", "shapes", list);
}

static char *describe_missing(const Need *need)
{
    const GArray *missing = need->missing;
    GString *text = g_string_new(missing->len ? need->kind->size : "none");
    for (guint i = 0; i < missing->len; i++) {
        if (missing->len > SIZES_SHOWN && i == 2) {
            g_string_append(text, ",...");
            i = missing->len - 1;
        }
        g_string_append_printf(text, "%s%" PRId64, i ? "," : "=",
                               g_array_index(missing, int64_t, i));
    }
    return g_string_free(text, FALSE);
}

static void print_family(const Coverage *coverage, const TableKind *kind)
{
    OutputTable *table = NULL;
    EACH (const Need, need, coverage->needs) {
        if (need->kind != kind)
            continue;
        if (!table) {
            output_line("%s", kind->name);
            table = output_table_new("  layer\t>served\tuntuned\tshape");
        }
        g_autofree char *shape = query_describe(need->query);
        g_autofree char *missing = describe_missing(need);
        output_table_row(table, "  %s\t%u/%u\t%s\t%s", *need->layers ? need->layers : "-",
                         need->sizes->len - need->missing->len, need->sizes->len, missing, shape);
    }
    if (table)
        output_table_finish(table);
}

static void print_coverage(const Coverage *coverage)
{
    for (const TableKind *kind = table_kinds; kind->name; kind++)
        print_family(coverage, kind);
    guint needed = 0, missing = 0;
    EACH (const Need, need, coverage->needs) {
        needed += need->sizes->len;
        missing += need->missing->len;
    }
    output_line("Untuned: %u of %d shape%s.%s", missing, PLURAL(needed),
                missing && !folder ? " -o DIR writes them out for aiter's tuners." : "");
}

static bool gather(Coverage *coverage, GError **error)
{
    if (!model.name && !logs)
        return fail(error, "say what to cover, with --model NAME or --log FILE");
    if (model.name && !gpu)
        return fail(error, "say which GPU the model runs on, like --gpu gfx950/256");
    if (model.name && !model_needs_add(&model, gpu, coverage, error))
        return false;
    if (model.name && !coverage->needs->len)
        return fail(error, "%s makes no call that %s serves; try another --quant", model.name,
                    only);
    for (char **log = logs; log && *log; log++)
        if (!coverage_read_log(coverage, *log, error))
            return false;
    if (logs && !coverage->log_lines)
        output_message("the log reports no misses; aiter prints them at log level INFO");
    if (coverage->log_lines_unplaced)
        output_message(
            "left out %d log line%s of no known family or shape; --table names the family",
            PLURAL(coverage->log_lines_unplaced));
    return true;
}

static bool write_lists(const Coverage *coverage, const TunedTree *tree, GError **error)
{
    g_autoptr(Change) change = change_new();
    if (!coverage_add_untuned(coverage, tree, folder, change, error) ||
        !change_write(change, NULL, NULL, error))
        return false;
    EACH (const FileChange, file, change->files)
        output_message("wrote %s", file->name);
    return true;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (only && !kind_named(only))
        return trouble(error, "aiter has no table called %s", only);
    g_autoptr(Coverage) coverage = coverage_new(only ? kind_named(only) : NULL);
    if (!gather(coverage, error))
        return EXIT_TROUBLE;
    /* A log names its misses itself; a tree tells which have been tuned since. */
    bool needs_tree = model.name || invocation->arg_count;
    g_autoptr(TunedTree) tree =
        needs_tree ? tree_open(triage_paths(invocation), NULL, error) : NULL;
    if ((needs_tree && !tree) || !coverage_assess(coverage, tree, gpu, error) ||
        (folder && !write_lists(coverage, tree, error)))
        return EXIT_TROUBLE;
    if (invocation->json)
        output_json(coverage_json(coverage));
    else
        print_coverage(coverage);
    return EXIT_FINE;
}

const Command coverage_command = {
    .name = "coverage",
    .arguments = "[PATH...]",
    .summary = "List what a model or a server's log leaves untuned in aiter",
    .details = "  kdeck coverage ~/aiter --model glm5 --tp 4 --gpu gfx950/256\n"
               "  kdeck coverage --log server.log -o untuned/\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
