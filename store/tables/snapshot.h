/* The bytes of the CSV files under some paths, from the disk or from a git revision. */
#pragma once

#include "base/error.h"
#include "store/tables/each.h"

typedef enum {
    SOURCE_TOP,    /* in aiter/configs */
    SOURCE_MODEL,  /* in aiter/configs/model_configs */
    SOURCE_DEEPER, /* in some other subfolder, where aiter does not look */
    SOURCE_LOOSE,  /* named by the user, or in a folder that is not laid out like aiter's */
} SourcePlace;

typedef struct {
    char *name; /* relative to the PATH that was given */
    char *path; /* absolute */
    SourcePlace place;
    GBytes *bytes; /* NULL for a file that aiter does not read */
} Source;

typedef struct {
    char *origin; /* the folder that was given, or else the working one; absolute */
    char *root;   /* the folder of the tables: aiter/configs, for a checkout */
    bool has_folder;
    bool is_aiter; /* laid out like aiter/configs */
    GPtrArray *sources;
} Snapshot;

/* `paths` (NULL-terminated) are any number of files and at most one checkout or folder. */
Snapshot *snapshot_read(const char *const *paths, GError **error);

/* Whether the folder is an aiter checkout, or is laid out like its configs. */
bool snapshot_is_aiter(const char *folder);

/* Text that changes when one of its files or folders does on the disk. It reads no file. */
char *snapshot_stamp(const Snapshot *snapshot);

/* The name of a file that differs between the two, or is in only one; else NULL. */
const char *snapshot_difference(const Snapshot *a, const Snapshot *b);

/* The same folder and files as they were at a git revision. */
Snapshot *snapshot_at_revision(const Snapshot *snapshot, const char *revision, GError **error);

/* The same where the current branch left `revision`. */
Snapshot *snapshot_at_fork(const Snapshot *snapshot, const char *revision, GError **error);

/* A snapshot with no files; with `like`, of the same folder. */
Snapshot *snapshot_new(const Snapshot *like);
Snapshot *snapshot_copy(const Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);

/* Adds a file, or replaces its bytes. */
Source *snapshot_put(Snapshot *snapshot, const char *path, GBytes *bytes);
Source *snapshot_find(const Snapshot *snapshot, const char *path);

/* Adds a file that exists only in memory. */
void snapshot_put_text(Snapshot *snapshot, const char *name, const char *text);

/* Fails if writing `path` would replace one of its files or add one to its folders. */
bool snapshot_spares(const Snapshot *snapshot, const char *path, GError **error);

/* Whether reading the tables takes the bytes of this file. */
bool source_is_needed(const Source *source);
bool source_is_untuned(const Source *source);
const char *source_file_name(const Source *source);

/* The snapshot's name for a path: relative to its origin if under it. */
const char *snapshot_name(const Snapshot *snapshot, const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_free)
