#include "tuner/export.h"

#include "store/db/runs.h"
#include "store/tables/sheet.h"
#include "tuner/result.h"

#include <errno.h>

/* Made from the database alone, so that a user's family need not be loaded. */
typedef struct {
    char *family;
    json_t *shape; /* every field, in order */
    char *place;   /* the gfx and cu_num cells */
    char *figures; /* the cells after the shape's */
} Row;

static void row_clear(gpointer data)
{
    Row *row = data;
    g_free(row->family);
    json_decref(row->shape);
    g_free(row->place);
    g_free(row->figures);
}

static int compare_values(const json_t *a, const json_t *b)
{
    json_int_t first = json_integer_value(a);
    json_int_t second = json_integer_value(b);
    return first != second ? (first > second) - (first < second)
                           : g_strcmp0(json_string_value(a), json_string_value(b));
}

/* By the later fields first, so that a series of token counts stays together. */
static int compare_rows(gconstpointer first, gconstpointer second)
{
    const Row *a = first;
    const Row *b = second;
    int order = strcmp(a->family, b->family);
    if (order == 0)
        order = strcmp(a->place, b->place);
    int first_field_order = 0;
    int field = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (a->shape, name, value) {
        int field_order = compare_values(value, json_object_get(b->shape, name));
        if (field++ == 0)
            first_field_order = field_order;
        else if (order == 0)
            order = field_order;
    }
    return order ? order : first_field_order;
}

static bool add_row(GArray *rows, Database *db, int64_t id, GError **error)
{
    g_autoptr(json_t) document = runs_document(db, id, error);
    if (!document)
        return false;
    g_autofree Result *result = g_new(Result, 1);
    result_from_json(document, result);
    GString *place = g_string_new(NULL);
    const Target *target = &result->device.target;
    if (target->simulated && !g_str_has_prefix(target->arch, "cpu"))
        g_string_append(place, "emulated-");
    sheet_append_cell(place, target->arch);
    g_string_append_printf(place, ",%d", result->device.target.cu_count);
    GString *figures = g_string_new(",kdeck,");
    sheet_append_cell(figures, result->config);
    g_string_append_printf(figures, ",%.4f,%.2f,%.2f,%.1f\n", result->time_us.median,
                           result_tflops(result), result_gbps(result),
                           (double)result->verdict.wrong / (double)result->verdict.elements);
    /* It names a file, and the database may be someone else's. */
    g_strcanon(result->family, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    Row row = {g_strdup(result->family), json_incref(json_object_get(document, "shape")),
               g_string_free(place, FALSE), g_string_free(figures, FALSE)};
    g_array_append_val(rows, row);
    return true;
}

static void append_row(GString *text, const Row *row, json_t *columns)
{
    g_string_append(text, row->place);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (columns, name, unused) {
        const json_t *value = json_object_get(row->shape, name);
        if (json_is_integer(value))
            g_string_append_printf(text, ",%lld", json_integer_value(value));
        else
            sheet_append_cell(g_string_append_c(text, ','), json_get_text(row->shape, name));
    }
    g_string_append(text, row->figures);
}

/* A user's family may have gained a field between two tunings, which the older rows leave empty. */
static ExportTable *table_new(const Row *rows, int count)
{
    g_autoptr(json_t) columns = json_object();
    for (int i = 0; i < count; i++)
        json_object_update(columns, rows[i].shape);
    ExportTable *table = g_new(ExportTable, 1);
    *table = (ExportTable){g_strdup_printf("kdeck_%s_tuned.csv", rows->family),
                           g_string_new("gfx,cu_num"), count};
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (columns, name, unused)
        sheet_append_cell(g_string_append_c(table->text, ','), name);
    g_string_append(table->text, ",libtype,kernelName,us,tflops,bw,errRatio\n");
    for (int i = 0; i < count; i++)
        append_row(table->text, &rows[i], columns);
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
    for (guint i = 0; i < ids->len; i++)
        if (!add_row(rows, db, g_array_index(ids, int64_t, i), error))
            return NULL;
    g_array_sort(rows, compare_rows);

    const Row *all = (const Row *)rows->data;
    for (guint first = 0, end = 1; end <= rows->len; end++)
        if (end == rows->len || !g_str_equal(all[end].family, all[first].family)) {
            g_ptr_array_add(export->tables, table_new(all + first, (int)(end - first)));
            first = end;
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

Snapshot *export_snapshot(Database *db, GError **error)
{
    g_autoptr(Export) results = export_results(db, error);
    if (!results)
        return NULL;
    Snapshot *snapshot = snapshot_new(NULL);
    EACH (const ExportTable, table, results->tables)
        snapshot_put_text(snapshot, table->name, table->text->str);
    return snapshot;
}
