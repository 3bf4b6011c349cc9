/* Every table under some paths. A tree never changes: after a write, open it again. */
#pragma once

#include "store/tables/change.h"
#include "store/tables/table.h"

typedef struct {
    Snapshot *snapshot;
    char *only;         /* the family that was asked for, or NULL */
    GPtrArray *tables;  /* by name; each has a file, or an untuned header */
    GPtrArray *ignored; /* of Source: files that no glob of aiter's takes */
} TunedTree;

/*
 * `paths` are as for snapshot_read, and must hold a table. With `only`, just that family is read,
 * and it is the family of any named file whose name does not tell.
 */
TunedTree *tree_open(Names paths, const char *only, GError **error);

/* Takes the snapshot, which may hold no table. NULL passes through, for a snapshot that failed. */
TunedTree *tree_new(Snapshot *snapshot, const char *only, GError **error);

/* The tree as it would be after the change. */
TunedTree *tree_after(const TunedTree *tree, const Change *change, GError **error);

void tree_free(TunedTree *tree);

/* By any name that kind_named takes, or by its own; else NULL. */
const TunedTable *tree_table(const TunedTree *tree, const char *name);

/* By a path, its name in the tree, its last part, or its model if no other file has that. */
const TunedFile *tree_file(const TunedTree *tree, const char *name, GError **error);

/* From FILE:LINE. */
const TunedRow *tree_row(const TunedTree *tree, const char *place, GError **error);

/* Rows count whether or not they are well formed. */
void tree_count(const TunedTree *tree, int *files, int *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunedTree, tree_free)
