#include "store/tables/table.h"

#include <string.h>

static int find_size_field(const TunedTable *table)
{
    Names candidates = NAMES(table->kind->size ? table->kind->size : "M", "token", "T");
    for (; *candidates; candidates++)
        if (names_have((Names)table->fields, *candidates))
            return names_find((Names)table->fields, *candidates);
    return -1;
}

static void file_free(gpointer data)
{
    TunedFile *file = data;
    g_free(file->model);
    sheet_free(file->sheet);
    g_free(file->rows);
    g_ptr_array_unref(file->series);
    g_ptr_array_unref(file->defects);
    g_free(file);
}

static void series_free(gpointer data)
{
    TunedSeries *series = data;
    g_free(series->key);
    g_ptr_array_unref(series->rows);
    g_free(series);
}

static void shape_free(gpointer data)
{
    TunedShape *shape = data;
    g_strfreev(shape->values);
    g_ptr_array_unref(shape->rows);
    g_free(shape);
}

TunedTable *tuned_table_new(const char *name, const TableKind *kind, Names untuned)
{
    TunedTable *table = g_new0(TunedTable, 1);
    table->name = g_strdup(name);
    table->kind = kind;
    table->untuned = g_strdupv((char **)(untuned ? untuned : kind->key));
    g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
    g_strv_builder_add_many(fields, "gfx", "cu_num", NULL);
    for (char **field = table->untuned; *field; field++)
        if (**field && !names_have(NAMES("gfx", "cu_num", "_tag"), *field))
            g_strv_builder_add(fields, *field);
    g_strv_builder_add(fields, "_tag");
    table->fields = g_strv_builder_end(fields);
    table->size_field = find_size_field(table);
    table->files = g_ptr_array_new_with_free_func(file_free);
    table->shapes = g_ptr_array_new_with_free_func(shape_free);
    table->defects = findings_new();
    return table;
}

void tuned_table_free(TunedTable *table)
{
    if (!table)
        return;
    g_free(table->name);
    g_strfreev(table->untuned);
    g_strfreev(table->fields);
    g_ptr_array_unref(table->files);
    g_ptr_array_unref(table->shapes);
    g_ptr_array_unref(table->defects);
    g_free(table);
}

/* What is left of the file's name on either side of the family's. */
static char *model_of(const TunedTable *table, const char *file_name)
{
    g_autoptr(GString) stem = g_string_new(file_name);
    if (g_str_has_suffix(file_name, ".csv"))
        g_string_truncate(stem, stem->len - strlen(".csv"));
    g_string_replace(stem, table->name, "", 1);
    g_string_replace(stem, "__", "_", 0);
    const char *start = stem->str + strspn(stem->str, "_-.");
    size_t length = strlen(start);
    while (length > 0 && strchr("_-.", start[length - 1]))
        length--;
    return g_strndup(start, length);
}

TunedFile *tuned_add_file(TunedTable *table, const Source *source)
{
    TunedFile *file = g_new0(TunedFile, 1);
    file->table = table;
    file->source = source;
    file->name = source->name;
    g_autofree char *model = model_of(table, source_file_name(source));
    file->is_base = !*model && source->place != SOURCE_MODEL;
    file->model = g_strdup(table->kind->is_kdeck ? "kdeck" : *model ? model : "base");
    file->series = g_ptr_array_new_with_free_func(series_free);
    file->defects = findings_new();
    g_ptr_array_add(table->files, file);
    return file;
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const TunedRow *a = *(const TunedRow *const *)left, *b = *(const TunedRow *const *)right;
    return (a->size > b->size) - (a->size < b->size);
}

/* GLib's sort is stable, so rows of one size stay in merge order. Most are in order already. */
static void sort_by_size(GPtrArray *rows)
{
    guint ordered = 1;
    while (ordered < rows->len &&
           compare_rows(&rows->pdata[ordered - 1], &rows->pdata[ordered]) <= 0)
        ordered++;
    if (ordered < rows->len)
        g_ptr_array_sort(rows, compare_rows);
}

static void link_keys(TunedShape *shape)
{
    sort_by_size(shape->rows);
    TunedRow *previous = NULL;
    EACH (TunedRow, row, shape->rows) {
        bool repeats = previous && previous->size == row->size;
        row->first = repeats ? previous->first : row;
        if (repeats)
            previous->next = row;
        previous = row;
    }
}

void tuned_table_link(TunedTable *table)
{
    g_autoptr(GHashTable) shapes = g_hash_table_new(g_str_hash, g_str_equal);
    int order = 0;
    EACH (TunedFile, file, table->files) {
        file->order = order++;
        EACH (TunedSeries, series, file->series) {
            TunedShape *shape = g_hash_table_lookup(shapes, series->key);
            if (!shape) {
                shape = g_new0(TunedShape, 1);
                shape->table = table;
                shape->values = g_strsplit(series->key, TUNED_KEY_SEPARATOR, -1);
                shape->rows = g_ptr_array_new();
                g_hash_table_insert(shapes, series->key, shape);
                g_ptr_array_add(table->shapes, shape);
            }
            series->shape = shape;
            sort_by_size(series->rows);
            g_ptr_array_extend(shape->rows, series->rows, NULL, NULL);
        }
    }
    EACH (TunedShape, shape, table->shapes)
        link_keys(shape);
}

TunedTable *tuned_read_like(const TunedTable *like, const Source *const *sources)
{
    TunedTable *table = tuned_table_new(like->name, like->kind, (Names)like->untuned);
    for (; *sources; sources++)
        tuned_file_read(tuned_add_file(table, *sources));
    tuned_table_link(table);
    return table;
}

static const Finding *first_obstacle(const GPtrArray *defects)
{
    EACH (const Finding, defect, defects)
        if (defect->clouds_keys)
            return defect;
    return NULL;
}

const Finding *tuned_obstacle(const TunedTable *table)
{
    EACH (const TunedFile, file, table->files)
        if (first_obstacle(file->defects))
            return first_obstacle(file->defects);
    return first_obstacle(table->defects);
}

bool tuned_is_sound(const TunedTable *table, GError **error)
{
    const Finding *obstacle = tuned_obstacle(table);
    return !obstacle || fail(error, "the keys of %s are uncertain: %s:%d: %s", table->name,
                             finding_place(obstacle, 0)->file, finding_place(obstacle, 0)->line,
                             obstacle->message);
}

const char *tuned_size_name(const TunedTable *table)
{
    return table->size_field >= 0 ? table->fields[table->size_field] : "size";
}

char *tuned_short_name(const TunedTable *table)
{
    GString *name = g_string_new(table->name);
    for (Names word = NAMES("_tuned_gemm", "_tuned", "tuned_"); *word; word++)
        g_string_replace(name, *word, "", 1);
    return g_string_free(name, FALSE);
}
