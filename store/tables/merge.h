/* Merging two versions of one file by key. */
#pragma once

#include "store/tables/markers.h"
#include "store/tables/tree.h"

typedef struct {
    GBytes *bytes; /* our side, with their changes */
    int our_rows, their_rows;
    int taken, removed; /* rows that came from their side, and ours that it replaced or deleted */
    GPtrArray *clashes; /* a sentence for each key that both sides changed; no row of it is lost */
} Merge;

/* `base` may be NULL or empty. Fails if a side's keys are uncertain. */
Merge *merge_versions(const TunedTable *like, GBytes *base, GBytes *ours, GBytes *theirs,
                      GError **error);
void merge_free(Merge *merge);

/* An empty table with the key of the file at `path`; a file of no family is keyed by whole rows. */
TunedTable *merge_table_for(const char *path, GBytes *contents, GError **error);

typedef enum { SETTLE_NOT, SETTLE_BOTH, SETTLE_OURS, SETTLE_THEIRS } Settlement;

bool settlement_parse(const char *name, Settlement *settlement, GError **error);
const char *settlement_name(Settlement settlement);

/* The two sides of a file with `has_markers`, merged. Clashes become duplicates within it. */
Merge *merge_marked(const TunedFile *file, GError **error);

/* Adds the file without its markers to `change`. */
bool merge_settle(const TunedFile *file, Settlement settlement, Change *change, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Merge, merge_free)
