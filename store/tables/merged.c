#include "store/tables/merged.h"

#include "store/tables/conflicts.h"
#include "store/tables/rewrite.h"
#include "store/tables/row.h"

bool merged_suits_aiter(const TunedTable *table, GError **error)
{
    if (table->guessed)
        return fail(error, "the columns of %s fit several families; name one with --table",
                    table->guessed->name);
    EACH (const TunedShape, shape, table->shapes)
        EACH (const TunedRow, row, shape->rows)
            if (tuned_row_is_kdecks(row))
                return fail(error,
                            "%s:%d names one of kdeck's kernels, which would make aiter fail; use "
                            "those through `kdeck emit`",
                            row->file->name, row->cells->line);
    return tuned_is_sound(table, error);
}

bool merged_is_exportable(const TunedTable *table, GError **error)
{
    if (!merged_suits_aiter(table, error))
        return false;
    EACH (const TunedShape, shape, table->shapes)
        EACH (const TunedRow, row, shape->rows) {
            const char *consequence = NULL;
            if (row->first != row || conflict_level(row, &consequence) != CLASH_ERROR)
                continue;
            g_autofree char *key = tuned_row_key(row);
            return fail(error,
                        "%s has a duplicate key, %s, at %s:%d and %s:%d; settle it with `kdeck "
                        "resolve`",
                        table->name, key, row->file->name, row->cells->line, row->next->file->name,
                        row->next->cells->line);
        }
    return true;
}

/* As aiter orders them: a new column goes in before tflops. Each gets aiter's spelling. */
GStrv merged_columns(const TunedTable *table)
{
    g_auto(GStrv) spellings = tuned_known_columns(table);
    GPtrArray *columns = g_ptr_array_new();
    g_ptr_array_add(columns, g_strdup("gfx"));
    g_ptr_array_add(columns, NULL);
    EACH (const TunedFile, file, table->files)
        for (int i = 0; i < file->sheet->header.cell_count; i++) {
            const char *name = file->sheet->header.cells[i];
            int known = names_find((Names)spellings, name);
            int at = file->order > 0 ? names_find((Names)columns->pdata, "tflops") : -1;
            if (*name && !names_have((Names)columns->pdata, name))
                g_ptr_array_insert(columns, at >= 0 ? at : (int)columns->len - 1,
                                   g_strdup(known >= 0 ? spellings[known] : name));
        }
    return (GStrv)g_ptr_array_free(columns, FALSE);
}

static bool is_superseded(const TunedRow *row)
{
    const char *consequence = NULL;
    if (conflict_level(row->first, &consequence) == CLASH_NONE)
        return false;
    g_autoptr(Conflict) conflict = conflict_new(row->first, NULL);
    return conflict_row(conflict, conflict->recommended) != row;
}

MergedTable merged_render(const TunedTable *table)
{
    MergedTable merged = {0};
    g_auto(GStrv) columns = merged_columns(table);
    GString *out = g_string_new(NULL);
    rewrite_append_names(out, (Names)columns);
    EACH (const TunedFile, file, table->files)
        for (int i = 0; i < file->row_count; i++) {
            bool superseded = is_superseded(&file->rows[i]);
            ++*(superseded ? &merged.left_out : &merged.rows);
            if (!superseded)
                rewrite_append_row(out, &file->rows[i], (Names)columns);
        }
    merged.bytes = g_string_free_to_bytes(out);
    return merged;
}
