#include "store/db/journal.h"

bool journal_add_entry(Database *db, const char *message, int64_t *id, GError **error)
{
    if (!database_run(db, error, "INSERT INTO journal (summary) VALUES (?)", "s", message))
        return false;
    *id = database_last_id(db);
    return database_run(db, error,
                        "DELETE FROM journal WHERE id NOT IN"
                        " (SELECT id FROM journal ORDER BY id DESC LIMIT ?)",
                        "i", (int64_t)JOURNAL_MAX_ENTRIES);
}

bool journal_add_file(Database *db, int64_t id, const char *path, GBytes *before, GBytes *after,
                      GError **error)
{
    return database_run(db, error, "INSERT INTO journal_files VALUES (?, ?, ?, ?)", "isbb", id,
                        path, before, after);
}

bool journal_remove(Database *db, int64_t id, GError **error)
{
    return database_run(db, error, "DELETE FROM journal WHERE id = ?", "i", id);
}

static char *column_text(sqlite3_stmt *row, int column)
{
    return g_strdup((const char *)sqlite3_column_text(row, column));
}

static GBytes *column_bytes(sqlite3_stmt *row, int column)
{
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return NULL;
    const void *data = sqlite3_column_blob(row, column);
    return g_bytes_new(data, (gsize)sqlite3_column_bytes(row, column));
}

static gpointer read_entry(sqlite3_stmt *row)
{
    JournalEntry *entry = g_new(JournalEntry, 1);
    *entry =
        (JournalEntry){.id = sqlite3_column_int64(row, 0),
                       .written_at = column_text(row, 1),
                       .message = column_text(row, 2),
                       .paths = g_strsplit((const char *)sqlite3_column_text(row, 3), "\n", -1)};
    entry->summary = g_strndup(entry->message, strcspn(entry->message, "\n"));
    return entry;
}

static void entry_free(gpointer data)
{
    JournalEntry *entry = data;
    g_free(entry->written_at);
    g_free(entry->message);
    g_free(entry->summary);
    g_strfreev(entry->paths);
    g_free(entry);
}

static gpointer read_file(sqlite3_stmt *row)
{
    JournalFile *file = g_new(JournalFile, 1);
    *file = (JournalFile){
        .path = column_text(row, 0), .before = column_bytes(row, 1), .after = column_bytes(row, 2)};
    return file;
}

static void file_free(gpointer data)
{
    JournalFile *file = data;
    g_free(file->path);
    g_bytes_unref(file->before);
    g_bytes_unref(file->after);
    g_free(file);
}

/* Finalizes the statement, which is NULL if it could not be prepared. */
static GPtrArray *read_all(Database *db, sqlite3_stmt *statement, gpointer (*read)(sqlite3_stmt *),
                           GDestroyNotify destroy, GError **error)
{
    g_autoptr(sqlite3_stmt) row = statement;
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(destroy);
    GError *problem = NULL;
    while (row && database_next(db, row, &problem))
        g_ptr_array_add(items, read(row));
    if (problem)
        g_propagate_error(error, problem);
    return row && !problem ? g_steal_pointer(&items) : NULL;
}

GPtrArray *journal_entries(Database *db, const char *under, GError **error)
{
    sqlite3_stmt *statement = database_query(
        db, error,
        "SELECT id, datetime(written_at, 'localtime'), summary, group_concat(path, char(10))"
        " FROM journal JOIN journal_files ON entry = id GROUP BY id"
        " HAVING ?1 IS NULL OR max(instr(path || '/', rtrim(?1, '/') || '/') = 1) ORDER BY id DESC",
        "s", under);
    return read_all(db, statement, read_entry, entry_free, error);
}

GPtrArray *journal_files(Database *db, int64_t id, GError **error)
{
    sqlite3_stmt *statement = database_query(
        db, error,
        "SELECT path, old_bytes, new_bytes FROM journal_files WHERE entry = ? ORDER BY rowid", "i",
        id);
    return read_all(db, statement, read_file, file_free, error);
}
