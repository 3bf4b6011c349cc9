#include "store/tables/tree.h"

#include "store/tables/counterpart.h"
#include "store/tables/defects.h"
#include "store/tables/markers.h"
#include "store/tables/parallel.h"
#include "store/tables/trust.h"

#include <string.h>

#define HEADER_WORDS NAMES("gfx", "cu_num", "M", "N", "K", "token", "us", "kernelName")

static bool is_named(const char *table_name, const char *name)
{
    const TableKind *kind = kind_named(name);
    return g_str_equal(table_name, name) || (kind && g_str_equal(table_name, kind->name));
}

static const TunedTable *find_table(const TunedTree *tree, const char *own_name)
{
    EACH (const TunedTable, table, tree->tables)
        if (g_str_equal(table->name, own_name))
            return table;
    return NULL;
}

const TunedTable *tree_table(const TunedTree *tree, const char *name)
{
    const TunedTable *table = find_table(tree, name);
    const TableKind *kind = table ? NULL : kind_named(name);
    return kind ? find_table(tree, kind->name) : table;
}

static TunedTable *add_table(TunedTree *tree, const char *name, const TableKind *kind,
                             Names untuned)
{
    TunedTable *table = (TunedTable *)tree_table(tree, name);
    if (!table) {
        table = tuned_table_new(name, kind, untuned);
        /* Files outside a tree are merged by an aiter that has its untuned headers. */
        table->checked_on_merge = untuned || (!tree->snapshot->is_aiter && !kind->has_no_cu_num);
        g_ptr_array_add(tree->tables, table);
    }
    return table;
}

static char *stem_of(const Source *source)
{
    const char *file_name = source_file_name(source), *dot = strrchr(file_name, '.');
    return g_strndup(file_name, dot ? (gsize)(dot - file_name) : strlen(file_name));
}

/* aiter raises or shortens the key where kdeck reads on, so such a header is a defect. */
static void check_untuned(TunedTable *table, const Source *source, const Sheet *sheet,
                          const GError *problem)
{
    DefectList defects = {
        .findings = table->defects, .table = table->name, .file = source->name, .sheet = sheet};
    if (!sheet) {
        defects_add_unreadable(&defects, problem);
        return;
    }
    Sheet header_only = *sheet;
    header_only.void_count = sheet->void_line < sheet->header.line ? sheet->void_count : 0;
    defects.sheet = &header_only;
    defects_check_layout(&defects, table->kind->key);
    for (Names dim = table->kind->dims; dim && *dim; dim++)
        if (sheet_column(sheet, *dim) < 0)
            finding_add_line(defects_get(&defects, DEFECT_UNCERTAIN,
                                         "this header is aiter's merge key, and it lacks %s", *dim),
                             source->name, sheet->header.line);
}

/* An untuned file of aiter/configs gives a family its key, and makes one known that is new. */
static void read_untuned(TunedTree *tree, const Source *source)
{
    g_autofree char *name = stem_of(source);
    char *prefix = g_strrstr(name, "untuned");
    if (!prefix)
        return;
    memmove(prefix, prefix + strlen("un"), strlen(prefix + strlen("un")) + 1);
    const TableKind *kind = kind_of_file(name);
    if (kind && !g_str_equal(kind->name, name))
        return;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Sheet) sheet =
        sheet_parse(source->name, source->bytes, kind ? kind->key : HEADER_WORDS, &problem);
    g_auto(GStrv) header = sheet ? sheet_columns(sheet) : NULL;
    if (kind || header)
        check_untuned(add_table(tree, name, kind ? kind : &unknown_kind, (Names)header), source,
                      sheet, problem);
}

static TunedTable *table_by_glob(TunedTree *tree, const Source *source)
{
    const char *file_name = source_file_name(source);
    const TableKind *kind = kind_of_file(file_name);
    TunedTable *found = kind ? add_table(tree, kind->name, kind, NULL) : NULL;
    EACH (TunedTable, table, tree->tables)
        if (strstr(file_name, table->name) && (!found || strlen(table->name) > strlen(found->name)))
            found = table;
    g_autofree char *stem = stem_of(source);
    return found && (source->place != SOURCE_TOP || g_str_equal(stem, found->name)) ? found : NULL;
}

static TunedTable *table_by_contents(TunedTree *tree, const Source *source)
{
    g_autoptr(GBytes) ours = markers_side(source->bytes, SIDE_OURS, false);
    g_autoptr(Sheet) sheet = sheet_parse(source->name, ours, HEADER_WORDS, NULL);
    int libtype = sheet ? sheet_column(sheet, "libtype") : -1;
    g_autofree char *stem = stem_of(source);
    char *suffix = g_str_has_prefix(stem, "kdeck_") ? strstr(stem, "_tuned") : NULL;
    if (suffix && libtype > 0) {
        g_autofree const char **key = g_new0(const char *, libtype + 1);
        memcpy(key, sheet->header.cells, (size_t)libtype * sizeof *key);
        suffix[strlen("_tuned")] = '\0';
        const Counterpart *counterpart = counterpart_of_export(stem);
        return add_table(tree, stem, &kdeck_kind,
                         counterpart ? kind_named(counterpart->table)->key : key);
    }
    bool sure = true;
    const TableKind *kind = tree->only ? kind_named(tree->only) : NULL;
    if (!kind && sheet)
        kind = kind_of_sheet(sheet, &sure);
    TunedTable *table = kind ? add_table(tree, kind->name, kind, NULL) : NULL;
    if (table && !sure)
        table->guessed = source;
    return table;
}

static void place_source(TunedTree *tree, Source *source)
{
    bool is_loose = source->place == SOURCE_LOOSE;
    TunedTable *table = NULL;
    if (source->bytes && !(is_loose && g_str_has_prefix(source_file_name(source), "kdeck_")))
        table = table_by_glob(tree, source);
    if (!table && is_loose && source->bytes)
        table = table_by_contents(tree, source);
    if (table)
        tuned_add_file(table, source);
    else if (!tree->only)
        g_ptr_array_add(tree->ignored, source);
}

static int compare_sources(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const Source *const *)a)->name, (*(const Source *const *)b)->name);
}

static int compare_tables(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const TunedTable *const *)a)->name, (*(const TunedTable *const *)b)->name);
}

static int base_first(gconstpointer a, gconstpointer b)
{
    return (*(const TunedFile *const *)b)->is_base - (*(const TunedFile *const *)a)->is_base;
}

static int largest_first(gconstpointer a, gconstpointer b)
{
    return (int)g_bytes_get_size((*(const TunedFile *const *)b)->source->bytes) -
           (int)g_bytes_get_size((*(const TunedFile *const *)a)->source->bytes);
}

static void read_file(gpointer file, G_GNUC_UNUSED gpointer unused)
{
    tuned_file_read(file);
}

static void finish_table(gpointer table, gpointer ceilings)
{
    tuned_table_link(table);
    trust_assess(table, ceilings);
}

static void read_tables(TunedTree *tree, Ceilings *ceilings)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    EACH (const TunedTable, table, tree->tables) {
        g_ptr_array_sort(table->files, base_first);
        g_ptr_array_extend(files, table->files, NULL, NULL);
    }
    g_ptr_array_sort(files, largest_first);
    parallel_each(files, read_file, NULL);
    parallel_each(tree->tables, finish_table, ceilings);
}

TunedTree *tree_new(Snapshot *snapshot, const char *only, GError **error)
{
    if (!snapshot)
        return NULL;
    g_autoptr(TunedTree) tree = g_new0(TunedTree, 1);
    tree->snapshot = snapshot;
    tree->only = g_strdup(only);
    tree->tables = g_ptr_array_new_with_free_func((GDestroyNotify)tuned_table_free);
    tree->ignored = g_ptr_array_new();
    g_autoptr(Ceilings) ceilings = ceilings_load(error);
    if (!ceilings)
        return NULL;

    g_ptr_array_sort(snapshot->sources, compare_sources);
    EACH (const Source, source, snapshot->sources)
        if (source_is_untuned(source) && source->bytes)
            read_untuned(tree, source);
    EACH (Source, source, snapshot->sources)
        if (!source_is_untuned(source))
            place_source(tree, source);
    for (guint i = tree->tables->len; only && i-- > 0;)
        if (!is_named(((const TunedTable *)tree->tables->pdata[i])->name, only))
            g_ptr_array_remove_index(tree->tables, i);
    g_ptr_array_sort(tree->tables, compare_tables);
    read_tables(tree, ceilings);
    return g_steal_pointer(&tree);
}

static char *list_families(void)
{
    GString *text = g_string_new(NULL);
    for (const TableKind *kind = table_kinds; kind->name; kind++)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", kind->name);
    return g_string_free(text, FALSE);
}

TunedTree *tree_open(Names paths, const char *only, GError **error)
{
    g_autoptr(TunedTree) tree = tree_new(snapshot_read(paths, error), only, error);
    if (!tree)
        return NULL;
    int files = 0, rows = 0;
    tree_count(tree, &files, &rows);
    if (files || (only && tree->tables->len))
        return g_steal_pointer(&tree);
    g_autofree char *families = list_families();
    g_autofree char *where = g_strjoinv(", ", (char **)paths);
    if (only && !kind_named(only))
        return fail_null(error, "no table is called %s; aiter has %s", only, families);
    if (only)
        return fail_null(error, "%s holds no %s table", where, kind_named(only)->name);
    EACH (const Source, source, tree->ignored) {
        if (source->place != SOURCE_LOOSE)
            continue;
        g_autoptr(Sheet) sheet = sheet_parse(source->name, source->bytes, NULL, error);
        if (!sheet)
            return NULL;
    }
    return fail_null(error,
                     "%s holds no tuned table; name an aiter checkout, its configs folder, or "
                     "tuned CSV files",
                     where);
}

TunedTree *tree_after(const TunedTree *tree, const Change *change, GError **error)
{
    Snapshot *snapshot = snapshot_copy(tree->snapshot);
    EACH (const FileChange, file, change->files) {
        Source *source = snapshot_put(snapshot, file->path, file->after);
        if (!source_is_needed(source))
            snapshot_put(snapshot, file->path, NULL);
    }
    return tree_new(snapshot, tree->only, error);
}

void tree_free(TunedTree *tree)
{
    if (!tree)
        return;
    g_ptr_array_unref(tree->tables);
    g_ptr_array_unref(tree->ignored);
    snapshot_free(tree->snapshot);
    g_free(tree->only);
    g_free(tree);
}

const TunedFile *tree_file(const TunedTree *tree, const char *name, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(name, NULL);
    const TunedFile *found = NULL, *also = NULL;
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files) {
            if (g_str_equal(file->source->path, path) || g_str_equal(file->name, name))
                return file;
            if (g_str_equal(source_file_name(file->source), name) ||
                g_str_equal(file->model, name)) {
                also = found;
                found = file;
            }
        }
    if (also)
        return fail_null(error, "%s could be %s or %s; name the file", name, also->name,
                         found->name);
    return found ? found
                 : fail_null(error, "%s is not one of the tuned files that were read", name);
}

const TunedRow *tree_row(const TunedTree *tree, const char *place, GError **error)
{
    const char *colon = strrchr(place, ':');
    gint64 line = 0;
    if (!colon || !g_ascii_string_to_signed(colon + 1, 10, 1, G_MAXINT, &line, NULL))
        return fail_null(error, "%s must be FILE:LINE", place);
    g_autofree char *name = g_strndup(place, (gsize)(colon - place));
    const TunedFile *file = tree_file(tree, name, error);
    if (!file)
        return NULL;
    for (int row = 0; row < file->row_count; row++)
        if (file->rows[row].cells->line == line)
            return &file->rows[row];
    return fail_null(error, "%s has no row on line %d", file->name, (int)line);
}

void tree_count(const TunedTree *tree, int *files, int *rows)
{
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files) {
            ++*files;
            *rows += file->sheet ? file->sheet->row_count : 0;
        }
}
