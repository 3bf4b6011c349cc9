/* Questions about rows, and their names in messages. */
#pragma once

#include "store/tables/table.h"

/* The cell as written; a missing gfx is inferred, and any other missing column gives "". */
const char *tuned_row_cell(const TunedRow *row, const char *column);
double tuned_row_number(const TunedRow *row, const char *column);

/* The cell as aiter compares it, where a missing column is 0. */
char *tuned_row_value(const TunedRow *row, const char *column);

/* The line as it stands in the file, less its ending. */
char *tuned_row_text(const TunedRow *row);

bool tuned_rows_agree(const TunedRow *a, const TunedRow *b, Names columns);
bool tuned_rows_same_kernel(const TunedRow *a, const TunedRow *b);

/* In every column of either, by value. */
bool tuned_rows_equal(const TunedRow *a, const TunedRow *b);

/* Whether the column says which kernel runs, rather than for what shape or how well. */
bool tuned_picks_kernel(const TunedTable *table, const char *column);

/* Whether aiter throws the row away for its tag. */
bool tuned_row_is_discarded(const TunedRow *row);

/* Whether kdeck timed it, whatever its file is called. */
bool tuned_row_is_kdecks(const TunedRow *row);

static inline bool tuned_row_is_duplicate(const TunedRow *row)
{
    return row->first->next != NULL;
}

char *tuned_row_kernel(const TunedRow *row); /* "ck NAME splitK=2" */
char *tuned_row_gpu(const TunedRow *row);    /* "gfx942/80" */
char *tuned_row_shape(const TunedRow *row);  /* "N=4096 K=2048" */
char *tuned_row_series(const TunedRow *row); /* "gfx942/80 N=4096 K=2048" */
char *tuned_row_key(const TunedRow *row);    /* "gfx942/80 M=16 N=4096 K=2048" */

/* "1, 2, 4" for the sizes of some rows; a long list is cut to its ends. */
char *tuned_rows_sizes(const GPtrArray *rows);

/* Adds "N=4096" to a shape's name. A type or an enum speaks for itself, and an unset flag is left
 * out. */
void tuned_append_field(GString *text, const char *name, const char *value);
