#include "store/tables/resolution.h"

#include "store/tables/prose.h"
#include "store/tables/rewrite.h"
#include "store/tables/row.h"

#include <math.h>

static void tally_loss(ResolutionTally *tally, const Conflict *conflict)
{
    const TunedRow *kept = conflict_row(conflict, conflict->kept);
    const TunedRow *best = conflict_row(conflict, conflict->recommended);
    if (best->doubts || tuned_rows_same_kernel(kept, best))
        return;
    tally->distrusted_kept += kept->doubts != 0;
    if (kept->doubts || kept->us <= best->us)
        return;
    tally->slower++;
    tally->slowdown += log(kept->us / best->us);
    tally->worst = MAX(tally->worst, kept->us / best->us);
}

ResolutionTally resolution_tally(const Conflicts *conflicts)
{
    ResolutionTally tally = {.worst = 1};
    EACH (const Conflict, conflict, conflicts->all) {
        for (int i = 0; i < conflict->count; i++)
            tally.rows_dropped += conflict_drops(conflict, i);
        if (!conflict_is_settled(conflict)) {
            ++*(conflict->is_error ? &tally.errors_left : &tally.warnings_left);
            continue;
        }
        tally.settled++;
        tally.unlike_aiter += conflict->kept != conflict->fastest;
        tally.worth_measuring += conflict->worth_measuring;
        tally_loss(&tally, conflict);
    }
    tally.slowdown = exp(tally.slowdown / MAX(tally.slower, 1));
    return tally;
}

GStrv resolution_remarks(const ResolutionTally *tally)
{
    GPtrArray *lines = g_ptr_array_new();
    if (tally->slower)
        g_ptr_array_add(lines,
                        g_strdup_printf("this gives up speed on %d key%s: %.2fx the time "
                                        "(geometric mean), at worst %.2fx",
                                        PLURAL(tally->slower), tally->slowdown, tally->worst));
    if (tally->distrusted_kept)
        g_ptr_array_add(
            lines, g_strdup_printf("this keeps a distrusted row over a trusted one for %d key%s",
                                   PLURAL(tally->distrusted_kept)));
    if (tally->unlike_aiter)
        g_ptr_array_add(lines, g_strdup_printf("aiter's rule, the lowest us, would keep another "
                                               "row for %d of %d key%s",
                                               tally->unlike_aiter, PLURAL(tally->settled)));
    if (tally->worth_measuring)
        g_ptr_array_add(lines,
                        g_strdup_printf("close or doubtful, and worth timing afresh: %d key%s",
                                        PLURAL(tally->worth_measuring)));
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

void resolution_add_to(const Conflicts *conflicts, Change *change)
{
    g_autoptr(GHashTable) rewrites =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rewrite_free);
    EACH (const Conflict, conflict, conflicts->all)
        for (int i = 0; conflict->kept >= 0 && i < conflict->count; i++) {
            const TunedRow *row = conflict_row(conflict, i);
            if (!g_hash_table_contains(rewrites, row->file))
                g_hash_table_insert(rewrites, (gpointer)row->file, rewrite_new(row->file, NULL));
            if (conflict_drops(conflict, i))
                rewrite_delete(g_hash_table_lookup(rewrites, row->file), row);
        }
    EACH (const TunedTable, table, conflicts->tree->tables)
        EACH (const TunedFile, file, table->files)
            if (g_hash_table_contains(rewrites, file))
                rewrite_add_to(g_hash_table_lookup(rewrites, file), change);
}

char *resolution_subject(const Conflicts *conflicts)
{
    const TunedTable *table = NULL;
    int keys = 0, tables = 0;
    EACH (const TunedTable, candidate, conflicts->tree->tables) {
        int before = keys;
        EACH (const Conflict, conflict, conflicts->all)
            keys += conflict->kept >= 0 && conflict_row(conflict, 0)->file->table == candidate;
        tables += keys > before;
        table = keys > before ? candidate : table;
    }
    g_autofree char *where =
        tables == 1 ? g_strdup(table->name) : g_strdup_printf("%d tuned tables", tables);
    return g_strdup_printf("Resolve %d duplicate key%s in %s", PLURAL(keys), where);
}

/* Keys with the same outcome share a line of the message. */
static int outcome(const Conflict *conflict)
{
    int cause = conflict->kept == conflict->recommended ? (int)conflict->basis
                : conflict->mine_only                   ? BASIS_NO_TRUST + 1
                                                        : BASIS_NO_TRUST + 2;
    return conflict->kept * (BASIS_NO_TRUST + 3) + cause;
}

static char *describe_gain(const GPtrArray *alike)
{
    double least = INFINITY, most = 0;
    EACH (const Conflict, conflict, alike) {
        const TunedRow *kept = conflict_row(conflict, conflict->kept);
        double next = INFINITY;
        for (int i = 0; i < conflict->count; i++)
            if (!conflict_row(conflict, i)->doubts &&
                !tuned_rows_same_kernel(conflict_row(conflict, i), kept))
                next = MIN(next, conflict_row(conflict, i)->us);
        least = MIN(least, next / kept->us);
        most = MAX(most, next / kept->us);
    }
    return g_strdup_printf("%.2fx to %.2fx as fast, by the stored times", least, most);
}

static char *describe_cause(const GPtrArray *alike)
{
    const Conflict *first = alike->pdata[0];
    if (first->kept != first->recommended)
        return g_strdup(first->mine_only                ? "to leave other models' files as they are"
                        : first->kept == first->fastest ? "it has the lowest stored time"
                                                        : "the author's choice");
    if (alike->len == 1 || first->basis == BASIS_SAME_KERNEL)
        return g_strdup(first->reason);
    if (first->basis == BASIS_TIME)
        return describe_gain(alike);
    return g_strconcat(first->basis == BASIS_TRUST ? "the dropped times cannot be trusted; " : "",
                       "for one, ", first->reason, NULL);
}

static char *describe_kept(const Conflict *conflict)
{
    const TunedFile *file = conflict_row(conflict, conflict->kept)->file;
    int place = 0, rows = 0;
    for (int i = 0; i < conflict->count; i++) {
        rows += conflict_row(conflict, i)->file == file;
        place = i == conflict->kept ? rows : place;
    }
    return rows > 1 ? g_strdup_printf("%s's row %d of %d", file->model, place, rows)
                    : g_strdup(file->model);
}

static void describe_outcome(GString *out, const GPtrArray *alike)
{
    const Conflict *first = alike->pdata[0];
    const TunedFile *file = conflict_row(first, first->kept)->file;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    EACH (const Conflict, conflict, alike)
        g_ptr_array_add(rows, (gpointer)conflict_row(conflict, 0));
    g_autofree char *sizes = tuned_rows_sizes(rows);
    g_autofree char *cause = describe_cause(alike);
    g_autofree char *which = describe_kept(first);
    g_autofree char *text = g_strdup_printf("Keep %s at %s = %s: %s.", which,
                                            tuned_size_name(file->table), sizes, cause);
    prose_append(out, "- ", text);
}

static void describe_group(GString *out, const ConflictGroup *group)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    EACH (Conflict, conflict, group->conflicts)
        if (conflict->kept >= 0)
            g_ptr_array_add(left, conflict);
    if (!left->len)
        return;
    g_autofree char *title = conflict_group_title(group);
    g_autofree char *models = conflict_group_models(group);
    g_autofree char *heading = g_strdup_printf("%s, %s, %d key%s in %s:", group->table->name, title,
                                               PLURAL(left->len), models);
    g_string_append_c(out, '\n');
    prose_append(out, "", heading);
    while (left->len) {
        g_autoptr(GPtrArray) alike = g_ptr_array_new();
        g_autoptr(GPtrArray) pending = g_steal_pointer(&left);
        left = g_ptr_array_new();
        EACH (Conflict, conflict, pending)
            g_ptr_array_add(outcome(conflict) == outcome(pending->pdata[0]) ? alike : left,
                            conflict);
        describe_outcome(out, alike);
    }
}

char *resolution_message(const Conflicts *conflicts)
{
    g_autofree char *subject = resolution_subject(conflicts);
    GString *out = g_string_new(subject);
    g_string_append_c(out, '\n');
    EACH (const ConflictGroup, group, conflicts->groups)
        describe_group(out, group);
    return g_string_free(out, FALSE);
}

static char *fingerprint(const Conflict *conflict)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int i = 0; i < conflict->count; i++) {
        const TunedRow *row = conflict_row(conflict, i);
        g_autofree char *text = tuned_row_text(row);
        g_string_append_printf(rows, "%s\n%s\n", row->file->source->path, text);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, rows->str, (gssize)rows->len);
}

/* A mine-only decision that leaves a clash depends on whose files are whose, so it is not kept. */
void resolution_record(const Conflict *conflict, GHashTable *decisions)
{
    g_hash_table_insert(decisions, fingerprint(conflict),
                        GINT_TO_POINTER(conflict_is_settled(conflict) ? conflict->kept : -1));
}

int resolution_restore(Conflicts *conflicts, GHashTable *decisions)
{
    int restored = 0;
    EACH (Conflict, conflict, conflicts->all) {
        g_autofree char *key = fingerprint(conflict);
        gpointer kept = NULL;
        if (g_hash_table_lookup_extended(decisions, key, NULL, &kept) &&
            GPOINTER_TO_INT(kept) >= -1 && GPOINTER_TO_INT(kept) < conflict->count) {
            conflict_keep(conflict, GPOINTER_TO_INT(kept));
            restored++;
        }
    }
    return restored;
}
