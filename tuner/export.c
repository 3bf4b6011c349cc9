#include "tuner/export.h"

#include "store/db/runs.h"
#include "store/tables/counterpart.h"
#include "tuner/history.h"

#include <errno.h>
#include <stdlib.h>

#define OWN_FIGURES NAMES("libtype", "kernelName", "us", "tflops", "bw", "errRatio")

/* Made from the database alone, so that a user's family need not be loaded. */
typedef struct {
    char *table;
    const Counterpart *counterpart; /* NULL in kdeck's own layout */
    json_t *shape;                  /* every field, in order */
    json_t *cells;                  /* by column, apart from those of kdeck's own fields */
} Row;

static void row_clear(gpointer data)
{
    Row *row = data;
    g_free(row->table);
    json_decref(row->shape);
    json_decref(row->cells);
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
    int order = strcmp(a->table, b->table);
    for (Names column = NAMES("gfx", "cu_num"); order == 0 && *column; column++)
        order =
            compare_values(json_object_get(a->cells, *column), json_object_get(b->cells, *column));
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

static void put_figure(json_t *cells, const char *column, const char *format, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    json_object_set_new(cells, column,
                        json_string(g_ascii_formatd(text, sizeof text, format, value)));
}

/* kernelName holds the whole config, so the other columns that pick one of aiter's kernels are 0.
 */
static void put_figures(const Row *row, const Result *result)
{
    const Target *target = &result->device.target;
    bool emulated = target->simulated && !g_str_has_prefix(target->arch, "cpu");
    g_autofree char *gfx = g_strconcat(emulated ? "emulated-" : "", target->arch, NULL);
    json_object_update_new(row->cells, json_pack("{so si ss so si si si}", "gfx", json_text(gfx),
                                                 "cu_num", target->cu_count, "libtype", "kdeck",
                                                 "kernelName", json_text(result->config),
                                                 "kernelId", 0, "solidx", 0, "splitK", 0));
    double us = result->time_us.median;
    double flop = row->counterpart ? counterpart_flop(row->cells) : result->flop;
    double bytes =
        row->counterpart ? counterpart_bytes(row->counterpart, row->cells) : result->bytes;
    put_figure(row->cells, "us", "%.4f", us);
    put_figure(row->cells, "tflops", "%.2f", flop / us / 1e6);
    put_figure(row->cells, "bw", "%.2f", bytes / us / 1e3);
    for (Names column = NAMES("errRatio", "err_ratio"); *column; column++)
        put_figure(row->cells, *column, "%.1f",
                   (double)result->verdict.wrong / (double)result->verdict.elements);
}

static bool add_row(GArray *rows, Database *db, int64_t id, GError **error)
{
    g_autoptr(json_t) document = runs_document(db, id, error);
    if (!document)
        return false;
    g_autofree Result *result = g_new(Result, 1);
    result_from_json(document, result);
    if (!history_winner_stands(db, id, result, error))
        return false;
    Row row = {.shape = json_incref(json_object_get(document, "shape")), .cells = json_object()};
    bool fnuz = result->device.target.fp8 == TYPE_FP8_FNUZ;
    row.counterpart = counterpart_write(result->family, row.shape, fnuz, row.cells);
    /* It names a file, and the database may be someone else's. */
    g_strcanon(result->family, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    row.table = row.counterpart ? counterpart_export_name(row.counterpart)
                                : g_strdup_printf("kdeck_%s_tuned", result->family);
    put_figures(&row, result);
    g_array_append_val(rows, row);
    return true;
}

/* A user's family may have gained a field between two tunings, which the older rows leave empty. */
static GStrv own_columns(const Row *rows, int count)
{
    g_autoptr(json_t) fields = json_object();
    for (int i = 0; i < count; i++)
        json_object_update(fields, rows[i].shape);
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    g_strv_builder_add_many(columns, "gfx", "cu_num", NULL);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (fields, name, unused)
        g_strv_builder_add(columns, name);
    g_strv_builder_addv(columns, (const char **)OWN_FIGURES);
    return g_strv_builder_end(columns);
}

static void append_cell(GString *text, const Row *row, const char *column)
{
    const json_t *from =
        !row->counterpart && json_object_get(row->shape, column) ? row->shape : row->cells;
    if (json_is_integer(json_object_get(from, column)))
        g_string_append_printf(text, "%lld", json_get_integer(from, column));
    else
        sheet_append_cell(text, json_get_text(from, column));
}

static ExportTable *table_new(const Row *rows, int count)
{
    g_auto(GStrv) columns = rows->counterpart ? g_strdupv((char **)rows->counterpart->columns)
                                              : own_columns(rows, count);
    GString *text = g_string_new(NULL);
    for (int i = -1; i < count; i++)
        for (char **column = columns; *column; column++) {
            if (i < 0)
                sheet_append_cell(text, *column);
            else
                append_cell(text, &rows[i], *column);
            g_string_append_c(text, column[1] ? ',' : '\n');
        }
    ExportTable *table = g_new(ExportTable, 1);
    *table = (ExportTable){g_strconcat(rows->table, ".csv", NULL), text, count};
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
        if (end == rows->len || !g_str_equal(all[end].table, all[first].table)) {
            g_ptr_array_add(export->tables, table_new(all + first, (int)(end - first)));
            first = end;
        }
    export->rows = (int)rows->len;
    return g_steal_pointer(&export);
}

/* Above the folder itself, a stray untuned list or model_configs alone does not make a tree. */
static bool holds_aiter(const char *folder)
{
    g_autofree char *configs = g_build_filename(folder, "aiter", "configs", NULL);
    g_autofree char *models = g_build_filename(folder, "model_configs", NULL);
    bool has_base = false;
    for (const TableKind *kind = table_kinds; kind->name; kind++) {
        g_autofree char *base = g_strdup_printf("%s/%s.csv", folder, kind->name);
        has_base |= g_file_test(base, G_FILE_TEST_EXISTS);
    }
    return g_file_test(configs, G_FILE_TEST_IS_DIR) ||
           (has_base && g_file_test(models, G_FILE_TEST_IS_DIR));
}

/* Where the folder is or would be made, with every link followed. */
static char *resolve_folder(const char *folder)
{
    char *resolved = g_path_is_absolute(folder) ? g_strdup("/") : g_get_current_dir();
    g_auto(GStrv) parts = g_strsplit(folder, "/", -1);
    for (char **part = parts; *part; part++) {
        g_autofree char *path = g_canonicalize_filename(*part, resolved);
        char real[PATH_MAX];
        g_free(resolved);
        resolved = g_strdup(realpath(path, real) ? real : path);
    }
    return resolved;
}

static bool is_outside_aiter(const char *folder, GError **error)
{
    g_autofree char *tree = resolve_folder(folder);
    bool inside = snapshot_is_aiter(tree) || g_str_has_suffix(tree, "/model_configs");
    for (char *slash; !inside && (slash = strrchr(tree, '/')) && slash > tree;) {
        *slash = '\0';
        inside = holds_aiter(tree);
    }
    return !inside ||
           fail(error,
                "%s is an aiter tree, and aiter fails on rows that name kdeck's kernels; "
                "export to a folder outside it, and use the kernels through `kdeck emit`",
                tree);
}

bool export_write(const Export *export, const char *folder, GError **error)
{
    if (!is_outside_aiter(folder, error))
        return false;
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
