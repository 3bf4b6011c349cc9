#include "store/tables/landing.h"

#include "store/tables/conflicts.h"
#include "store/tables/merged.h"
#include "store/tables/rewrite.h"
#include "store/tables/row.h"

#include <math.h>
#include <string.h>

/* A file of the checkout and the fresh files, read under one key. */
typedef struct {
    Source source;
    bool is_new; /* then the source holds just a header */
    TunedTable *table;
    const TunedFile *file;
    Rewrite *rewrite;
} Target;

static void target_clear(Target *target)
{
    rewrite_free(target->rewrite);
    tuned_table_free(target->table);
    g_free(target->source.name);
    g_free(target->source.path);
    g_bytes_unref(target->source.bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

typedef struct {
    const TunedTree *checkout;
    const TunedTable *key, *fresh;
    Landing *landing;
    LandedFile *landed;
} Lander;

static bool load_target(Target *target, const Snapshot *snapshot, const char *path, Names columns,
                        GError **error)
{
    const Source *known = snapshot_find(snapshot, path);
    target->source.path = g_strdup(path);
    target->source.name = g_strdup(snapshot_name(snapshot, path));
    target->is_new = !g_file_test(path, G_FILE_TEST_EXISTS);
    if (target->is_new) {
        GString *header = g_string_new(NULL);
        rewrite_append_names(header, columns);
        target->source.bytes = g_string_free_to_bytes(header);
    } else {
        target->source.bytes =
            known && known->bytes ? g_bytes_ref(known->bytes) : sheet_read_bytes(path, error);
    }
    return target->source.bytes != NULL;
}

static bool join_target(Target *target, const TunedTable *key, const TunedTable *fresh,
                        GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, &target->source);
    EACH (const TunedFile, file, fresh->files)
        g_ptr_array_add(sources, (gpointer)file->source);
    g_ptr_array_add(sources, NULL);
    target->table = tuned_read_like(key, (const Source *const *)sources->pdata);
    target->file = target->table->files->pdata[0];
    if (!tuned_is_sound(target->table, error))
        return false;
    target->rewrite = rewrite_new(target->file, NULL);
    return true;
}

static void finish_target(const Target *target, Change *change)
{
    g_autoptr(GBytes) bytes = rewrite_bytes(target->rewrite);
    if (!target->is_new || !g_bytes_equal(bytes, target->source.bytes))
        change_set(change, target->source.name, target->source.path,
                   target->is_new ? NULL : target->source.bytes, bytes);
}

static bool has_failed(const TunedRow *row)
{
    return row->us < 0 || isinf(row->us);
}

/* A new column would change every line of the file, so a row must make do with those it has. */
static bool check_fit(const TunedRow *row, const TunedFile *file, GError **error)
{
    const SheetRow *header = &row->file->sheet->header;
    for (int i = 0; i < header->cell_count; i++) {
        const char *column = header->cells[i];
        if (sheet_column(file->sheet, column) >= 0 ||
            !(tuned_picks_kernel(file->table, column) ||
              names_have((Names)file->table->fields, column)))
            continue;
        g_autofree char *value = tuned_row_value(row, column);
        const char *implied = g_ascii_strcasecmp(column, "gfx") == 0
                                  ? kind_gfx_from_cu_num(row->series->shape->values[FIELD_CU_NUM])
                                  : "0";
        if (*value && !g_str_equal(value, implied))
            return fail(error,
                        "%s has no %s column, and %s:%d needs it (%s); add the column, or land the "
                        "rows under another --name",
                        file->name, column, row->file->name, row->cells->line, value);
    }
    return true;
}

static bool is_compiled(const TunedRow *row)
{
    const char *libtype = tuned_row_cell(row, "libtype");
    return row->file->table->kind->compiled &&
           (*libtype ? g_str_has_prefix(libtype, "ck")
                     : !g_str_has_prefix(tuned_row_cell(row, "kernelName"), "_ZN"));
}

/* The first fresh row of this key that did not fail. */
static const TunedRow *chosen_row(const TunedRow *key, const TunedFile *target)
{
    const TunedRow *row = key->first;
    while (row && (row->file == target || has_failed(row)))
        row = row->next;
    return row;
}

static bool land_row(const Target *target, const TunedRow *row, LandedFile *landed, GError **error)
{
    const TunedRow *old = row->first->file == target->file ? row->first : NULL;
    const TunedRow *chosen = chosen_row(row, target->file);
    if (has_failed(row)) {
        landed->failed++;
        return true;
    }
    if (row != chosen)
        return tuned_rows_equal(row, chosen) ||
               fail(error, "%s:%d and %s:%d have the same key; settle them with `kdeck resolve`",
                    chosen->file->name, chosen->cells->line, row->file->name, row->cells->line);
    if (old && tuned_rows_equal(old, row)) {
        landed->unchanged++;
        return true;
    }
    if (!check_fit(row, target->file, error))
        return false;
    for (const TunedRow *gone = old; gone && gone->file == target->file; gone = gone->next)
        rewrite_delete(target->rewrite, gone);
    rewrite_insert(target->rewrite, old, row);
    ++*(old ? &landed->replaced : &landed->added);
    landed->needs_rebuild |= is_compiled(row) && !(old && tuned_rows_same_kernel(old, row));
    return true;
}

static bool land_rows(const Lander *lander, const char *path, GError **error)
{
    g_auto(GStrv) columns = merged_columns(lander->fresh);
    g_auto(Target) target = {0};
    if (!load_target(&target, lander->checkout->snapshot, path, (Names)columns, error) ||
        !join_target(&target, lander->key, lander->fresh, error))
        return false;
    lander->landed->name = g_strdup(target.source.name);
    EACH (const TunedFile, file, target.table->files)
        for (int i = 0; file != target.file && i < file->row_count; i++)
            if (!land_row(&target, &file->rows[i], lander->landed, error))
                return false;
    finish_target(&target, lander->landing->change);
    return true;
}

static char *listed_key(const TunedRow *row, Names columns)
{
    GString *key = g_string_new(NULL);
    for (; *columns; columns++) {
        g_autofree char *value = tuned_row_value(row, *columns);
        g_string_append_printf(key, "%s" TUNED_KEY_SEPARATOR, value);
    }
    return g_string_free(key, FALSE);
}

/* The list is keyed by its own columns, which in older ones are fewer than the merge key's. */
static bool list_shapes(const Lander *lander, const char *path, GError **error)
{
    g_auto(Target) target = {0};
    if (!load_target(&target, lander->checkout->snapshot, path, (Names)lander->key->untuned, error))
        return false;
    g_autoptr(Sheet) sheet =
        sheet_parse(target.source.name, target.source.bytes, (Names)lander->key->untuned, error);
    if (!sheet)
        return false;
    g_auto(GStrv) columns = sheet_columns(sheet);
    g_autoptr(TunedTable) key = tuned_table_new(lander->key->name, &unknown_kind, NAMES(NULL));
    if (!join_target(&target, key, lander->fresh, error))
        return false;
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const TunedFile, file, target.table->files)
        for (int i = 0; i < file->row_count; i++)
            if (g_hash_table_add(listed, listed_key(&file->rows[i], (Names)columns)) &&
                file != target.file) {
                rewrite_insert(target.rewrite, NULL, &file->rows[i]);
                lander->landed->shapes_listed++;
            }
    finish_target(&target, lander->landing->change);
    return true;
}

static char *tuned_file_name(const TunedTable *existing, const TunedTable *fresh, const char *model)
{
    for (guint i = 0; existing && i < existing->files->len; i++) {
        const TunedFile *file = existing->files->pdata[i];
        if (file->source->place == SOURCE_MODEL && g_str_equal(file->model, model))
            return g_strdup(source_file_name(file->source));
    }
    return g_strdup_printf("%s_%s.csv", model, fresh->name);
}

static bool land_table(Landing *landing, const TunedTree *checkout, const TunedTable *fresh,
                       const char *model, GError **error)
{
    const TunedTable *existing = tree_table(checkout, fresh->name);
    if (!merged_suits_aiter(fresh, error) || (existing && !merged_is_exportable(existing, error)))
        return false;
    g_autofree char *file_name = tuned_file_name(existing, fresh, model);
    g_autofree char *list_name = kind_untuned_name(file_name);
    g_autofree char *folder = g_build_filename(checkout->snapshot->root, "model_configs", NULL);
    g_autofree char *path = g_build_filename(folder, file_name, NULL);
    g_autofree char *list_path = g_build_filename(folder, list_name, NULL);
    Lander lander = {.checkout = checkout,
                     .key = existing ? existing : fresh,
                     .fresh = fresh,
                     .landing = landing,
                     .landed = g_new0(LandedFile, 1)};
    g_ptr_array_add(landing->files, lander.landed);
    return land_rows(&lander, path, error) && list_shapes(&lander, list_path, error);
}

static bool count_clashes(Landing *landing, const TunedTree *checkout, const TunedTree *fresh,
                          GError **error)
{
    g_autoptr(TunedTree) after = tree_after(checkout, landing->change, error);
    if (!after)
        return false;
    g_autoptr(Conflicts) conflicts = conflicts_find(after, NULL);
    EACH (const ConflictGroup, group, conflicts->groups)
        if (group->is_error && tree_table(fresh, group->table->name))
            landing->clashes += (int)group->conflicts->len;
    return true;
}

static void landed_free(gpointer data)
{
    g_free(((LandedFile *)data)->name);
    g_free(data);
}

Landing *landing_plan(const TunedTree *checkout, const TunedTree *fresh, const char *model,
                      GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._-]{0,99}\\z", model, 0, 0) ||
        strstr(model, "tuned"))
        return fail_null(error,
                         "%s cannot name a model's files; use letters, digits, dots, dashes and "
                         "underscores, and not the word \"tuned\", which aiter's globs look for",
                         model);
    if (!checkout->snapshot->is_aiter)
        return fail_null(error, "%s is neither an aiter checkout nor its configs folder",
                         checkout->snapshot->origin);
    if (fresh->ignored->len)
        return fail_null(error, "cannot tell which family %s is of; name it with --table",
                         ((const Source *)fresh->ignored->pdata[0])->name);
    g_autoptr(Landing) landing = g_new0(Landing, 1);
    landing->change = change_new();
    landing->files = g_ptr_array_new_with_free_func(landed_free);
    EACH (const TunedTable, table, fresh->tables)
        if (table->files->len && !land_table(landing, checkout, table, model, error))
            return NULL;
    return count_clashes(landing, checkout, fresh, error) ? g_steal_pointer(&landing) : NULL;
}

void landing_free(Landing *landing)
{
    if (!landing)
        return;
    change_free(landing->change);
    g_ptr_array_unref(landing->files);
    g_free(landing);
}
