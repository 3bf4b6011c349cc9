/* A family's files as one table, for aiter's AITER_CONFIG_* variables. */
#pragma once

#include "store/tables/tree.h"

/* Fails while its family or its keys are uncertain, or a row names one of kdeck's kernels. */
bool merged_suits_aiter(const TunedTable *table, GError **error);

/* Also fails while it has an error-level duplicate. */
bool merged_is_exportable(const TunedTable *table, GError **error);

/* Every column of its files, with gfx first. */
GStrv merged_columns(const TunedTable *table);

typedef struct {
    GBytes *bytes;
    int rows;
    int left_out; /* rows of duplicates that aiter tolerates; the recommended one is written */
} MergedTable;

/* The table must be exportable and have a file. The caller frees `bytes`. */
MergedTable merged_render(const TunedTable *table);
