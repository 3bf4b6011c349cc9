#include "store/tables/lookup.h"
#include "app/cli/triage.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

#include <inttypes.h>

static char *only, *gpu;

static const GOptionEntry options[] = {
    {"gpu", 'g', 0, G_OPTION_ARG_STRING, &gpu, "Only this GPU, such as gfx942/304", "GFX[/CUS]"},
    TABLE_OPTION(&only),
    G_OPTION_ENTRY_NULL};

static json_t *answer(const TunedTable *table, const json_t *query)
{
    g_autoptr(Dispatch) dispatch = dispatch_new(table, query, NULL);
    int64_t size = query_size(query, table);
    Lookup lookup = dispatch_serve(dispatch, size);
    json_t *tried = json_array();
    for (int i = 0; i < lookup.tried_count; i++)
        json_array_append_new(tried, json_integer(lookup.tried[i]));
    g_autofree char *cause = lookup.row ? NULL : dispatch_explain_miss(dispatch, size);
    g_autofree char *doubts = lookup.row && lookup.row->doubts && lookup.row->file->has_us
                                  ? trust_explain(lookup.row)
                                  : NULL;
    return json_pack("{so sO so so so so so so}", "table", json_text(table->name), "shape", query,
                     "size_field", json_text(tuned_size_name(table)), "tried", tried, "row",
                     triage_row_json(lookup.row), "miss", json_text(cause), "distrust",
                     json_text(doubts), "note", json_text(table->kind->lookup_note));
}

static void print_answer(const json_t *result)
{
    const json_t *query = json_object_get(result, "shape"), *row = json_object_get(result, "row");
    const json_t *tried = json_object_get(result, "tried");
    g_autofree char *device = query_gpu(query);
    g_autofree char *shape = query_describe(query);
    output_line("%s on %s: %s", json_get_text(result, "table"), device, shape);
    for (size_t i = 0; i < json_array_size(tried); i++) {
        g_autofree char *step =
            g_strdup_printf("%s=%" JSON_INTEGER_FORMAT, json_get_text(result, "size_field"),
                            json_integer_value(json_array_get(tried, i)));
        if (json_is_null(row) || i + 1 < json_array_size(tried))
            output_line("  tries %s: no row", step);
        else
            output_line("  tries %s: served by %s:%d", step, json_get_text(row, "file"),
                        (int)json_get_integer(row, "line"));
    }
    g_autofree char *us = triage_number(json_get_measure(row, "us"), "%g");
    if (json_is_null(row))
        output_line("  miss: %s", json_get_text(result, "miss"));
    else
        output_line("  %s, %s us", json_get_text(row, "kernel"), us);
    if (*json_get_text(result, "distrust"))
        output_line("  The row %s.", json_get_text(result, "distrust"));
    if (*json_get_text(result, "note"))
        output_line("  %s", json_get_text(result, "note"));
}

/* Of several families, those that know the shape speak; if none does, all say why not. */
static bool ask_tables(const TunedTree *tree, const char *shape, json_t *results, GError **error)
{
    g_autoptr(json_t) strangers = json_array();
    g_autoptr(GError) refusal = NULL;
    EACH (const TunedTable, table, tree->tables) {
        g_autoptr(json_t) query = query_parse(shape, table, refusal ? NULL : &refusal);
        if (!query || !table->files->len)
            continue;
        if (gpu && !query_set_gpu(query, gpu, error))
            return false;
        if (tuned_obstacle(table))
            output_message("%s is malformed, so aiter may not do as shown; see `kdeck check`",
                           table->name);
        g_autoptr(GPtrArray) queries = lookup_complete(table, query);
        EACH (const json_t, whole, queries)
            json_array_append_new(results, answer(table, whole));
        if (!queries->len)
            json_array_append_new(strangers, answer(table, query));
    }
    if (!json_array_size(results))
        json_array_extend(results, strangers);
    return json_array_size(results) ||
           fail(error, "%s", refusal ? refusal->message : "that family has no tuned file");
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (!invocation->arg_count)
        return trouble(error, "name a shape, like M=100,N=4096,K=2048; see --help");
    g_auto(GStrv) paths = g_strdupv(invocation->args);
    g_autofree char *shape = g_steal_pointer(&paths[invocation->arg_count - 1]);
    g_autoptr(TunedTree) tree = tree_open(*paths ? (Names)paths : NAMES("."), only, error);
    g_autoptr(json_t) results = json_array();
    if (!tree || !ask_tables(tree, shape, results, error))
        return EXIT_TROUBLE;
    if (invocation->json)
        output_json(json_pack("{sO}", "lookups", results));
    for (size_t i = 0; !invocation->json && i < json_array_size(results); i++)
        print_answer(json_array_get(results, i));
    return EXIT_FINE;
}

const Command lookup_command = {
    .name = "lookup",
    .arguments = "[PATH...] SHAPE",
    .summary = "Explain which tuned row serves a shape at run time",
    .details =
        "A field, family or GPU that is left out is answered for each value that has rows.\n\n"
        "  kdeck lookup ~/aiter 100x4096x2048 --gpu gfx942/80\n"
        "  kdeck lookup ~/aiter token=48,model_dim=7168,inter_dim=256 --table fmoe\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
