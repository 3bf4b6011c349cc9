#include "store/tables/conflicts.h"

#include "store/tables/row.h"

#include <math.h>

/* Keeps a key with thousands of rows from taking quadratic time. */
#define MAX_PAIRS_PER_ROW 16

/* aiter fills a missing _tag column with 0, which differs from an empty cell. */
static bool lacks_tag(const TunedRow *row)
{
    return sheet_column(row->file->sheet, "_tag") < 0;
}

static ClashLevel pair_level(const TunedRow *a, const TunedRow *b, const char **consequence)
{
    const TunedTable *table = a->file->table;
    bool same_gfx_cell = a->blank_gfx == b->blank_gfx;
    if (table->checked_on_merge && table->files->len > 1 && same_gfx_cell &&
        lacks_tag(a) == lacks_tag(b)) {
        *consequence = a->file->has_us || b->file->has_us
                           ? "aiter keeps the lowest us, rewrites the files and raises"
                           : "aiter raises";
        return CLASH_ERROR;
    }
    if (!tuned_rows_agree(a, b, table->kind->lookup_adds))
        return CLASH_NONE;
    if (table->kind->repeats == REPEAT_RAISES && same_gfx_cell && !tuned_rows_equal(a, b)) {
        *consequence = "aiter's merge misses them, and its lookup raises";
        return CLASH_ERROR;
    }
    *consequence = table->kind->repeats == REPEAT_FASTEST_WINS
                       ? "aiter's merge misses them, and the lowest us runs"
                       : "aiter's merge misses them, and only one runs";
    return CLASH_WARNING;
}

ClashLevel conflict_level(const TunedRow *first, const char **consequence)
{
    ClashLevel worst = CLASH_NONE;
    for (const TunedRow *a = first; a && worst < CLASH_ERROR; a = a->next) {
        int reach = MAX_PAIRS_PER_ROW;
        for (const TunedRow *b = a->next; b && reach-- > 0; b = b->next) {
            const char *effect = NULL;
            ClashLevel level = pair_level(a, b, &effect);
            if (level > worst) {
                worst = level;
                *consequence = effect;
            }
        }
    }
    return worst;
}

Conflict *conflict_new(const TunedRow *first, const Ownership *ownership)
{
    Conflict *conflict = g_new0(Conflict, 1);
    GArray *contenders = g_array_new(FALSE, FALSE, sizeof(Contender));
    for (const TunedRow *row = first; row; row = row->next) {
        Contender contender = {.row = row,
                               .mine = ownership_has_row(ownership, row),
                               .in_my_file = ownership_has_file(ownership, row->file),
                               .measured_us = NAN};
        g_array_append_val(contenders, contender);
    }
    conflict->count = (int)contenders->len;
    conflict->contenders = (Contender *)g_array_free(contenders, FALSE);
    conflict->is_error = conflict_level(first, &conflict->consequence) == CLASH_ERROR;
    conflict->kept = -1;
    conflict_recommend(conflict);
    return conflict;
}

void conflict_free(Conflict *conflict)
{
    if (!conflict)
        return;
    g_free(conflict->contenders);
    g_free(conflict->reason);
    g_free(conflict);
}

static void group_free(gpointer data)
{
    ConflictGroup *group = data;
    g_ptr_array_unref(group->conflicts);
    g_free(group);
}

static bool belongs(const ConflictGroup *group, const Conflict *conflict)
{
    const Conflict *member = group->conflicts->pdata[0];
    bool alike = member->count == conflict->count && member->is_error == conflict->is_error;
    for (int i = 0; alike && i < member->count; i++)
        alike = conflict_row(member, i)->file == conflict_row(conflict, i)->file;
    return alike;
}

static void group_shape(Conflicts *conflicts, const TunedShape *shape, const Ownership *ownership)
{
    guint first_group = conflicts->groups->len;
    EACH (const TunedRow, row, shape->rows) {
        const char *consequence = NULL;
        if (row->first != row || conflict_level(row, &consequence) == CLASH_NONE)
            continue;
        Conflict *conflict = conflict_new(row, ownership);
        guint at = first_group;
        while (at < conflicts->groups->len && !belongs(conflicts->groups->pdata[at], conflict))
            at++;
        if (at == conflicts->groups->len) {
            ConflictGroup *group = g_new(ConflictGroup, 1);
            group->table = shape->table;
            group->conflicts = g_ptr_array_new_with_free_func((GDestroyNotify)conflict_free);
            group->is_error = conflict->is_error;
            g_ptr_array_add(conflicts->groups, group);
        }
        g_ptr_array_add(((ConflictGroup *)conflicts->groups->pdata[at])->conflicts, conflict);
    }
}

static int errors_first(gconstpointer a, gconstpointer b)
{
    return (*(const ConflictGroup *const *)b)->is_error -
           (*(const ConflictGroup *const *)a)->is_error;
}

Conflicts *conflicts_find(const TunedTree *tree, const Ownership *ownership)
{
    Conflicts *conflicts = g_new(Conflicts, 1);
    *conflicts = (Conflicts){.tree = tree,
                             .groups = g_ptr_array_new_with_free_func(group_free),
                             .all = g_ptr_array_new(),
                             .blocked = g_ptr_array_new()};
    EACH (TunedTable, table, tree->tables) {
        if (tuned_obstacle(table)) {
            g_ptr_array_add(conflicts->blocked, table);
            continue;
        }
        EACH (const TunedShape, shape, table->shapes)
            group_shape(conflicts, shape, ownership);
    }
    g_ptr_array_sort(conflicts->groups, errors_first);
    EACH (const ConflictGroup, group, conflicts->groups)
        g_ptr_array_extend(conflicts->all, group->conflicts, NULL, NULL);
    return conflicts;
}

void conflicts_free(Conflicts *conflicts)
{
    if (!conflicts)
        return;
    g_ptr_array_unref(conflicts->all);
    g_ptr_array_unref(conflicts->groups);
    g_ptr_array_unref(conflicts->blocked);
    g_free(conflicts);
}

static double fresh_time(const TunedRow *row, const TunedTable *timings)
{
    double us = NAN;
    EACH (const TunedShape, shape, timings->shapes) {
        if (!tuned_rows_agree(shape->rows->pdata[0], row, NAMES("gfx", "cu_num")))
            continue;
        EACH (const TunedRow, fresh, shape->rows)
            if (fresh->size == row->size && !fresh->doubts &&
                tuned_rows_agree(fresh, row, (Names)row->file->table->fields) &&
                tuned_rows_same_kernel(fresh, row))
                us = fmin(us, fresh->us);
    }
    return us;
}

int conflicts_take_timings(Conflicts *conflicts, const TunedTree *timings)
{
    int decided = 0;
    EACH (Conflict, conflict, conflicts->all) {
        const TunedTable *table = tree_table(timings, conflict_row(conflict, 0)->file->table->name);
        for (int i = 0; table && i < conflict->count; i++)
            conflict->contenders[i].measured_us = fresh_time(conflict_row(conflict, i), table);
        conflict_recommend(conflict);
        decided += conflict->basis == BASIS_MEASURED;
    }
    return decided;
}

bool conflict_drops(const Conflict *conflict, int contender)
{
    return conflict->kept >= 0 && contender != conflict->kept &&
           (!conflict->mine_only || conflict->contenders[contender].in_my_file);
}

bool conflict_is_settled(const Conflict *conflict)
{
    int left = 0;
    for (int i = 0; i < conflict->count; i++)
        left += !conflict_drops(conflict, i);
    return left == 1;
}

void conflict_keep(Conflict *conflict, int contender)
{
    conflict->kept = contender;
    conflict->mine_only = false;
}

void conflicts_decide(Conflicts *conflicts, Policy policy, bool with_warnings)
{
    EACH (Conflict, conflict, conflicts->all)
        if (conflict->kept < 0 && (conflict->is_error || with_warnings))
            conflict_decide(conflict, policy);
}

bool conflicts_keep_row(Conflicts *conflicts, const TunedRow *row)
{
    EACH (Conflict, conflict, conflicts->all)
        for (int i = 0; i < conflict->count; i++)
            if (conflict_row(conflict, i) == row) {
                conflict_keep(conflict, i);
                return true;
            }
    return false;
}

bool policy_parse(const char *name, Policy *policy, GError **error)
{
    int index = names_find(NAMES("recommended", "fastest", "mine-only"), name);
    *policy = (Policy)MAX(index, 0);
    return index >= 0 ||
           fail(error, "no policy is called %s; there are recommended, fastest and mine-only",
                name);
}

char *conflict_contender_name(const Conflict *conflict, int contender)
{
    const TunedRow *row = conflict_row(conflict, contender);
    for (int i = 0; i < conflict->count; i++)
        if (i != contender && g_str_equal(conflict_row(conflict, i)->file->model, row->file->model))
            return g_strdup_printf("%s:%d", row->file->model, row->cells->line);
    return g_strdup(row->file->model);
}

char *conflict_group_title(const ConflictGroup *group)
{
    return tuned_row_series(conflict_row(group->conflicts->pdata[0], 0));
}

char *conflict_group_models(const ConflictGroup *group)
{
    const Conflict *first = group->conflicts->pdata[0];
    GString *text = g_string_new(conflict_row(first, 0)->file->model);
    for (int i = 1; i < first->count; i++)
        if (conflict_row(first, i)->file != conflict_row(first, i - 1)->file)
            g_string_append_printf(text, " and %s", conflict_row(first, i)->file->model);
    return g_string_free(text, FALSE);
}
