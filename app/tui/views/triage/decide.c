#include "app/tui/views/triage/decide.h"

#include "app/tui/dialog.h"
#include "store/db/decisions.h"

typedef struct {
    Desk *desk;
    GHashTable *decisions;
} Saving;

static bool save(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    const Saving *saving = data;
    return decisions_save(desk_database(saving->desk), saving->decisions, error);
}

static void report_saving(void *data, const GError *error)
{
    const Saving *saving = data;
    if (error)
        tui_say(saving->desk->tui, STYLE_BAD, "This decision will not outlast kdeck: %s",
                error->message);
}

static void free_saving(void *data)
{
    Saving *saving = data;
    g_hash_table_unref(saving->decisions);
    g_free(saving);
}

static void copy_decision(void *fingerprint, void *kept, void *decisions)
{
    g_hash_table_insert(decisions, g_strdup(fingerprint), kept);
}

/* Takes the table. */
static void put_on_record(Desk *desk, GHashTable *decisions)
{
    static const JobKind kind = {.work = save, .finish = report_saving, .free = free_saving};
    Saving saving = {.desk = desk, .decisions = decisions};
    g_hash_table_foreach(decisions, copy_decision, desk->recent);
    desk->tally = resolution_tally(desk->reading->review->conflicts);
    job_start(tui_disk_lane(desk->tui), &kind, g_memdup2(&saving, sizeof saving));
}

typedef struct {
    GHashTable *before, *after;
} Step;

static Step begin_step(void)
{
    return (Step){.before = decisions_new(), .after = decisions_new()};
}

/* False if it changed nothing. */
static bool end_step(Desk *desk, Step step)
{
    if (!g_hash_table_size(step.after)) {
        g_hash_table_unref(step.before);
        g_hash_table_unref(step.after);
        return false;
    }
    g_ptr_array_add(desk->steps, step.before);
    put_on_record(desk, step.after);
    return true;
}

static void step_key(Step step, Conflict *conflict, int keep)
{
    const Conflict was = *conflict;
    if (keep < KEEP_NONE)
        conflict_decide(conflict, keep == KEEP_RECOMMENDED ? POLICY_RECOMMENDED
                                  : keep == KEEP_FASTEST   ? POLICY_FASTEST
                                                           : POLICY_MINE_ONLY);
    else
        conflict_keep(conflict, keep);
    if (conflict->kept == was.kept && conflict->mine_only == was.mine_only)
        return;
    resolution_record(&was, step.before);
    resolution_record(conflict, step.after);
}

static void step_markers(Step step, const MarkedFile *marked, Settlement settlement)
{
    if (settlement == marked->settlement)
        return;
    copy_decision(marked->fingerprint, GINT_TO_POINTER(marked->settlement), step.before);
    copy_decision(marked->fingerprint, GINT_TO_POINTER(settlement), step.after);
}

void decide_keys(Desk *desk, Conflict *const *conflicts, guint count, int keep)
{
    Step step = begin_step();
    for (guint i = 0; i < count; i++)
        step_key(step, conflicts[i], keep);
    end_step(desk, step);
}

void decide_markers(Desk *desk, const MarkedFile *marked, Settlement settlement)
{
    if (settlement && (!marked->is_paired || (settlement == SETTLE_BOTH && marked->problem))) {
        tui_say(desk->tui, STYLE_BAD, "%s", marked->problem);
        return;
    }
    Step step = begin_step();
    step_markers(step, marked, settlement);
    if (end_step(desk, step))
        desk_reread(desk, NULL);
}

static void report(Desk *desk)
{
    const ResolutionTally *tally = &desk->tally;
    const Review *review = desk->reading->review;
    g_autoptr(GString) text = g_string_new(NULL);
    if (review->unmarked)
        g_string_printf(text, "%d marked file%s settled. ", PLURAL(review->unmarking->files->len));
    g_string_append_printf(text, "%d key%s decided", PLURAL(tally->settled));
    if (tally->errors_left)
        g_string_append_printf(text, ", and %d still duplicated", tally->errors_left);
    g_string_append(text,
                    tally->rows_dropped || review->unmarked ? ". p previews; w writes." : ".");
    if (!tally->settled && tally->warnings_left)
        g_string_append(text,
                        " Duplicates that aiter tolerates are left to a, or to a policy (P).");
    g_auto(GStrv) remarks = resolution_remarks(tally);
    for (char **remark = remarks; *remark; remark++)
        g_string_append_printf(text, "\n- %s", *remark);
    bool costs = tally->errors_left || tally->slower || tally->distrusted_kept;
    tui_say(desk->tui, costs ? STYLE_WARNING : STYLE_GOOD, "%s", text->str);
}

typedef enum { OPEN_ERRORS, ALL_ERRORS, ALL_KEYS } Scope;

static void decide_many(Desk *desk, Scope scope, int keep)
{
    Step step = begin_step();
    EACH (Conflict, conflict, desk->reading->review->conflicts->all)
        if (scope == ALL_KEYS ||
            (conflict->is_error && (scope == ALL_ERRORS || conflict->kept < 0)))
            step_key(step, conflict, keep);
    end_step(desk, step);
    report(desk);
}

static void decide_open_errors(Desk *desk)
{
    decide_many(desk, OPEN_ERRORS, KEEP_RECOMMENDED);
}

void decide_the_rest(Desk *desk)
{
    Step step = begin_step();
    EACH (const MarkedFile, marked, desk->reading->review->marked)
        if (!marked->settlement && !marked->problem)
            step_markers(step, marked, SETTLE_BOTH);
    if (end_step(desk, step))
        desk_reread(desk, decide_open_errors);
    else
        decide_open_errors(desk);
}

void decide_nothing(Desk *desk)
{
    const Review *review = desk->reading->review;
    Step step = begin_step();
    EACH (Conflict, conflict, review->conflicts->all)
        step_key(step, conflict, KEEP_NONE);
    EACH (const MarkedFile, marked, review->marked)
        step_markers(step, marked, SETTLE_NOT);
    if (end_step(desk, step) && review->unmarked)
        desk_reread(desk, NULL);
}

bool decide_can_undo(const Desk *desk)
{
    return desk->reading && desk->steps->len;
}

void decide_undo(Desk *desk)
{
    const Review *review = desk->reading->review;
    GHashTable *before = g_ptr_array_steal_index(desk->steps, desk->steps->len - 1);
    bool has_markers = false;
    EACH (const MarkedFile, marked, review->marked)
        has_markers |= g_hash_table_contains(before, marked->fingerprint);
    resolution_restore(review->conflicts, before);
    put_on_record(desk, before);
    if (has_markers)
        desk_reread(desk, NULL);
}

/* The question of what is mine. Its first answers are these, and the rest are `names`. */
enum { MINE_BRANCH, MINE_NOTHING, MINE_FIRST_NAME };

typedef struct {
    Desk *desk;
    void (*then)(Desk *desk);
    GPtrArray *names;
} MineQuestion;

static void free_question(void *data)
{
    MineQuestion *question = data;
    g_ptr_array_unref(question->names);
    g_free(question);
}

static void decide_mine_only(Desk *desk)
{
    decide_many(desk, ALL_ERRORS, KEEP_THEIRS);
}

static bool claim_branch(Desk *desk, const char *revision, void (*then)(Desk *), GError **error)
{
    if (!*revision)
        return fail(error, "type a git revision");
    desk_claim(desk, (Names)desk->reading->mine, revision, then);
    return true;
}

static bool accept_base(void *desk, const char *text, GError **error)
{
    return claim_branch(desk, text, NULL, error);
}

static bool accept_base_and_decide(void *desk, const char *text, GError **error)
{
    return claim_branch(desk, text, decide_mine_only, error);
}

static void ask_base(const MineQuestion *question)
{
    Desk *desk = question->desk;
    dialog_prompt(desk->tui,
                  &(Prompt){.title = "My branch",
                            .hint = "The rows that this branch adds to a git revision are mine.",
                            .text = desk->reading->base ? desk->reading->base : "origin/main",
                            .accept = question->then ? accept_base_and_decide : accept_base,
                            .owner = desk});
}

static void toggle_mine(const MineQuestion *question, const char *name)
{
    const Reading *reading = question->desk->reading;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **known = reading->mine; known && *known; known++)
        if (!g_str_equal(*known, name))
            g_strv_builder_add(builder, *known);
    if (!names_have((Names)reading->mine, name))
        g_strv_builder_add(builder, name);
    g_auto(GStrv) mine = g_strv_builder_end(builder);
    desk_claim(question->desk, (Names)mine, reading->base, question->then);
}

static void choose_mine(void *owner, int index)
{
    const MineQuestion *question = owner;
    if (index == MINE_BRANCH)
        ask_base(question);
    else if (index == MINE_NOTHING)
        desk_claim(question->desk, NULL, NULL, NULL);
    else
        toggle_mine(question, question->names->pdata[index - MINE_FIRST_NAME]);
}

static void offer(Picker *picker, MineQuestion *question, const char *name, const char *detail)
{
    if (g_ptr_array_find_with_equal_func(question->names, name, g_str_equal, NULL))
        return;
    bool is_mine = names_have((Names)question->desk->reading->mine, name);
    g_autofree char *line = g_strconcat(is_mine ? "[x] " : "[ ] ", name, NULL);
    g_ptr_array_add(question->names, g_strdup(name));
    picker_add(picker, line, detail, false);
}

static void ask_mine(Desk *desk, void (*then)(Desk *desk))
{
    MineQuestion *question = g_new(MineQuestion, 1);
    *question =
        (MineQuestion){.desk = desk, .then = then, .names = g_ptr_array_new_with_free_func(g_free)};
    Picker *picker = dialog_picker(desk->tui, "Which files are mine?", choose_mine, question);
    picker_own(picker, free_question);
    picker_add(picker, "What my branch adds…", "asks git", false);
    picker_add(picker, "None", "", false);
    for (int by_file = 0; by_file < 2; by_file++)
        EACH (const ConflictGroup, group, desk->reading->review->conflicts->groups) {
            const Conflict *conflict = group->conflicts->pdata[0];
            for (int i = 0; i < conflict->count; i++) {
                const TunedFile *file = conflict_row(conflict, i)->file;
                offer(picker, question, by_file ? source_file_name(file->source) : file->model,
                      by_file ? "file" : "model");
            }
        }
}

void decide_ask_mine(Desk *desk)
{
    ask_mine(desk, NULL);
}

static const struct {
    const char *name, *detail;
    Scope scope;
    int keep;
} policies[] = {
    {"recommended", "the lowest time that can be trusted", ALL_ERRORS, KEEP_RECOMMENDED},
    {"fastest", "aiter's rule: the lowest time, true or not", ALL_ERRORS, KEEP_FASTEST},
    {"mine-only", "change no file but mine", ALL_ERRORS, KEEP_THEIRS},
    {"recommended, for all", "also duplicates that aiter tolerates", ALL_KEYS, KEEP_RECOMMENDED},
};

static void choose_policy(void *owner, int index)
{
    Desk *desk = owner;
    const Reading *reading = desk->reading;
    if (policies[index].keep == KEEP_THEIRS && !names_count((Names)reading->mine) && !reading->base)
        ask_mine(desk, decide_mine_only);
    else
        decide_many(desk, policies[index].scope, policies[index].keep);
}

void decide_ask_policy(Desk *desk)
{
    Picker *picker = dialog_picker(desk->tui, "Decide every key by a policy", choose_policy, desk);
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++)
        picker_add(picker, policies[i].name, policies[i].detail, false);
}
