#include "store/db/runs.h"

#include <inttypes.h>

bool runs_add(Database *db, const RunRow *row, int64_t *id, GError **error)
{
    g_autofree char *document = json_dumps(row->document, JSON_COMPACT | JSON_REAL_PRECISION(12));
    const RunKey *key = &row->key;
    if (!database_begin(db, error))
        return false;
    bool added =
        database_run(db, error,
                     "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                     "sssssiisssdi", row->purpose, key->family, key->shape, key->device_name,
                     key->gfx, (int64_t)key->cu_num, (int64_t)key->hot_cache, row->config,
                     row->plan_hash, row->status, row->time_us, (int64_t)row->shared_gpu) &&
        database_run(db, error, "INSERT INTO run_documents VALUES (last_insert_rowid(), ?)", "s",
                     document);
    *id = added ? database_last_id(db) : 0;
    return database_end(db, added, error);
}

GArray *runs_collect_ids(Database *db, sqlite3_stmt *statement, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = statement;
    if (!rows)
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (database_next(db, rows, &failure)) {
        int64_t id = sqlite3_column_int64(rows, 0);
        g_array_append_val(ids, id);
    }
    return failure ? fail_null(error, "%s", failure->message) : g_steal_pointer(&ids);
}

GArray *runs_find(Database *db, const RunQuery *query, GError **error)
{
    static const char *const orders[] = {
        [RUNS_BY_WHEN] = "id",
        [RUNS_BY_FAMILY] = "family",
        [RUNS_BY_SHAPE] = "CAST(substr(shape, instr(shape, '=') + 1) AS INTEGER)",
        [RUNS_BY_CONFIG] = "config",
        [RUNS_BY_DEVICE] = "device_name",
        [RUNS_BY_STATUS] = "status",
        [RUNS_BY_TIME] = "time_us IS NULL, time_us",
    };
    /* The plus keeps SQLite from going through the index, which would cost a sort. */
    g_autoptr(GString) sql = g_string_new("SELECT id FROM runs WHERE ");
    g_string_append(sql, query->with_candidates ? "1" : "+purpose IN ('run', 'winner')");
    g_auto(GStrv) words = g_strsplit(query->filter ? query->filter : "", " ", -1);
    for (char **word = words; *word; word++) {
        char *test = sqlite3_mprintf(
            " AND instr(lower(family || ' ' || shape || ' ' || config || ' ' || "
            "device_name || ' ' || gfx || ' ' || status || ' ' || purpose), lower(%Q))",
            *word);
        g_string_append(sql, **word ? test : "");
        sqlite3_free(test);
    }
    g_string_append_printf(sql, " ORDER BY %s %s, id DESC", orders[query->order],
                           query->descending ? "DESC" : "ASC");
    return runs_collect_ids(db, database_query(db, error, sql->str, ""), error);
}

json_t *runs_document(Database *db, int64_t id, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(sqlite3_stmt) row =
        database_query(db, &failure, "SELECT document FROM run_documents WHERE id = ?", "i", id);
    if (!row || !database_next(db, row, &failure))
        return fail_null(error, "cannot read run %" PRId64 ": %s", id,
                         failure ? failure->message : "there is none");
    json_t *document = json_loads((const char *)sqlite3_column_text(row, 0), 0, NULL);
    return document ? document
                    : fail_null(error, "the database's record of run %" PRId64 " is corrupt", id);
}

int64_t runs_latest(Database *db, const RunKey *key, const char *purpose, const char *plan_hash)
{
    g_autofree char *sql =
        g_strconcat("SELECT max(id) FROM runs WHERE purpose = ? AND family = ? AND shape = ?"
                    " AND gfx = ? AND cu_num = ? AND device_name = ? AND hot_cache = ? AND ",
                    plan_hash ? "plan_hash = ?" : "? IS NULL", NULL);
    g_autoptr(sqlite3_stmt) row =
        database_query(db, NULL, sql, "ssssisis", purpose, key->family, key->shape, key->gfx,
                       (int64_t)key->cu_num, key->device_name, (int64_t)key->hot_cache, plan_hash);
    return row && database_next(db, row, NULL) ? sqlite3_column_int64(row, 0) : 0;
}

int64_t runs_refutation(Database *db, int64_t id)
{
    g_autoptr(sqlite3_stmt) row =
        database_query(db, NULL,
                       "SELECT max(later.id) FROM runs earlier JOIN runs later"
                       " USING (family, shape, gfx, cu_num, plan_hash) WHERE earlier.id = ?"
                       " AND later.id > earlier.id AND later.purpose IN ('run', 'candidate')"
                       " AND later.status = 'wrong'",
                       "i", id);
    return row && database_next(db, row, NULL) ? sqlite3_column_int64(row, 0) : 0;
}

GArray *runs_winners(Database *db, int *shared_count, GError **error)
{
    GArray *ids = runs_collect_ids(db,
                                   database_query(db, error,
                                                  "SELECT max(iif(shared_gpu, 0, id)) FROM runs"
                                                  " WHERE purpose = 'winner' AND NOT hot_cache"
                                                  " GROUP BY family, shape, gfx, cu_num ORDER BY 1",
                                                  ""),
                                   error);
    *shared_count = 0;
    for (; ids && ids->len && g_array_index(ids, int64_t, 0) == 0; ++*shared_count)
        g_array_remove_index(ids, 0);
    return ids;
}
