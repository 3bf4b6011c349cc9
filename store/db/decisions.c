#include "store/db/decisions.h"

bool decisions_put(Database *db, const char *fingerprint, int kept, GError **error)
{
    if (kept < 0)
        return database_run(db, error, "DELETE FROM decisions WHERE fingerprint = ?", "s",
                            fingerprint);
    return database_run(db, error, "REPLACE INTO decisions VALUES (?, ?)", "si", fingerprint,
                        (int64_t)kept);
}

GHashTable *decisions_load(Database *db, GError **error)
{
    g_autoptr(sqlite3_stmt) row =
        database_query(db, error, "SELECT fingerprint, kept FROM decisions", "");
    g_autoptr(GHashTable) decisions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GError *problem = NULL;
    while (row && database_next(db, row, &problem))
        g_hash_table_insert(decisions, g_strdup((const char *)sqlite3_column_text(row, 0)),
                            GINT_TO_POINTER(sqlite3_column_int(row, 1)));
    if (problem)
        g_propagate_error(error, problem);
    return row && !problem ? g_steal_pointer(&decisions) : NULL;
}
