#include "tuner/export.h"
#include "app/cli/triage.h"
#include "store/tables/landing.h"
#include "store/tables/merged.h"
#include "store/tables/resolution.h"

#include <unistd.h>

static char *folder, *checkout, *model, *only;
static gboolean dry_run;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, "Write whole tables into this folder",
     "DIR"},
    {"into", 0, 0, G_OPTION_ARG_FILENAME, &checkout, "Land the rows of CSV... in an aiter checkout",
     "CHECKOUT"},
    {"name", 0, 0, G_OPTION_ARG_STRING, &model, "The model whose files they go in", "MODEL"},
    {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &dry_run,
     "With --into, print the diff and write nothing", NULL},
    TABLE_OPTION(&only),
    G_OPTION_ENTRY_NULL};

extern const Command tui_command;

static ExitStatus export_own_results(const Invocation *invocation, GError **error)
{
    g_autoptr(Database) db = database_open(invocation->db_path, error);
    g_autoptr(Export) results = db ? export_results(db, error) : NULL;
    if (!results || !export_write(results, folder, error))
        return EXIT_TROUBLE;
    g_autoptr(json_t) files = json_array();
    EACH (const ExportTable, table, results->tables) {
        g_autofree char *path = g_build_filename(folder, table->name, NULL);
        json_array_append_new(files,
                              json_pack("{so si}", "file", json_text(path), "rows", table->rows));
        if (!invocation->json)
            output_line("%s: %d row%s", path, PLURAL(table->rows));
    }
    if (invocation->json)
        output_json(json_pack("{sO}", "files", files));
    if (results->shared_count)
        output_message("left out %d shape%s timed while another process used the GPU",
                       PLURAL(results->shared_count));
    return EXIT_FINE;
}

static bool add_merged(const TunedTree *tree, const TunedTable *table, Change *change,
                       json_t *files, GError **error)
{
    g_autofree char *file_name = g_strconcat(table->name, ".csv", NULL);
    g_autofree char *relative = g_build_filename(folder, file_name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, NULL);
    if (!snapshot_spares(tree->snapshot, path, error) || !merged_is_exportable(table, error))
        return false;
    MergedTable merged = merged_render(table);
    g_autoptr(GBytes) bytes = merged.bytes;
    g_autofree char *variable =
        table->kind->variable ? g_strconcat("AITER_CONFIG_", table->kind->variable, NULL) : NULL;
    json_array_append_new(files, json_pack("{so so so si si}", "table", json_text(table->name),
                                           "file", json_text(path), "variable", json_text(variable),
                                           "rows", merged.rows, "left_out", merged.left_out));
    return change_overwrite(change, path, bytes, error);
}

/* Standard output is for `eval`. */
static void print_variable(const json_t *file)
{
    g_autofree char *quoted = g_shell_quote(json_get_text(file, "file"));
    if (*json_get_text(file, "variable"))
        output_line("export %s=%s", json_get_text(file, "variable"), quoted);
    else
        output_message("wrote %s, whose variable kdeck does not know", quoted);
    if (json_get_integer(file, "left_out"))
        output_message("%s: left out %d row%s of duplicates that aiter tolerates",
                       json_get_text(file, "table"), PLURAL(json_get_integer(file, "left_out")));
}

static ExitStatus export_merged(const Invocation *invocation, GError **error)
{
    g_autoptr(TunedTree) tree = tree_open((Names)invocation->args, only, error);
    if (!tree)
        return EXIT_TROUBLE;
    g_autoptr(Change) change = change_new();
    g_autoptr(json_t) files = json_array();
    EACH (const TunedTable, table, tree->tables)
        if (table->files->len && !add_merged(tree, table, change, files, error))
            return EXIT_TROUBLE;
    if (!change_write(change, NULL, NULL, error))
        return EXIT_TROUBLE;
    if (invocation->json)
        output_json(json_pack("{sO}", "files", files));
    for (size_t i = 0; !invocation->json && i < json_array_size(files); i++)
        print_variable(json_array_get(files, i));
    return EXIT_FINE;
}

static void report_landing(const Invocation *invocation, const Landing *landing)
{
    g_autoptr(json_t) files = json_array();
    bool needs_rebuild = false;
    EACH (const LandedFile, file, landing->files) {
        needs_rebuild |= file->needs_rebuild;
        json_array_append_new(files,
                              json_pack("{so si si si si}", "file", json_text(file->name), "added",
                                        file->added, "replaced", file->replaced, "unchanged",
                                        file->unchanged, "failed", file->failed));
        if (!invocation->json)
            output_line("%s: %d added, %d replaced, %d unchanged; %d new in its untuned list",
                        file->name, file->added, file->replaced, file->unchanged,
                        file->shapes_listed);
        if (file->failed)
            output_message("left out %d row%s that the tuner marked as failed",
                           PLURAL(file->failed));
    }
    g_autofree char *diff = dry_run ? change_diff(landing->change) : NULL;
    if (invocation->json)
        output_json(json_pack("{sO sb si so}", "files", files, "needs_rebuild", needs_rebuild,
                              "clashes", landing->clashes, "diff", json_text(diff)));
    else if (diff)
        triage_print_lines(diff);
    if (needs_rebuild)
        output_message("aiter needs a rebuild, since it compiles CK kernels in: run it once with "
                       "AITER_REBUILD=1");
}

static ExitStatus lead_to_conflicts(const Invocation *invocation, int clashes, GError **error)
{
    g_autofree char *quoted = g_shell_quote(checkout);
    output_message("aiter will not load this until %d duplicate key%s settled: `kdeck resolve %s`",
                   clashes, clashes == 1 ? " is" : "s are", quoted);
    if (dry_run || invocation->json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return EXIT_FINDING;
    Invocation view = {
        .args = (char *[]){checkout, NULL}, .arg_count = 1, .db_path = invocation->db_path};
    if (tui_command.run(&view, error) == EXIT_TROUBLE)
        return EXIT_TROUBLE;
    g_autoptr(TunedTree) tree = tree_open(NAMES(checkout), NULL, error);
    if (!tree)
        return EXIT_TROUBLE;
    g_autoptr(Conflicts) conflicts = conflicts_find(tree, NULL);
    int left = resolution_tally(conflicts).errors_left;
    output_message("%d duplicate key%s left", PLURAL(left));
    return left ? EXIT_FINDING : EXIT_FINE;
}

static ExitStatus export_into(const Invocation *invocation, GError **error)
{
    if (!invocation->arg_count)
        return trouble(error, "name the CSV files that aiter's tuners wrote; kdeck's own results "
                              "name kernels that aiter lacks, and are used through `kdeck emit`");
    if (!model)
        return trouble(error, "say whose rows these are, like --name glm5");
    g_autoptr(TunedTree) fresh = tree_open((Names)invocation->args, only, error);
    g_autoptr(TunedTree) tree =
        fresh ? tree_new(snapshot_read(NAMES(checkout), error), NULL, error) : NULL;
    g_autoptr(Landing) landing = tree ? landing_plan(tree, fresh, model, error) : NULL;
    g_autofree char *summary = g_strdup_printf("Land tuned rows for %s", model);
    if (!landing || (!dry_run && !triage_write(invocation, landing->change, summary, error)))
        return EXIT_TROUBLE;
    report_landing(invocation, landing);
    return landing->clashes ? lead_to_conflicts(invocation, landing->clashes, error) : EXIT_FINE;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (!folder == !checkout)
        return trouble(error, "say where to export to, with either -o DIR or --into CHECKOUT");
    if (checkout)
        return export_into(invocation, error);
    if (dry_run || model)
        return trouble(error, "--name and --dry-run go with --into");
    return (invocation->arg_count ? export_merged : export_own_results)(invocation, error);
}

const Command export_command = {
    .name = "export",
    .arguments = "[PATH...] -o DIR | CSV... --into CHECKOUT --name MODEL",
    .summary = "Write tuned tables, or land tuned rows in an aiter checkout",
    .details =
        "  kdeck export -o tuned/                    kdeck's own results\n"
        "  eval \"$(kdeck export ~/aiter -o merged/)\"  merged tables, for AITER_CONFIG_*\n"
        "  kdeck export fresh.csv --into ~/aiter --name glm5\n\n"
        "Landing adds or replaces rows by key, and `kdeck undo` takes it back. If they clash\n"
        "with another model's, the exit status is 1.\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
