#include "store/db/standings.h"

GArray *standings_devices(Database *db, const char *family, bool hot_cache, GError **error)
{
    return runs_collect_ids(
        db,
        database_query(db, error,
                       "SELECT max(id) FROM runs WHERE family = ? AND hot_cache = ?"
                       " AND time_us > 0 AND NOT shared_gpu"
                       " GROUP BY device_name, gfx, cu_num ORDER BY 1 DESC",
                       "si", family, (int64_t)hot_cache),
        error);
}

GArray *standings_find(Database *db, const RunKey *key, GError **error)
{
    return runs_collect_ids(
        db,
        database_query(
            db, error,
            "SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY shape,"
            " substr(config, 1, instr(config || ':', ':') - 1)"
            " ORDER BY purpose != 'winner', time_us) AS place"
            " FROM runs WHERE status = 'ok' AND time_us > 0 AND id IN (SELECT max(id) FROM runs"
            " WHERE family = ? AND device_name = ? AND gfx = ? AND cu_num = ? AND hot_cache = ?"
            " AND NOT shared_gpu GROUP BY shape, config)) WHERE place = 1",
            "sssii", key->family, key->device_name, key->gfx, (int64_t)key->cu_num,
            (int64_t)key->hot_cache),
        error);
}
