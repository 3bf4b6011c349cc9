#include "tuner/shape_list.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/list_subject.h"

#define FAMILY_COLUMN "family"

enum { MAX_REASONS = 6 };

/* aiter's columns, then those that are named after the family's own fields. */
static bool read_fields(const ListSubject *subject, const Sheet *sheet, const SheetRow *row,
                        json_t *fields, char **uncovered, GError **error)
{
    const Counterpart *counterpart = subject->counterpart.table ? &subject->counterpart : NULL;
    if (counterpart && !counterpart_read(counterpart, sheet, row, fields, uncovered, error))
        return false;
    for (int i = 0; i < family_field_count(subject->family); i++) {
        const char *name = subject->family->fields[i].name;
        const char *cell = sheet_cell(row, list_field_column(sheet, subject->family, i));
        if (*cell && !(counterpart && counterpart_links(counterpart, name)))
            json_object_set_new(fields, name, json_text(cell));
    }
    const char *needed = subject->named ? NULL : subject->counterpart.unguessable;
    if (needed && !*uncovered && !json_object_get(fields, needed))
        *uncovered = g_strdup(subject->counterpart.unguessable_note);
    return true;
}

/* A row that is well formed but outside the family's contract sets `uncovered`. */
static bool read_row(const ListSubject *subject, const Sheet *sheet, const SheetRow *row,
                     Workload *workload, char **uncovered, GError **error)
{
    if (row->cell_count > sheet->header.cell_count && *row->cells[row->cell_count - 1])
        return fail(error, "%d cells under %d headings", row->cell_count, sheet->header.cell_count);
    g_autoptr(json_t) fields = json_object();
    if (!read_fields(subject, sheet, row, fields, uncovered, error))
        return false;
    const Family *family = workload->family = subject->family;
    workload->shape = shape_defaults(family);
    bool has_sizes = true;
    for (int i = 0; i < family_field_count(family); i++) {
        const char *text = json_get_text(fields, family->fields[i].name);
        if (*text && !shape_set(family, &workload->shape, i, text, error))
            return false;
        has_sizes &= *text || i >= family_size_count(family);
    }
    if (has_sizes && !*uncovered && family->refuse)
        *uncovered = g_strdup(family->refuse(&workload->shape));
    return (has_sizes && *uncovered) || shape_check(family, &workload->shape, error);
}

bool shape_of_tuned_row(const TunedRow *row, Workload *workload, GError **error)
{
    const TunedTable *table = row->file->table;
    const Counterpart *exported = counterpart_of_export(table->name);
    ListSubject subject = {0};
    if (table->kind->is_kdeck && !exported) {
        if (!list_subject_find(row->file->sheet, NULL, &subject, error))
            return false;
    } else if (table->guessed == row->file->source) {
        return fail(error, "%s does not tell its table; give it the name that aiter would",
                    row->file->name);
    } else if (!list_subject_of_table(exported ? exported->table : table->name, &subject)) {
        return fail(error, "kdeck has no family for aiter's %s", table->name);
    }
    g_autofree char *uncovered = NULL;
    return read_row(&subject, row->file->sheet, row->cells, workload, &uncovered, error) &&
           (!uncovered || fail(error, "%s", uncovered));
}

static Sheet *read_sheet(const char *path, GError **error)
{
    g_autoptr(GPtrArray) headings = g_ptr_array_new();
    for (const Family *const *family = catalog_families(); *family; family++)
        for (const Field *field = (*family)->fields; field->name; field++)
            g_ptr_array_add(headings, (gpointer)field->name);
    g_ptr_array_add(headings, NULL);
    return sheet_read(path, (const char *const *)headings->pdata, error);
}

/* `skipped` holds, by reason, the lines that were skipped for it. */
static void skip_row(json_t *skipped, const char *reason, int line)
{
    g_autofree char *valid = g_utf8_make_valid(reason, -1);
    bool has_room = json_object_get(skipped, valid) || json_object_size(skipped) < MAX_REASONS;
    const char *key = has_room ? valid : "other things that the family does not cover";
    if (!json_object_get(skipped, key))
        json_object_set_new(skipped, key, json_array());
    json_array_append_new(json_object_get(skipped, key), json_integer(line));
}

static void note_skipped(ShapeList *list, const Sheet *sheet, json_t *skipped)
{
    const char *reason = NULL;
    json_t *lines = NULL;
    json_object_foreach (skipped, reason, lines)
        g_ptr_array_add(list->notes,
                        g_strdup_printf("skipped %d of %d row%s of %s, the first on line %d: %s",
                                        (int)json_array_size(lines), PLURAL(sheet->row_count),
                                        sheet->name,
                                        (int)json_integer_value(json_array_get(lines, 0)), reason));
}

/* Under a column of labels, such as gfx, a spreadsheet's sums would pass for sizes. */
static bool is_total(const SheetRow *row)
{
    return g_regex_match_simple("^(grand |sub)?totals?:?$", sheet_cell(row, 0),
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* With a family column, each row has its own subject, and `only` picks among them. */
static bool read_rows(ShapeList *list, const Sheet *sheet, ListSubject subject, const Family *only,
                      GError **error)
{
    int family_column = sheet_column(sheet, FAMILY_COLUMN);
    g_autoptr(json_t) skipped = json_object();
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (const SheetRow *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        if (is_total(row)) {
            skip_row(skipped, "a total is not a shape", row->line);
            continue;
        }
        const Family *family = family_column < 0
                                   ? subject.family
                                   : catalog_family(sheet_cell(row, family_column), error);
        if (family && family_column >= 0)
            subject = list_subject_named(family);
        Workload workload = {0};
        g_autofree char *uncovered = NULL;
        if (!family || !read_row(&subject, sheet, row, &workload, &uncovered, error)) {
            g_prefix_error(error, "%s:%d: ", sheet->name, row->line);
            return false;
        }
        if (only && family != only)
            continue;
        if (uncovered)
            skip_row(skipped, uncovered, row->line);
        else if (g_hash_table_add(seen, g_bytes_new(&workload, offsetof(Workload, seed))))
            g_array_append_val(list->workloads, workload);
    }
    note_skipped(list, sheet, skipped);
    return true;
}

static void *fail_empty(const ShapeList *list, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    EACH (const char, note, list->notes)
        g_string_append_printf(text, "%s%s", text->len ? "; " : "", note);
    return text->len ? fail_null(error, "nothing to tune: %s", text->str)
                     : fail_null(error, "%s lists no shapes", path);
}

ShapeList *shape_list_read(const char *path, const Family *family, GError **error)
{
    g_autoptr(Sheet) sheet = read_sheet(path, error);
    ListSubject subject = {0};
    if (!sheet || (sheet_column(sheet, FAMILY_COLUMN) < 0 &&
                   !list_subject_find(sheet, family, &subject, error)))
        return NULL;
    g_autoptr(ShapeList) list = g_new(ShapeList, 1);
    *list = (ShapeList){g_array_new(FALSE, FALSE, sizeof(Workload)),
                        g_ptr_array_new_with_free_func(g_free)};
    if (!read_rows(list, sheet, subject, family, error))
        return NULL;
    if (!list->workloads->len)
        return fail_empty(list, path, error);
    if (subject.overruled)
        g_ptr_array_add(list->notes,
                        g_strdup_printf("%s is a list of aiter's %s; its sizes are tuned as %s, "
                                        "the family that was named",
                                        path, subject.overruled, subject.family->name));
    return g_steal_pointer(&list);
}

GPtrArray *shape_list_choices(const char *path)
{
    g_autoptr(Sheet) sheet = read_sheet(path, NULL);
    ListSubject subject;
    bool is_open = sheet && sheet_column(sheet, FAMILY_COLUMN) < 0 && !list_table_kind(sheet) &&
                   !list_subject_find(sheet, NULL, &subject, NULL);
    return is_open ? list_fitting_families(sheet) : g_ptr_array_new();
}

void shape_list_free(ShapeList *list)
{
    if (!list)
        return;
    g_array_unref(list->workloads);
    g_ptr_array_unref(list->notes);
    g_free(list);
}
