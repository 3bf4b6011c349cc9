/* Edits to one file's rows that leave every other byte as it is. */
#pragma once

#include "store/tables/change.h"
#include "store/tables/table.h"

typedef struct Rewrite Rewrite;

/* `columns` lays the whole file out anew; NULL keeps its header. The file must have a sheet. */
Rewrite *rewrite_new(const TunedFile *file, Names columns);
void rewrite_free(Rewrite *rewrite);

void rewrite_delete(Rewrite *rewrite, const TunedRow *row);

/* Puts any file's row after `anchor`, or at the end for NULL, in this file's layout. */
void rewrite_insert(Rewrite *rewrite, const TunedRow *anchor, const TunedRow *row);

GBytes *rewrite_bytes(const Rewrite *rewrite);
void rewrite_add_to(const Rewrite *rewrite, Change *change);

/* A line of a comma-separated file. A column that the row lacks is filled as aiter fills it. */
void rewrite_append_names(GString *out, Names cells);
void rewrite_append_row(GString *out, const TunedRow *row, Names columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rewrite, rewrite_free)
