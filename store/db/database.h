/* The SQLite database: what kdeck measured and decided. One connection serves one thread. */
#pragma once

#include "base/error.h"

#include <sqlite3.h>

typedef struct Database Database;

/* `requested` if given, else $KDECK_DB, else kdeck.db under $XDG_DATA_HOME/kdeck. */
char *database_path(const char *requested);

/* Creates the file and its folder if need be, and applies the files of schema/ that it lacks. */
Database *database_open(const char *requested_path, GError **error);
void database_close(Database *db);

bool database_exec(Database *db, const char *sql, GError **error);

/*
 * Prepares `sql` and binds one argument per letter of `types`: i for int64_t, d for double (NaN
 * binds NULL), s for a string or NULL, b for a GBytes or NULL.
 */
sqlite3_stmt *database_query(Database *db, GError **error, const char *sql, const char *types, ...);

/* True while there is a row. After false, `*error` tells a failure from the end. */
bool database_next(Database *db, sqlite3_stmt *statement, GError **error);

/* Runs a statement that yields no rows; the arguments are as for database_query. */
bool database_run(Database *db, GError **error, const char *sql, const char *types, ...);

int64_t database_last_id(Database *db);

/* Takes the write lock. database_end commits if `ok`, else rolls back; true if it committed. */
bool database_begin(Database *db, GError **error);
bool database_end(Database *db, bool ok, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Database, database_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Whether the file lies in a container's own file system, which goes when the container does. */
bool database_is_transient(const Database *db);
