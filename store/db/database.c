#include "store/db/database.h"

#include "base/embedded.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/vfs.h>

#define SCHEMA_FOLDER "store/db/schema/"
#define SCHEMA_VERSION 1
#define APPLICATION_ID 1801741675 /* "kdek" */
#define BUSY_TIMEOUT_MS 60000

struct Database {
    sqlite3 *handle;
    char *path;
};

static bool fail_with_cause(Database *db, GError **error)
{
    int code = sqlite3_errcode(db->handle);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail(error, "database %s is corrupt (%s); move it away, or name another with --db",
                    db->path, sqlite3_errmsg(db->handle));
    return fail(error, "database %s: %s", db->path, sqlite3_errmsg(db->handle));
}

char *database_path(const char *requested)
{
    const char *path = requested ? requested : g_getenv("KDECK_DB");
    if (path && *path)
        return g_canonicalize_filename(path, NULL);
    return g_build_filename(g_get_user_data_dir(), "kdeck", "kdeck.db", NULL);
}

static bool read_version(Database *db, int *version, GError **error)
{
    g_autoptr(sqlite3_stmt) row =
        database_query(db, error,
                       "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
                       " FROM pragma_user_version, pragma_application_id",
                       "");
    if (!row || !database_next(db, row, error))
        return false;
    *version = sqlite3_column_int(row, 0);
    if (sqlite3_column_int(row, 1) != APPLICATION_ID && sqlite3_column_int(row, 2) > 0)
        return fail(error, "%s is another program's database; name another with --db", db->path);
    if (*version > SCHEMA_VERSION)
        return fail(error,
                    "database %s has format %d, and this kdeck reads up to %d; upgrade kdeck",
                    db->path, *version, SCHEMA_VERSION);
    return true;
}

/* A schema file's name starts with the format version that brought it. */
static bool apply_schema(Database *db, GError **error)
{
    int version = 0;
    if (!read_version(db, &version, error))
        return false;
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_prefix(file->path, SCHEMA_FOLDER) &&
            strtol(file->path + strlen(SCHEMA_FOLDER), NULL, 10) > version &&
            !database_exec(db, file->text, error))
            return false;
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, SCHEMA_VERSION);
    return database_exec(db, stamp, error);
}

/* The journal stays in SQLite's default rollback mode: WAL is unsafe in a home folder on NFS. */
Database *database_open(const char *requested_path, GError **error)
{
    g_autoptr(Database) db = g_new0(Database, 1);
    db->path = database_path(requested_path);
    g_autofree char *folder = g_path_get_dirname(db->path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_null(error, "cannot create %s for the database: %s; name another with --db",
                         folder, g_strerror(errno));
    if (sqlite3_open(db->path, &db->handle) != SQLITE_OK) {
        fail_with_cause(db, error);
        return NULL;
    }
    sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS);

    int version = 0;
    if (!database_exec(db, "PRAGMA foreign_keys = ON", error) || !read_version(db, &version, error))
        return NULL;
    if (version < SCHEMA_VERSION &&
        !(database_begin(db, error) && database_end(db, apply_schema(db, error), error)))
        return NULL;
    return g_steal_pointer(&db);
}

void database_close(Database *db)
{
    if (!db)
        return;
    sqlite3_close(db->handle);
    g_free(db->path);
    g_free(db);
}

bool database_exec(Database *db, const char *sql, GError **error)
{
    return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail_with_cause(db, error);
}

static int bind_bytes(sqlite3_stmt *statement, int position, GBytes *bytes)
{
    if (!bytes)
        return sqlite3_bind_null(statement, position);
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    return sqlite3_bind_blob64(statement, position, size ? data : "", size, SQLITE_TRANSIENT);
}

static sqlite3_stmt *prepare(Database *db, GError **error, const char *sql, const char *types,
                             va_list values)
{
    g_autoptr(sqlite3_stmt) statement = NULL;
    int code = sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL);
    for (int position = 1; code == SQLITE_OK && types[position - 1]; position++) {
        char type = types[position - 1];
        if (type == 'i')
            code = sqlite3_bind_int64(statement, position, va_arg(values, int64_t));
        else if (type == 'd')
            code = sqlite3_bind_double(statement, position, va_arg(values, double));
        else if (type == 's')
            code = sqlite3_bind_text(statement, position, va_arg(values, const char *), -1,
                                     SQLITE_TRANSIENT);
        else
            code = bind_bytes(statement, position, va_arg(values, GBytes *));
    }
    if (code == SQLITE_OK)
        return g_steal_pointer(&statement);
    fail_with_cause(db, error);
    return NULL;
}

sqlite3_stmt *database_query(Database *db, GError **error, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare(db, error, sql, types, values);
    va_end(values);
    return statement;
}

bool database_next(Database *db, sqlite3_stmt *statement, GError **error)
{
    int code = sqlite3_step(statement);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        fail_with_cause(db, error);
    return code == SQLITE_ROW;
}

bool database_run(Database *db, GError **error, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    g_autoptr(sqlite3_stmt) statement = prepare(db, error, sql, types, values);
    va_end(values);
    return statement && (sqlite3_step(statement) == SQLITE_DONE || fail_with_cause(db, error));
}

int64_t database_last_id(Database *db)
{
    return sqlite3_last_insert_rowid(db->handle);
}

bool database_begin(Database *db, GError **error)
{
    return database_exec(db, "BEGIN IMMEDIATE", error);
}

bool database_end(Database *db, bool ok, GError **error)
{
    if (ok && database_exec(db, "COMMIT", error))
        return true;
    database_exec(db, "ROLLBACK", NULL);
    return false;
}

bool database_is_transient(const Database *db)
{
    struct statfs file_system;
    return statfs(db->path, &file_system) == 0 && file_system.f_type == OVERLAYFS_SUPER_MAGIC &&
           (g_file_test("/.dockerenv", G_FILE_TEST_EXISTS) ||
            g_file_test("/run/.containerenv", G_FILE_TEST_EXISTS));
}
