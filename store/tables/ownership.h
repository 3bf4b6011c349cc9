/* Which rows are the user's own: those of the files that they name, or that their branch adds. */
#pragma once

#include "store/tables/tree.h"

typedef struct Ownership Ownership;

/* `files` are as for tree_file, or a model's name for all its files. Either may be NULL. */
Ownership *ownership_new(const TunedTree *tree, Names files, const char *base_revision,
                         GError **error);
void ownership_free(Ownership *ownership);

/* With NULL, nothing is mine. A file is mine if any of its rows is. */
bool ownership_has_row(const Ownership *ownership, const TunedRow *row);
bool ownership_has_file(const Ownership *ownership, const TunedFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ownership, ownership_free)
