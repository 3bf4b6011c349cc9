/* Distrusted rows that are not duplicates. Dropping one sends its shapes elsewhere. */
#pragma once

#include "store/tables/tree.h"

typedef struct {
    const TunedSeries *series;
    GPtrArray *rows;       /* its distrusted rows that are their key's only one, by size */
    const TunedRow *worst; /* the one for trust_label and trust_explain to speak of */
} Suspect;

/* One for each series with such rows. They point into the tree. */
GPtrArray *suspects_find(const TunedTree *tree);

/* The one for this row's series, or NULL. */
const Suspect *suspects_holding(const GPtrArray *suspects, const TunedRow *row);

typedef struct {
    int64_t from, to;     /* sizes; `to` is INT64_MAX for all larger ones */
    const TunedRow *then; /* what will serve them; NULL for aiter's default kernel */
} Rerouting;

/* The sizes that the suspect's rows serve now, as ranges (Rerouting) in rising order. */
GArray *suspect_preview(const Suspect *suspect);

/* "17-32", "64" or "8193 and up". */
char *rerouting_range(const Rerouting *rerouting);

/* Adds the deletion of its rows to `change`. Fails while the table's keys are uncertain. */
bool suspect_drop(const Suspect *suspect, Change *change, GError **error);

/* A commit message for that, with the reason and the preview. */
char *suspect_message(const Suspect *suspect, const GArray *preview);
