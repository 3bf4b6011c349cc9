/* New contents for some files: shown as a diff, written safely, and undone. */
#pragma once

#include "store/db/database.h"
#include "store/tables/each.h"

typedef struct {
    char *name; /* for the diff and messages */
    char *path;
    GBytes *before, *after; /* NULL where the file does not exist */
} FileChange;

typedef struct {
    GPtrArray *files; /* written in this order */
} Change;

Change *change_new(void);
void change_free(Change *change);

/*
 * A file that is set twice keeps its first `before`. One whose bytes stay the same is not written,
 * but must still hold them: that is how a change depends on a row that it keeps.
 */
void change_set(Change *change, const char *name, const char *path, GBytes *before, GBytes *after);

/* The same, with what the disk holds now as `before`. */
bool change_overwrite(Change *change, const char *path, GBytes *after, GError **error);

bool file_change_is_edit(const FileChange *file);
int change_count_edits(const Change *change);

/* A unified diff that `git apply` takes. */
char *change_diff(const Change *change);

/*
 * Writes nothing if any file no longer holds its `before`, or if the disk is full. Each file is
 * replaced in one step and keeps its mode and owner. With `db`, the change is first entered in
 * the journal under `message`, so that even one cut short can be undone.
 */
bool change_write(const Change *change, Database *db, const char *message, GError **error);

/* Restores the files of a journal entry, unless one of them has been edited since. */
bool change_undo(Database *db, int64_t entry_id, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Change, change_free)
