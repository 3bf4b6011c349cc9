#include "app/cli/triage.h"
#include "store/tables/join.h"
#include "store/tables/overlap.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"
#include "tuner/export.h"

#include <inttypes.h>

#define KEYS_SHOWN 60
#define LONE_SHAPES_SHOWN 20

static char *only, *where;
static gboolean show_all, wants_matrix;

static const GOptionEntry options[] = {{"in", 0, 0, G_OPTION_ARG_FILENAME, &where,
                                        "The tree for sides that name no path (default: here)",
                                        "PATH"},
                                       TABLE_OPTION(&only),
                                       {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all,
                                        "List every key, also those on one side only", NULL},
                                       {"matrix", 0, 0, G_OPTION_ARG_NONE, &wants_matrix,
                                        "Show which models of PATH share shapes", NULL},
                                       G_OPTION_ENTRY_NULL};

static json_t *tally_json(const JoinTally *tally)
{
    return json_pack("{si si si si si so}", "shared", tally->shared, "only_a", tally->only[SIDE_A],
                     "only_b", tally->only[SIDE_B], "kernel_changes", tally->kernel_changes,
                     "ranked", tally->ranked, "geomean", json_measure(tally->geomean));
}

static json_t *series_json(const JoinSeries *series)
{
    json_t *keys = json_array(), *result = tally_json(&series->tally);
    for (guint i = 0; i < series->pairs->len; i++) {
        const JoinPair *pair = &g_array_index(series->pairs, JoinPair, i);
        json_array_append_new(keys, json_pack("{sI so so sb so}", "size", (json_int_t)pair->size,
                                              "a", triage_row_json(pair->rows[SIDE_A]), "b",
                                              triage_row_json(pair->rows[SIDE_B]), "kernel_changed",
                                              pair->kernel_changed, "speedup",
                                              json_measure(pair->speedup)));
    }
    json_object_update_new(result, json_pack("{so so so}", "table", json_text(series->table->name),
                                             "shape", json_text(series->title), "keys", keys));
    return result;
}

static json_t *join_json(const Join *join)
{
    json_t *list = json_array(), *result = tally_json(&join->tally);
    EACH (const JoinSeries, series, join->series)
        json_array_append_new(list, series_json(series));
    json_object_update_new(result,
                           json_pack("{sb sb so}", "across_gpus", join->across_gpus,
                                     "methods_differ", join->methods_differ, "series", list));
    return result;
}

static char *describe_time(const TunedRow *row)
{
    g_autofree char *us = triage_number(row ? row->us : NAN, "%.2f");
    return g_strjoin(" ", us, row && row->doubts ? trust_label(row) : NULL, NULL);
}

static void print_keys(const JoinSeries *series)
{
    output_line("%s, %s", series->table->name, series->title);
    g_autofree char *headings =
        g_strdup_printf(">%s\t>A us\t>B us\t>speed-up\tkernel", tuned_size_name(series->table));
    OutputTable *table = output_table_new(headings);
    for (guint i = 0; i < series->pairs->len; i++) {
        const JoinPair *pair = &g_array_index(series->pairs, JoinPair, i);
        const TunedRow *a = pair->rows[SIDE_A], *b = pair->rows[SIDE_B];
        if (!show_all && !(a && b))
            continue;
        g_autofree char *left = describe_time(a);
        g_autofree char *right = describe_time(b);
        g_autofree char *speedup = triage_number(pair->speedup, "%.2f");
        g_autofree char *kernel = pair->kernel_changed ? tuned_row_kernel(b) : NULL;
        output_table_row(table, "%" PRId64 "\t%s\t%s\t%s\t%s%s", pair->size, left, right, speedup,
                         !a       ? "only in B"
                         : !b     ? "only in A"
                         : kernel ? "now "
                                  : "same",
                         kernel ? kernel : "");
    }
    output_table_finish(table);
}

/* Shapes on one side only are listed while they are few, as between two revisions. */
static void print_shapes(const Join *join)
{
    int lone = 0;
    EACH (const JoinSeries, series, join->series)
        lone += !series->tally.shared;
    OutputTable *table = NULL;
    EACH (const JoinSeries, series, join->series) {
        const JoinTally *tally = &series->tally;
        if (!join_differs(tally) || (!tally->shared && lone > LONE_SHAPES_SHOWN))
            continue;
        if (!table)
            table = output_table_new(">speed-up\t>shared\t>new kernel\t>only A\t>only B\tshape");
        g_autofree char *speedup = triage_number(tally->geomean, "%.2f");
        output_table_row(table, "%s\t%d\t%d\t%d\t%d\t%s, %s", speedup, tally->shared,
                         tally->kernel_changes, tally->only[SIDE_A], tally->only[SIDE_B],
                         series->table->name, series->title);
    }
    if (table)
        output_table_finish(table);
}

static void print_join(const Join *join, const CompareSide *a, const CompareSide *b)
{
    const JoinTally *tally = &join->tally;
    output_line("A: %s\nB: %s", a->label, b->label);
    bool by_key = show_all || (tally->shared && tally->shared <= KEYS_SHOWN);
    EACH (const JoinSeries, series, join->series)
        if (by_key && (show_all || series->tally.shared))
            print_keys(series);
    if (!by_key)
        print_shapes(join);
    g_autofree char *counts = join_counts(join);
    g_autofree char *verdict = join_verdict(join);
    output_line("%s%s", counts, show_all ? "" : " --all lists each.");
    output_line("%s", verdict);
}

static void print_overlap(const Overlap *overlap)
{
    OutputTable *table = output_table_new("model\t>shapes\tshared with");
    for (int i = 0; i < overlap->count; i++) {
        const int *row = overlap->shared + i * overlap->count;
        g_autoptr(GString) others = g_string_new(NULL);
        for (int j = 0; j < overlap->count; j++)
            if (j != i && row[j])
                g_string_append_printf(others, "%s%s (%d)", others->len ? ", " : "",
                                       overlap->models[j], row[j]);
        output_table_row(table, "%s\t%d\t%s", overlap->models[i], row[i], others->str);
    }
    output_table_finish(table);
}

static ExitStatus show_matrix(const Invocation *invocation, GError **error)
{
    g_autoptr(TunedTree) tree =
        tree_open(where ? NAMES(where) : triage_paths(invocation), only, error);
    if (!tree)
        return EXIT_TROUBLE;
    g_autoptr(Overlap) overlap = overlap_new(tree);
    if (!invocation->json) {
        print_overlap(overlap);
        return EXIT_FINE;
    }
    json_t *models = json_array(), *matrix = json_array();
    for (int i = 0; i < overlap->count; i++) {
        json_t *row = json_array();
        for (int j = 0; j < overlap->count; j++)
            json_array_append_new(row, json_integer(overlap->shared[i * overlap->count + j]));
        json_array_append_new(models, json_text(overlap->models[i]));
        json_array_append_new(matrix, row);
    }
    output_json(json_pack("{so so}", "models", models, "shared", matrix));
    return EXIT_FINE;
}

static Snapshot *read_results(const Invocation *invocation, GError **error)
{
    g_autoptr(Database) db = database_open(invocation->db_path, error);
    return db ? export_snapshot(db, error) : NULL;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (wants_matrix)
        return show_matrix(invocation, error);
    if (invocation->arg_count != SIDE_COUNT)
        return trouble(error, "name two sides to compare; see --help");
    char **texts = invocation->args;
    g_autoptr(Snapshot) results = NULL;
    if ((side_wants_results(texts[SIDE_A]) || side_wants_results(texts[SIDE_B])) &&
        !(results = read_results(invocation, error)))
        return EXIT_TROUBLE;
    SideDefaults defaults = {.path = where ? where : ".", .only = only, .results = results};
    g_autoptr(CompareSide) a = side_open(texts[SIDE_A], &defaults, error);
    g_autoptr(CompareSide) b = a ? side_open(texts[SIDE_B], &defaults, error) : NULL;
    if (!b)
        return EXIT_TROUBLE;
    g_autoptr(Join) join = join_sides(a, b);
    if (invocation->json)
        output_json(join_json(join));
    else
        print_join(join, a, b);
    return EXIT_FINE;
}

const Command compare_command = {
    .name = "compare",
    .arguments = "A B | --matrix [PATH]",
    .summary = "Compare tuned tables by key, across models, files, revisions or GPUs",
    .details =
        "A side joins with colons any of: a path or `results` (kdeck's own), a git revision,\n"
        "a model and a GPU. A speed-up above 1 means that B is faster.\n\n"
        "  kdeck compare dsv3 glm5 --in ~/aiter\n"
        "  kdeck compare origin/main:glm5 glm5\n"
        "  kdeck compare gfx942/304 gfx950 --table bf16\n"
        "  kdeck compare old.csv new.csv\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
