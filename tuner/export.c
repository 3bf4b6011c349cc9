#include "tuner/export.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/tables/sheet.h"
#include "tuner/history.h"

#include <errno.h>

typedef struct {
    const Family *family;
    Shape shape;
    char *place; /* the gfx and cu_num cells */
    char *line;
} Row;

static void row_clear(gpointer data)
{
    g_free(((Row *)data)->place);
    g_free(((Row *)data)->line);
}

/* By the later fields first, so that a series of token counts stays together. */
static int compare_rows(gconstpointer first, gconstpointer second)
{
    const Row *a = first;
    const Row *b = second;
    int order = a->family != b->family ? strcmp(a->family->name, b->family->name)
                                       : strcmp(a->place, b->place);
    for (int i = 1; order == 0 && i <= MAX_FIELDS; i++) {
        int field = i % MAX_FIELDS;
        order = (a->shape.value[field] > b->shape.value[field]) -
                (a->shape.value[field] < b->shape.value[field]);
    }
    return order;
}

static char *format_line(const Row *row, const Result *result)
{
    GString *line = g_string_new(row->place);
    for (int i = 0; i < family_field_count(row->family); i++) {
        g_autofree char *value = shape_field_text(row->family, &row->shape, i);
        sheet_append_cell(g_string_append_c(line, ','), value);
    }
    sheet_append_cell(g_string_append(line, ",kdeck,"), result->config);
    g_string_append_printf(line, ",%.4f,%.2f,%.2f,%.1f\n", result->time_us.median,
                           result_tflops(result), result_gbps(result),
                           (double)result->verdict.wrong / (double)result->verdict.elements);
    return g_string_free(line, FALSE);
}

static bool add_row(GArray *rows, const Result *result, GError **error)
{
    Row row = {.family = catalog_family(result->family, error)};
    if (!row.family || !shape_parse(row.family, result->shape, &row.shape, error))
        return false;
    GString *place = g_string_new(NULL);
    sheet_append_cell(place, result->device.target.arch);
    g_string_append_printf(place, ",%d", result->device.target.cu_count);
    row.place = g_string_free(place, FALSE);
    row.line = format_line(&row, result);
    g_array_append_val(rows, row);
    return true;
}

static ExportTable *table_new(const Family *family)
{
    ExportTable *table = g_new0(ExportTable, 1);
    table->name = g_strdup_printf("kdeck_%s_tuned.csv", family->name);
    table->text = g_string_new("gfx,cu_num");
    for (const Field *field = family->fields; field->name; field++)
        sheet_append_cell(g_string_append_c(table->text, ','), field->name);
    g_string_append(table->text, ",libtype,kernelName,us,tflops,bw,errRatio\n");
    return table;
}

static void table_free(gpointer data)
{
    ExportTable *table = data;
    g_free(table->name);
    g_string_free(table->text, TRUE);
    g_free(table);
}

Export *export_results(Database *db, GError **error)
{
    g_autoptr(Export) export = g_new0(Export, 1);
    export->tables = g_ptr_array_new_with_free_func(table_free);
    g_autoptr(GArray) ids = runs_winners(db, &export->shared_count, error);
    if (!ids)
        return NULL;
    if (ids->len == 0)
        return fail_null(error, "nothing to export: %s",
                         export->shared_count
                             ? "every shape was tuned while another process used the GPU; tune "
                               "again on an idle one"
                             : "no shape has been tuned yet (with a cold cache); tune one first");

    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    g_array_set_clear_func(rows, row_clear);
    g_autofree Result *result = g_new(Result, 1);
    for (guint i = 0; i < ids->len; i++)
        if (!history_load(db, g_array_index(ids, int64_t, i), result, error) ||
            !add_row(rows, result, error))
            return NULL;
    g_array_sort(rows, compare_rows);

    ExportTable *table = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        if (i == 0 || row->family != row[-1].family)
            g_ptr_array_add(export->tables, table = table_new(row->family));
        g_string_append(table->text, row->line);
        table->rows++;
    }
    export->rows = (int)rows->len;
    return g_steal_pointer(&export);
}

bool export_write(const Export *export, const char *folder, GError **error)
{
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail(error, "cannot create %s: %s", folder, g_strerror(errno));
    for (guint i = 0; i < export->tables->len; i++) {
        const ExportTable *table = export->tables->pdata[i];
        g_autofree char *path = g_build_filename(folder, table->name, NULL);
        if (!g_file_set_contents(path, table->text->str, (gssize)table->text->len, error))
            return false;
    }
    return true;
}

void export_free(Export *export)
{
    if (export)
        g_ptr_array_unref(export->tables);
    g_free(export);
}
