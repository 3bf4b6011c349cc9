#include "store/db/leaders.h"

char *leaders_find(Database *db, const RunKey *key, const char *variant)
{
    /* Only the latest trial of each config counts, since its code may have changed. */
    g_autoptr(sqlite3_stmt) row = database_query(
        db, NULL,
        "SELECT config FROM runs WHERE status = 'ok' AND id IN (SELECT max(id) FROM runs"
        " WHERE purpose = 'candidate' AND family = ? AND shape = ? AND gfx = ? AND cu_num = ?"
        " AND device_name = ? AND hot_cache = ? AND NOT shared_gpu"
        " AND instr(config || ':', ? || ':') = 1 GROUP BY config) ORDER BY time_us LIMIT 1",
        "sssisis", key->family, key->shape, key->gfx, (int64_t)key->cu_num, key->device_name,
        (int64_t)key->hot_cache, variant);
    return row && database_next(db, row, NULL) ? g_strdup((const char *)sqlite3_column_text(row, 0))
                                               : NULL;
}
