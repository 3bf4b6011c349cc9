#include "store/db/decisions.h"

GHashTable *decisions_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static bool put(Database *db, const char *fingerprint, int kept, GError **error)
{
    if (kept < 0)
        return database_run(db, error, "DELETE FROM decisions WHERE fingerprint = ?", "s",
                            fingerprint);
    return database_run(db, error, "REPLACE INTO decisions VALUES (?, ?)", "si", fingerprint,
                        (int64_t)kept);
}

bool decisions_save(Database *db, GHashTable *decisions, GError **error)
{
    if (!database_begin(db, error))
        return false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, decisions);
    bool ok = true;
    for (gpointer fingerprint, kept; ok && g_hash_table_iter_next(&iterator, &fingerprint, &kept);)
        ok = put(db, fingerprint, GPOINTER_TO_INT(kept), error);
    return database_end(db, ok, error);
}

GHashTable *decisions_load(Database *db, GError **error)
{
    g_autoptr(sqlite3_stmt) row =
        database_query(db, error, "SELECT fingerprint, kept FROM decisions", "");
    g_autoptr(GHashTable) decisions = decisions_new();
    GError *problem = NULL;
    while (row && database_next(db, row, &problem))
        g_hash_table_insert(decisions, g_strdup((const char *)sqlite3_column_text(row, 0)),
                            GINT_TO_POINTER(sqlite3_column_int(row, 1)));
    if (problem)
        g_propagate_error(error, problem);
    return row && !problem ? g_steal_pointer(&decisions) : NULL;
}
