#include "app/cli/resolve.h"

#include "store/db/decisions.h"
#include "store/tables/query.h"
#include "store/tables/review.h"

static char *policy_name, *base, *only, *markers, *message_path, *drop;
static char **mine, **keep, **measured;
static gboolean writes, with_warnings, lists_suspects;

static const GOptionEntry options[] = {
    {"write", 'w', 0, G_OPTION_ARG_NONE, &writes, "Change the files, instead of printing a diff",
     NULL},
    {"policy", 0, 0, G_OPTION_ARG_STRING, &policy_name,
     "recommended (the default), fastest or mine-only", "P"},
    {"mine", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &mine, "This file, or model, is mine", "FILE"},
    {"base", 0, 0, G_OPTION_ARG_STRING, &base, "What this branch adds to REV is mine", "REV"},
    TABLE_OPTION(&only),
    {"keep", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &keep, "Keep this row, whatever the policy",
     "FILE:LINE"},
    {"measured", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &measured,
     "Let fresh timings of all of a key's kernels decide", "CSV"},
    {"all", 'a', 0, G_OPTION_ARG_NONE, &with_warnings,
     "Also settle duplicates that aiter tolerates", NULL},
    {"markers", 0, 0, G_OPTION_ARG_STRING, &markers,
     "Settle git conflict markers: both, ours or theirs", "SIDE"},
    {"message", 'm', 0, G_OPTION_ARG_FILENAME, &message_path, "Save the commit message", "FILE"},
    {"suspects", 0, 0, G_OPTION_ARG_NONE, &lists_suspects,
     "List the distrusted rows that are not duplicates", NULL},
    {"drop", 0, 0, G_OPTION_ARG_FILENAME, &drop, "Drop the suspect rows of this row's series",
     "FILE:LINE"},
    G_OPTION_ENTRY_NULL};

/* Decisions from the Conflicts view hold unless a policy is named. A preview makes no database. */
static GHashTable *load_decisions(const Invocation *invocation, GError **error)
{
    g_autofree char *path = database_path(invocation->db_path);
    if (policy_name || !g_file_test(path, G_FILE_TEST_EXISTS))
        return decisions_new();
    g_autoptr(Database) db = database_open(path, error);
    return db ? decisions_load(db, error) : NULL;
}

static Review *open_review(const Invocation *invocation, const TunedTree *tree, GError **error)
{
    g_autoptr(GHashTable) saved = load_decisions(invocation, error);
    ReviewOptions chosen = {.mine = (Names)mine, .base = base, .decisions = saved};
    if (!saved || (markers && !settlement_parse(markers, &chosen.markers, error)))
        return NULL;
    Review *review = review_new(tree, &chosen, error);
    if (review && review->restored)
        output_message("following %d saved decision%s; --policy sets them aside",
                       PLURAL(review->restored));
    return review;
}

static bool take_timings(Conflicts *conflicts, GError **error)
{
    g_autoptr(TunedTree) timings = tree_open((Names)measured, only, error);
    if (timings)
        output_message("fresh timings decide %d of %u keys",
                       conflicts_take_timings(conflicts, timings), conflicts->all->len);
    return timings != NULL;
}

static bool decide(Conflicts *conflicts, GError **error)
{
    Policy policy = POLICY_RECOMMENDED;
    if (policy_name && !policy_parse(policy_name, &policy, error))
        return false;
    if (policy == POLICY_MINE_ONLY && !mine && !base)
        return fail(error, "mine-only needs to know what is yours; add --mine FILE or --base REV");
    if (measured && !take_timings(conflicts, error))
        return false;
    for (char **place = keep; place && *place; place++) {
        const TunedRow *row = tree_row(conflicts->tree, *place, error);
        if (!row)
            return false;
        if (!conflicts_keep_row(conflicts, row))
            return fail(error, "%s is not one of the rows of a duplicate key", *place);
    }
    conflicts_decide(conflicts, policy, with_warnings);
    return true;
}

static json_t *conflict_json(const Conflict *conflict)
{
    const TunedRow *first = conflict_row(conflict, 0);
    json_t *rows = json_array();
    for (int i = 0; i < conflict->count; i++) {
        json_t *row = triage_row_json(conflict_row(conflict, i));
        json_object_update_new(row, json_pack("{sb sb sb sb}", "mine", conflict->contenders[i].mine,
                                              "fastest", i == conflict->fastest, "recommended",
                                              i == conflict->recommended, "kept",
                                              !conflict_drops(conflict, i)));
        json_array_append_new(rows, row);
    }
    return json_pack("{so so ss so so sb sb}", "table", json_text(first->file->table->name), "key",
                     query_of_row(first), "severity", conflict->is_error ? "error" : "warning",
                     "rows", rows, "reason", json_text(conflict->reason), "worth_measuring",
                     conflict->worth_measuring, "settled", conflict_is_settled(conflict));
}

static json_t *report_json(const Conflicts *conflicts, const ResolutionTally *tally)
{
    json_t *list = json_array();
    EACH (const Conflict, conflict, conflicts->all)
        json_array_append_new(list, conflict_json(conflict));
    return json_pack("{si si si sf so}", "settled", tally->settled, "errors_left",
                     tally->errors_left, "rows_dropped", tally->rows_dropped, "slowdown",
                     tally->slowdown, "conflicts", list);
}

static void print_tally(const ResolutionTally *tally)
{
    g_auto(GStrv) remarks = resolution_remarks(tally);
    for (char **remark = remarks; *remark; remark++)
        output_message("%s", *remark);
    if (tally->errors_left)
        output_message("still duplicated, in files that are not yours: %d key%s",
                       PLURAL(tally->errors_left));
    if (tally->warnings_left)
        output_message("left alone: %d duplicate%s that aiter tolerates; --all settles those too",
                       PLURAL(tally->warnings_left));
}

bool resolve_finish(const Invocation *invocation, const Change *change, const char *message,
                    json_t *report, GError **error)
{
    g_autoptr(json_t) result = report;
    bool edits = change_count_edits(change) > 0;
    if (edits && message_path && !g_file_set_contents(message_path, message, -1, error))
        return false;
    if (writes && !triage_write(invocation, change, message, error))
        return false;
    g_autofree char *diff = invocation->json || !writes ? change_diff(change) : NULL;
    if (invocation->json) {
        json_object_update_new(result, json_pack("{sb so so}", "written", writes && edits,
                                                 "message", json_text(edits ? message : NULL),
                                                 "diff", json_text(diff)));
        output_json(g_steal_pointer(&result));
    } else if (edits) {
        triage_print_lines(message);
        if (diff)
            output_line("%s", "");
        triage_print_lines(diff ? diff : "");
    }
    if (edits && !writes)
        output_message("nothing was changed; --write applies this");
    return true;
}

/* The families that can be resolved are, even if another cannot be. */
static bool refuse_blocked(const Conflicts *conflicts, GError **error)
{
    for (guint i = 1; i < conflicts->blocked->len; i++) {
        g_autoptr(GError) cause = NULL;
        if (!tuned_is_sound(conflicts->blocked->pdata[i], &cause))
            output_message("%s", cause->message);
    }
    return !conflicts->blocked->len || tuned_is_sound(conflicts->blocked->pdata[0], error);
}

static ExitStatus resolve_duplicates(const Invocation *invocation, const TunedTree *tree,
                                     GError **error)
{
    g_autoptr(Review) review = open_review(invocation, tree, error);
    if (!review || !decide(review->conflicts, error))
        return EXIT_TROUBLE;
    const Conflicts *conflicts = review->conflicts;
    ResolutionTally tally = resolution_tally(conflicts);
    g_autoptr(Change) change = review_change(review);
    g_autofree char *message = review_message(review);
    if (!resolve_finish(invocation, change, message, report_json(conflicts, &tally), error))
        return EXIT_TROUBLE;
    print_tally(&tally);
    if (!refuse_blocked(conflicts, error))
        return EXIT_TROUBLE;
    if (!change_count_edits(change) && !tally.errors_left)
        output_message("nothing to resolve");
    return tally.errors_left ? EXIT_FINDING : EXIT_FINE;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    g_autoptr(TunedTree) tree = tree_open(triage_paths(invocation), only, error);
    if (!tree)
        return EXIT_TROUBLE;
    if (drop)
        return resolve_drop_suspect(invocation, tree, drop, error);
    if (lists_suspects)
        return resolve_list_suspects(invocation, tree);
    return resolve_duplicates(invocation, tree, error);
}

const Command resolve_command = {
    .name = "resolve",
    .arguments = "[PATH...]",
    .summary = "Settle duplicate keys in tuned tables, by deleting lines",
    .details = "Prints a commit message that explains each choice, and the diff. The exit status\n"
               "is 1 if clashes remain.\n\n"
               "  kdeck resolve ~/aiter\n"
               "  kdeck resolve ~/aiter --write --message /tmp/why\n"
               "  kdeck resolve ~/aiter --policy mine-only --base origin/main --write\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
