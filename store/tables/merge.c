#include "store/tables/merge.h"

#include "store/tables/rewrite.h"
#include "store/tables/row.h"

#include <string.h>

typedef struct {
    const TunedFile *ours, *theirs, *base; /* the base may be NULL */
    Rewrite *rewrite;
    Merge *result;
} Merger;

/* The first row of `file`, from `row` on, among those with one key. */
static const TunedRow *next_in(const TunedRow *row, const TunedFile *file)
{
    while (row && row->file != file)
        row = row->next;
    return row;
}

static bool side_has(const TunedFile *file, const TunedRow *wanted)
{
    for (const TunedRow *row = wanted->first; (row = next_in(row, file)); row = row->next)
        if (tuned_rows_equal(row, wanted))
            return true;
    return false;
}

/* Whether `file` has a row of this key that is new since the base, and that `other` lacks. */
static bool adds_alone(const Merger *merger, const TunedRow *key, const TunedFile *file,
                       const TunedFile *other)
{
    for (const TunedRow *row = key->first; (row = next_in(row, file)); row = row->next)
        if (!side_has(merger->base, row) && !side_has(other, row))
            return true;
    return false;
}

static void note_clash(const Merger *merger, const TunedRow *key)
{
    bool we_add = adds_alone(merger, key, merger->ours, merger->theirs);
    bool they_add = adds_alone(merger, key, merger->theirs, merger->ours);
    bool in_base = next_in(key, merger->base);
    const char *what = NULL;
    if (we_add && they_add)
        what = "has a different row on each side; both were kept";
    else if (in_base && ((we_add && !next_in(key, merger->theirs)) ||
                         (they_add && !next_in(key, merger->ours))))
        what = "was changed on one side and deleted on the other; the changed row was kept";
    if (what) {
        g_autofree char *name = tuned_row_key(key);
        g_ptr_array_add(merger->result->clashes, g_strjoin(" ", name, what, NULL));
    }
}

static void remove_what_they_dropped(const Merger *merger)
{
    for (int i = 0; i < merger->ours->row_count; i++) {
        const TunedRow *row = &merger->ours->rows[i];
        if (side_has(merger->base, row) && !side_has(merger->theirs, row)) {
            rewrite_delete(merger->rewrite, row);
            merger->result->removed++;
        }
    }
}

/* A new key follows the row that it follows on their side; one that they appended goes last. */
static void take_what_they_added(const Merger *merger)
{
    int last_shared = merger->theirs->row_count - 1;
    while (last_shared >= 0 && !next_in(merger->theirs->rows[last_shared].first, merger->ours))
        last_shared--;
    const TunedRow *anchor = merger->ours->row_count ? &merger->ours->rows[0] : NULL;
    for (int i = 0; i < merger->theirs->row_count; i++) {
        const TunedRow *row = &merger->theirs->rows[i];
        const TunedRow *our_row = next_in(row->first, merger->ours);
        anchor = our_row ? our_row : anchor;
        if (!side_has(merger->base, row) && !side_has(merger->ours, row)) {
            rewrite_insert(merger->rewrite, i > last_shared ? NULL : anchor, row);
            merger->result->taken++;
        }
    }
}

static bool has_column(const TunedFile *file, const char *name)
{
    return file && sheet_column(file->sheet, name) >= 0;
}

/* Columns merge three ways too. A side whose header is the result lends its order. */
static GStrv merge_columns(const Merger *merger)
{
    const TunedFile *sides[] = {merger->ours, merger->theirs};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int side = 0; side < 2; side++) {
        g_auto(GStrv) own = sheet_columns(sides[side]->sheet);
        for (char **name = own; *name; name++)
            if (has_column(sides[1 - side], *name) ? side == 0 : !has_column(merger->base, *name))
                g_strv_builder_add(builder, *name);
    }
    g_auto(GStrv) columns = g_strv_builder_end(builder);
    for (int side = 0; side < 2; side++) {
        bool fits = sides[side]->sheet->header.cell_count == (int)g_strv_length(columns);
        for (char **name = columns; fits && *name; name++)
            fits = has_column(sides[side], *name);
        if (fits)
            return sheet_columns(sides[side]->sheet);
    }
    return g_steal_pointer(&columns);
}

Merge *merge_versions(const TunedTable *like, GBytes *base, GBytes *ours, GBytes *theirs,
                      GError **error)
{
    const Source sources[] = {{.name = "our side", .path = "/ours", .bytes = ours},
                              {.name = "their side", .path = "/theirs", .bytes = theirs},
                              {.name = "the base", .path = "/base", .bytes = base}};
    bool has_base = base && g_bytes_get_size(base) > 0;
    g_autoptr(TunedTable) table = tuned_read_like(
        like, (const Source *[]){&sources[0], &sources[1], has_base ? &sources[2] : NULL, NULL});
    if (!tuned_is_sound(table, error))
        return NULL;

    Merger merger = {.ours = table->files->pdata[0],
                     .theirs = table->files->pdata[1],
                     .base = has_base ? table->files->pdata[2] : NULL,
                     .result = g_new0(Merge, 1)};
    g_auto(GStrv) columns = merge_columns(&merger);
    g_autoptr(Rewrite) rewrite = merger.rewrite = rewrite_new(merger.ours, (Names)columns);
    merger.result->our_rows = merger.ours->row_count;
    merger.result->their_rows = merger.theirs->row_count;
    merger.result->clashes = g_ptr_array_new_with_free_func(g_free);
    EACH (const TunedShape, shape, table->shapes)
        EACH (const TunedRow, row, shape->rows)
            if (row->first == row)
                note_clash(&merger, row);
    remove_what_they_dropped(&merger);
    take_what_they_added(&merger);
    merger.result->bytes = rewrite_bytes(rewrite);
    return merger.result;
}

void merge_free(Merge *merge)
{
    if (!merge)
        return;
    g_bytes_unref(merge->bytes);
    g_ptr_array_unref(merge->clashes);
    g_free(merge);
}

/* Only the untuned headers are read: git may be halfway through writing the other files. */
static Snapshot *surroundings(const char *path, GBytes *contents)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *root =
        g_canonicalize_filename(g_str_has_suffix(folder, "/model_configs") ? ".." : ".", folder);
    Snapshot *snapshot = snapshot_new(NULL);
    g_autoptr(GDir) dir = g_dir_open(root, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *untuned = g_build_filename(root, name, NULL);
        g_autoptr(GBytes) bytes = strstr(name, "untuned") && g_str_has_suffix(name, ".csv")
                                      ? sheet_read_bytes(untuned, NULL)
                                      : NULL;
        if (bytes)
            snapshot_put(snapshot, untuned, bytes);
    }
    snapshot_put(snapshot, path, contents);
    return snapshot;
}

TunedTable *merge_table_for(const char *path, GBytes *contents, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(TunedTree) tree = tree_new(surroundings(absolute, contents), NULL, error);
    if (!tree)
        return NULL;
    EACH (const TunedTable, table, tree->tables)
        if (table->files->len)
            return tuned_table_new(table->name, table->kind, (Names)table->untuned);
    g_autoptr(Sheet) sheet = sheet_parse(path, contents, NULL, error);
    g_auto(GStrv) columns = sheet ? sheet_columns(sheet) : NULL;
    return sheet ? tuned_table_new(path, &unknown_kind, (Names)columns) : NULL;
}

static const char *const settlement_names[] = {"neither", "both", "ours", "theirs", NULL};

bool settlement_parse(const char *name, Settlement *settlement, GError **error)
{
    *settlement = (Settlement)MAX(names_find(settlement_names, name), 0);
    return *settlement || fail(error, "markers are settled by both, ours or theirs, not %s", name);
}

const char *settlement_name(Settlement settlement)
{
    return settlement_names[settlement];
}

static bool check_markers(const TunedFile *file, bool *have_base, GError **error)
{
    return markers_are_paired(file->source->bytes, have_base) ||
           fail(error, "the conflict markers in %s do not pair up; mend them in an editor",
                file->name);
}

/* Without the base, a row on one side only may be new or deleted. Keeping it loses nothing. */
Merge *merge_marked(const TunedFile *file, GError **error)
{
    bool have_base = false;
    if (!check_markers(file, &have_base, error))
        return NULL;
    GBytes *marked = file->source->bytes;
    g_autoptr(GBytes) base = have_base ? markers_side(marked, SIDE_BASE, false) : NULL;
    g_autoptr(GBytes) ours = markers_side(marked, SIDE_OURS, false);
    g_autoptr(GBytes) theirs = markers_side(marked, SIDE_THEIRS, false);
    Merge *merge = merge_versions(file->table, base, ours, theirs, error);
    if (!merge)
        g_prefix_error(error, "%s: ", file->name);
    return merge;
}

bool merge_settle(const TunedFile *file, Settlement settlement, Change *change, GError **error)
{
    const Source *source = file->source;
    bool have_base = false;
    g_autoptr(Merge) merge = settlement == SETTLE_BOTH ? merge_marked(file, error) : NULL;
    if (settlement == SETTLE_BOTH ? !merge : !check_markers(file, &have_base, error))
        return false;
    g_autoptr(GBytes) bytes =
        merge ? g_bytes_ref(merge->bytes)
              : markers_side(source->bytes, settlement == SETTLE_OURS ? SIDE_OURS : SIDE_THEIRS,
                             false);
    change_set(change, source->name, source->path, source->bytes, bytes);
    return true;
}
