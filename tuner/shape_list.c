#include "tuner/shape_list.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/tables/sheet.h"
#include "tuner/session.h"

#define FAMILY_COLUMN "family"

static int field_column(const Sheet *sheet, const Family *family, int field)
{
    for (int i = 0; i < sheet->header.cell_count; i++)
        if (family_field(family, sheet->header.cells[i]) == field)
            return i;
    return -1;
}

static bool has_sizes(const Sheet *sheet, const Family *family, GError **error)
{
    for (int i = 0; i < family_size_count(family); i++)
        if (field_column(sheet, family, i) < 0)
            return fail(error, "%s:%d: the header has no column %s, which %s needs", sheet->name,
                        sheet->header.line, family->fields[i].name, family->name);
    return true;
}

/* The only family whose sizes the header has, or of several the longest name in the file's. */
static const Family *infer_family(const Sheet *sheet, GError **error)
{
    g_autofree char *file = g_path_get_basename(sheet->name);
    g_autoptr(GString) fitting = g_string_new(NULL);
    const Family *named = NULL;
    const Family *last = NULL;
    int count = 0;
    for (const Family *const *family = catalog_families(); *family; family++) {
        if (!has_sizes(sheet, *family, NULL))
            continue;
        last = *family;
        g_string_append_printf(fitting, "%s%s", count++ ? ", " : "", last->name);
        if (strstr(file, last->name) && (!named || strlen(last->name) > strlen(named->name)))
            named = last;
    }
    if (named || count == 1)
        return named ? named : last;
    if (count == 0)
        return fail_null(error, "%s:%d: the header has the sizes of no family", sheet->name,
                         sheet->header.line);
    return fail_null(error, "%s could be for %s; name the family", sheet->name, fitting->str);
}

static bool read_row(const Sheet *sheet, const SheetRow *row, Workload *workload, GError **error)
{
    if (row->cell_count > sheet->header.cell_count && *row->cells[row->cell_count - 1])
        return fail(error, "%d cells under %d headings", row->cell_count, sheet->header.cell_count);
    const Family *family = workload->family;
    workload->shape = shape_defaults(family);
    for (int i = 0; i < family_field_count(family); i++) {
        const char *cell = sheet_cell(row, field_column(sheet, family, i));
        if (*cell && !shape_set(family, &workload->shape, i, cell, error))
            return false;
    }
    return shape_check(family, &workload->shape, error);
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

GArray *shape_list_read(const char *path, const Family *family, GError **error)
{
    g_autoptr(Sheet) sheet = read_sheet(path, error);
    if (!sheet)
        return NULL;
    int family_column = sheet_column(sheet, FAMILY_COLUMN);
    if (family_column < 0 &&
        !(family ? has_sizes(sheet, family, error) : (family = infer_family(sheet, error)) != NULL))
        return NULL;

    g_autoptr(GArray) workloads = g_array_new(FALSE, FALSE, sizeof(Workload));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    for (const SheetRow *row = sheet->rows; row < sheet->rows + sheet->row_count; row++) {
        Workload workload = {.family = family_column < 0
                                           ? family
                                           : catalog_family(sheet_cell(row, family_column), error)};
        if (!workload.family || !read_row(sheet, row, &workload, error)) {
            g_prefix_error(error, "%s:%d: ", path, row->line);
            return NULL;
        }
        if ((!family || workload.family == family) &&
            g_hash_table_add(seen, g_bytes_new(&workload, offsetof(Workload, seed))))
            g_array_append_val(workloads, workload);
    }
    return workloads->len ? g_steal_pointer(&workloads)
                          : fail_null(error, "%s lists no shapes", path);
}
