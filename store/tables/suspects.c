#include "store/tables/suspects.h"

#include "store/tables/lookup.h"
#include "store/tables/prose.h"
#include "store/tables/rewrite.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

#include <inttypes.h>

/* Past aiter's last token tier. Above it, only sizes that pad to a tuned one are served apart. */
#define SCAN_LIMIT (INT64_C(1) << 18)
#define WIDEST_GRAIN 128

static void suspect_free(gpointer data)
{
    Suspect *suspect = data;
    g_ptr_array_unref(suspect->rows);
    g_free(suspect);
}

static void examine(GPtrArray *suspects, const TunedSeries *series)
{
    Suspect *suspect = NULL;
    EACH (TunedRow, row, series->rows) {
        if (!row->doubts || tuned_row_is_duplicate(row))
            continue;
        if (!suspect) {
            suspect = g_new(Suspect, 1);
            *suspect = (Suspect){.series = series, .rows = g_ptr_array_new(), .worst = row};
            g_ptr_array_add(suspects, suspect);
        }
        g_ptr_array_add(suspect->rows, row);
        if (row == series->impossible)
            suspect->worst = row;
    }
}

GPtrArray *suspects_find(const TunedTree *tree)
{
    GPtrArray *suspects = g_ptr_array_new_with_free_func(suspect_free);
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            for (guint i = 0; file->has_us && i < file->series->len; i++)
                examine(suspects, file->series->pdata[i]);
    return suspects;
}

const Suspect *suspects_holding(const GPtrArray *suspects, const TunedRow *row)
{
    EACH (const Suspect, suspect, suspects)
        if (suspect->series == row->series)
            return suspect;
    return NULL;
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* The last size of each stretch within which the serving row cannot change. */
static GArray *stretch_ends(const TunedTable *table)
{
    GArray *ends = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (int64_t size = 1; size <= SCAN_LIMIT; size++)
        g_array_append_val(ends, size);
    for (int64_t size = 2 * SCAN_LIMIT; size < 4 * (int64_t)TUNED_MAX_DIM; size *= 2)
        g_array_append_val(ends, size);
    EACH (const TunedShape, shape, table->shapes)
        EACH (const TunedRow, row, shape->rows)
            if (row->size > SCAN_LIMIT)
                g_array_append_vals(
                    ends, (int64_t[]){row->size - WIDEST_GRAIN, row->size - 1, row->size}, 3);
    g_array_sort(ends, compare_sizes);
    return ends;
}

GArray *suspect_preview(const Suspect *suspect)
{
    const TunedTable *table = suspect->series->file->table;
    g_autoptr(json_t) query = query_of_row(suspect->worst);
    g_autoptr(Dispatch) before = dispatch_new(table, query, NULL);
    g_autoptr(Dispatch) after = dispatch_new(table, query, suspect->rows);
    g_autoptr(GArray) ends = stretch_ends(table);
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Rerouting));
    int64_t done = 0;
    for (guint i = 0; i < ends->len; done = g_array_index(ends, int64_t, i++)) {
        int64_t size = g_array_index(ends, int64_t, i);
        Rerouting range = {.from = done + 1,
                           .to = i + 1 < ends->len ? size : INT64_MAX,
                           .then = dispatch_serve(after, size).row};
        if (size == done || range.then == dispatch_serve(before, size).row)
            continue;
        Rerouting *last = ranges->len ? &g_array_index(ranges, Rerouting, ranges->len - 1) : NULL;
        if (last && last->to == done && last->then == range.then)
            last->to = range.to;
        else
            g_array_append_val(ranges, range);
    }
    return ranges;
}

char *rerouting_range(const Rerouting *rerouting)
{
    if (rerouting->to == INT64_MAX)
        return g_strdup_printf("%" PRId64 " and up", rerouting->from);
    if (rerouting->to == rerouting->from)
        return g_strdup_printf("%" PRId64, rerouting->from);
    return g_strdup_printf("%" PRId64 "-%" PRId64, rerouting->from, rerouting->to);
}

bool suspect_drop(const Suspect *suspect, Change *change, GError **error)
{
    const TunedFile *file = suspect->series->file;
    if (!tuned_is_sound(file->table, error))
        return false;
    g_autoptr(Rewrite) rewrite = rewrite_new(file, NULL);
    EACH (const TunedRow, row, suspect->rows)
        rewrite_delete(rewrite, row);
    rewrite_add_to(rewrite, change);
    return true;
}

char *suspect_message(const Suspect *suspect, const GArray *preview)
{
    const TunedFile *file = suspect->series->file;
    const char *size = tuned_size_name(file->table);
    g_autofree char *series = tuned_row_series(suspect->worst);
    g_autofree char *doubts = trust_explain(suspect->worst);
    GString *out = g_string_new(NULL);
    g_autofree char *why = g_strdup_printf("In %s, %s, line %d %s.", file->table->name, series,
                                           suspect->worst->cells->line, doubts);
    g_string_printf(out, "Drop %d suspect row%s of %s\n\n", PLURAL(suspect->rows->len),
                    file->model);
    prose_append(out, "", why);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < preview->len; i++) {
        const Rerouting *rerouting = &g_array_index(preview, Rerouting, i);
        const TunedRow *then = rerouting->then;
        g_autofree char *range = rerouting_range(rerouting);
        g_string_append_printf(out, "- %s = %s will run ", size, range);
        if (then)
            g_string_append_printf(out, "%s's row for %s = %" PRId64 ".\n", then->file->model, size,
                                   then->size);
        else
            g_string_append(out, "aiter's default kernel.\n");
    }
    g_string_append(out, preview->len ? "" : "No call reaches these rows.\n");
    return g_string_free(out, FALSE);
}
