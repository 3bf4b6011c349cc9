/* The undo journal: the last writes to tables, with each file's bytes before and after. */
#pragma once

#include "store/db/database.h"

#define JOURNAL_MAX_ENTRIES 100

typedef struct {
    int64_t id;
    char *written_at; /* local time */
    char *message;    /* as for a commit */
    char *summary;    /* its first line */
    GStrv paths;
} JournalEntry;

typedef struct {
    char *path;
    GBytes *before, *after; /* NULL where the file does not exist */
} JournalFile;

/* Call both within one transaction. The oldest entry makes room. */
bool journal_add_entry(Database *db, const char *message, int64_t *id, GError **error);
bool journal_add_file(Database *db, int64_t id, const char *path, GBytes *before, GBytes *after,
                      GError **error);

bool journal_remove(Database *db, int64_t id, GError **error);

/* Newest first. With `under` (an absolute path), only those that wrote it or a file below it. */
GPtrArray *journal_entries(Database *db, const char *under, GError **error);

/* In the order of writing. */
GPtrArray *journal_files(Database *db, int64_t id, GError **error);
