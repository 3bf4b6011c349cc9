#include "store/tables/ownership.h"

#include "store/tables/lines.h"
#include "store/tables/row.h"

struct Ownership {
    GHashTable *mine; /* rows and files */
};

/* Claims the rows that `old_bytes` lacks, which is all of them for NULL. */
static void claim_rows(Ownership *ownership, const TunedFile *file, GBytes *old_bytes)
{
    g_autoptr(GHashTable) old_lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (TextLine line = {0}; line_next(old_bytes, &line);)
        g_hash_table_add(old_lines, g_strchomp(g_strndup(line.text, line.size)));
    for (int i = 0; i < file->row_count; i++) {
        g_autofree char *text = g_strchomp(tuned_row_text(&file->rows[i]));
        if (g_hash_table_contains(old_lines, text))
            continue;
        g_hash_table_add(ownership->mine, &file->rows[i]);
        g_hash_table_add(ownership->mine, (gpointer)file);
    }
}

static bool claim_named(Ownership *ownership, const TunedTree *tree, const char *name,
                        GError **error)
{
    bool is_model = false;
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            if (g_str_equal(file->model, name)) {
                claim_rows(ownership, file, NULL);
                is_model = true;
            }
    const TunedFile *file = is_model ? NULL : tree_file(tree, name, error);
    if (file)
        claim_rows(ownership, file, NULL);
    return is_model || file;
}

static bool claim_added(Ownership *ownership, const TunedTree *tree, const char *revision,
                        GError **error)
{
    g_autoptr(Snapshot) base = snapshot_at_fork(tree->snapshot, revision, error);
    if (!base)
        return false;
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files) {
            const Source *old = snapshot_find(base, file->source->path);
            if (!old || old->bytes != file->source->bytes)
                claim_rows(ownership, file, old ? old->bytes : NULL);
        }
    return true;
}

Ownership *ownership_new(const TunedTree *tree, Names files, const char *base_revision,
                         GError **error)
{
    g_autoptr(Ownership) ownership = g_new(Ownership, 1);
    ownership->mine = g_hash_table_new(NULL, NULL);
    for (; files && *files; files++)
        if (!claim_named(ownership, tree, *files, error))
            return NULL;
    if (base_revision && !claim_added(ownership, tree, base_revision, error))
        return NULL;
    return g_steal_pointer(&ownership);
}

void ownership_free(Ownership *ownership)
{
    if (ownership)
        g_hash_table_unref(ownership->mine);
    g_free(ownership);
}

bool ownership_has_row(const Ownership *ownership, const TunedRow *row)
{
    return ownership && g_hash_table_contains(ownership->mine, row);
}

bool ownership_has_file(const Ownership *ownership, const TunedFile *file)
{
    return ownership && g_hash_table_contains(ownership->mine, file);
}
