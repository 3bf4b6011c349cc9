#include "app/cli/triage.h"
#include "store/tables/audit.h"
#include "store/tables/git.h"

#define ERRORS_SHOWN 6
#define FILES_SHOWN 8
#define PLACES_SHOWN 3

static char *base, *only;
static gboolean show_all, for_github;

static const GOptionEntry options[] = {
    {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all, "List every finding", NULL},
    {"base", 0, 0, G_OPTION_ARG_STRING, &base, "Only what this branch adds to a git revision",
     "REV"},
    {"github", 0, 0, G_OPTION_ARG_NONE, &for_github, "Print GitHub Actions annotations", NULL},
    TABLE_OPTION(&only),
    G_OPTION_ENTRY_NULL};

typedef struct {
    const char *file;
    int rows[FINDING_KINDS];
    int total;
} FileWarnings;

static const char *severity(const Finding *finding)
{
    return finding->is_error ? "error" : "warning";
}

static json_t *finding_json(const Finding *finding)
{
    json_t *rows = json_array();
    for (guint i = 0; i < finding->places->len; i++)
        json_array_append_new(rows, json_pack("{so si}", "file",
                                              json_text(finding_place(finding, i)->file), "line",
                                              finding_place(finding, i)->line));
    return json_pack("{ss ss so so so}", "kind", finding_kind_name(finding->kind), "severity",
                     severity(finding), "table", json_text(finding->table), "message",
                     json_text(finding->message), "rows", rows);
}

/* ", also FILE:LINE, ..." for the places after the first. */
static char *other_places(const Finding *finding)
{
    GString *text = g_string_new(NULL);
    guint count = finding->places->len, shown = show_all ? count : MIN(count, PLACES_SHOWN);
    for (guint i = 1; i < shown; i++) {
        const FindingPlace *place = finding_place(finding, i);
        bool same_file = place->file == finding_place(finding, i - 1)->file;
        g_string_append_printf(text, "%s%s%s%d", i == 1 ? " (also " : ", ",
                               same_file ? "line" : place->file, same_file ? " " : ":",
                               place->line);
    }
    if (shown < count)
        g_string_append_printf(text, " and %u more", count - shown);
    return g_string_free(g_string_append(text, count > 1 ? ")" : ""), FALSE);
}

static void print_finding(const Finding *finding)
{
    g_autofree char *others = other_places(finding);
    output_line("%s:%d: %s: %s: %s%s", finding_place(finding, 0)->file,
                finding_place(finding, 0)->line, severity(finding),
                finding_kind_name(finding->kind), finding->message, others);
}

static char *escape_for_github(const char *text, bool is_property)
{
    GString *escaped = g_string_new(NULL);
    for (; *text; text++)
        if (strchr(is_property ? "%\r\n:," : "%\r\n", *text))
            g_string_append_printf(escaped, "%%%02X", *text);
        else
            g_string_append_c(escaped, *text);
    return g_string_free(escaped, FALSE);
}

/* GitHub wants paths from the repository's root, and shows a note only on a changed line. */
static void print_annotations(const TunedTree *tree, const GPtrArray *findings)
{
    g_autofree char *prefix =
        git_output(tree->snapshot->origin, NAMES("rev-parse", "--show-prefix"), NULL);
    EACH (const Finding, finding, findings) {
        g_autofree char *others = other_places(finding);
        g_autofree char *text = g_strconcat(finding->message, others, NULL);
        g_autofree char *message = escape_for_github(text, false);
        for (guint i = 0; i < (finding->kind == FINDING_DUPLICATE ? finding->places->len : 1);
             i++) {
            const FindingPlace *place = finding_place(finding, i);
            g_autofree char *path =
                g_strconcat(prefix ? g_strchomp(prefix) : "", place->file, NULL);
            g_autofree char *file = escape_for_github(path, true);
            output_line("::%s file=%s,line=%d,title=%s::%s", severity(finding), file, place->line,
                        finding_kind_name(finding->kind), message);
        }
    }
}

static int most_first(gconstpointer a, gconstpointer b)
{
    return ((const FileWarnings *)b)->total - ((const FileWarnings *)a)->total;
}

static GArray *sum_by_file(const GPtrArray *findings)
{
    GArray *files = g_array_new(FALSE, TRUE, sizeof(FileWarnings));
    EACH (const Finding, finding, findings) {
        if (finding->is_error)
            continue;
        const char *name = finding_place(finding, 0)->file;
        guint at = 0;
        while (at < files->len && g_array_index(files, FileWarnings, at).file != name)
            at++;
        g_array_set_size(files, MAX(files->len, at + 1));
        FileWarnings *file = &g_array_index(files, FileWarnings, at);
        int rows = finding->rows_unrelated ? (int)finding->places->len : 1;
        file->file = name;
        file->rows[finding->kind] += rows;
        file->total += rows;
    }
    g_array_sort(files, most_first);
    return files;
}

static void print_counts(const char *label, const FileWarnings *warnings)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (FindingKind kind = 0; kind < FINDING_KINDS; kind++)
        if (warnings->rows[kind])
            g_string_append_printf(counts, "%s%d %s", counts->len ? ", " : "", warnings->rows[kind],
                                   finding_kind_name(kind));
    output_line("  %s: %s", label, counts->str);
}

static void print_warnings(const GPtrArray *findings, guint room)
{
    g_autoptr(GArray) files = sum_by_file(findings);
    FileWarnings rest = {0};
    if (files->len)
        output_line("Warnings, in rows:");
    for (guint i = 0; i < files->len; i++) {
        const FileWarnings *file = &g_array_index(files, FileWarnings, i);
        if (i < room)
            print_counts(file->file, file);
        for (FindingKind kind = 0; i >= room && kind < FINDING_KINDS; kind++)
            rest.rows[kind] += file->rows[kind];
    }
    g_autofree char *label = g_strdup_printf("%d more file%s", PLURAL(files->len - room));
    if (files->len > room)
        print_counts(label, &rest);
}

static bool joins_same_files(const Finding *a, const Finding *b)
{
    return a->kind == FINDING_DUPLICATE && b->kind == FINDING_DUPLICATE && b->is_error &&
           finding_place(a, 0)->file == finding_place(b, 0)->file &&
           finding_place(a, 1)->file == finding_place(b, 1)->file;
}

/* The duplicates between two files share a line. Returns how many lines it printed. */
static guint print_errors(const GPtrArray *findings, int errors)
{
    g_autofree bool *is_shown = g_new0(bool, errors);
    guint lines = 0;
    int left = errors;
    for (int i = 0; i < errors && lines < ERRORS_SHOWN; i++) {
        const Finding *finding = findings->pdata[i];
        if (is_shown[i])
            continue;
        int count = 1;
        for (int j = i + 1; j < errors; j++)
            if (joins_same_files(finding, findings->pdata[j])) {
                is_shown[j] = true;
                count++;
            }
        if (count == 1)
            print_finding(finding);
        else
            output_line("%s:%d: error: duplicate: this and %d more key%s, also in %s:%d",
                        finding_place(finding, 0)->file, finding_place(finding, 0)->line,
                        PLURAL(count - 1), finding_place(finding, 1)->file,
                        finding_place(finding, 1)->line);
        lines++;
        left -= count;
    }
    if (left)
        output_line("... and %d more error%s", PLURAL(left));
    return lines;
}

static void print_report(const TunedTree *tree, const GPtrArray *findings)
{
    int errors = audit_count_errors(findings), files = 0, rows = 0;
    int warnings = (int)findings->len - errors;
    bool lists_all = show_all || findings->len <= ERRORS_SHOWN;
    for (guint i = 0; lists_all && i < findings->len; i++)
        print_finding(findings->pdata[i]);
    if (!lists_all)
        print_warnings(findings, FILES_SHOWN - print_errors(findings, errors));

    bool can_resolve = false;
    EACH (const Finding, finding, findings)
        can_resolve |= finding->is_error && finding->kind == FINDING_DUPLICATE &&
                       !tuned_obstacle(tree_table(tree, finding->table));
    tree_count(tree, &files, &rows);
    output_line("%d file%s, %d row%s: %d error%s, %d warning%s%s%s.%s%s", PLURAL(files),
                PLURAL(rows), PLURAL(errors), PLURAL(warnings), base ? " new since " : "",
                base ? base : "", lists_all ? "" : " --all lists each.",
                can_resolve ? " `kdeck resolve` settles duplicates." : "");
}

static void add_to_json(json_t *report, const TunedTree *tree, const GPtrArray *findings)
{
    int files = (int)json_get_integer(report, "files"),
        rows = (int)json_get_integer(report, "rows");
    tree_count(tree, &files, &rows);
    json_object_set_new(report, "files", json_integer(files));
    json_object_set_new(report, "rows", json_integer(rows));
    EACH (const Finding, finding, findings)
        json_array_append_new(json_object_get(report, "findings"), finding_json(finding));
}

static GPtrArray *audit_branch(const TunedTree *tree, GError **error)
{
    g_autoptr(TunedTree) past =
        tree_new(snapshot_at_fork(tree->snapshot, base, error), only, error);
    if (!past)
        return NULL;
    g_autoptr(GPtrArray) now = audit_tree(tree);
    g_autoptr(GPtrArray) then = audit_tree(past);
    return audit_added(now, then);
}

/* `report` is NULL unless JSON is wanted. */
static ExitStatus check_paths(Names paths, json_t *report, GError **error)
{
    g_autoptr(TunedTree) tree = tree_open(paths, only, error);
    g_autoptr(GPtrArray) findings = !tree  ? NULL
                                    : base ? audit_branch(tree, error)
                                           : audit_tree(tree);
    if (!findings)
        return EXIT_TROUBLE;
    if (report)
        add_to_json(report, tree, findings);
    else if (for_github)
        print_annotations(tree, findings);
    else
        print_report(tree, findings);
    return audit_count_errors(findings) ? EXIT_FINDING : EXIT_FINE;
}

/* Files join the one folder that is named with them. Several folders are several trees. */
static ExitStatus run(const Invocation *invocation, GError **error)
{
    Names paths = triage_paths(invocation);
    int folders = 0;
    for (Names path = paths; *path; path++)
        folders += g_file_test(*path, G_FILE_TEST_IS_DIR);
    g_autoptr(json_t) report =
        invocation->json ? json_pack("{si si s[]}", "files", 0, "rows", 0, "findings") : NULL;
    ExitStatus status = folders > 1 ? EXIT_FINE : check_paths(paths, report, error);
    for (Names path = paths; folders > 1 && *path && status != EXIT_TROUBLE; path++) {
        if (!report && !for_github)
            output_line("%s%s:", path == paths ? "" : "\n", *path);
        ExitStatus own = check_paths(NAMES(*path), report, error);
        status = MAX(status, own);
    }
    if (report && status != EXIT_TROUBLE)
        output_json(g_steal_pointer(&report));
    return status;
}

const Command check_command = {
    .name = "check",
    .arguments = "[PATH...]",
    .summary = "Audit aiter's tuned tables; changes nothing",
    .details = "PATH is an aiter checkout, a folder of tables, or CSV files (default: here).\n"
               "A finding is an error where aiter would raise, rewrite or misread; then the exit\n"
               "status is 1.\n\n"
               "  kdeck check ~/aiter\n"
               "  kdeck check ~/aiter --base origin/main --github\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
