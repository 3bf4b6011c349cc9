/* What commands print: results on standard output, messages and progress on standard error. */
#pragma once

#include "base/json.h"

/* One line of results. No control character in it reaches the terminal. */
void output_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* One line on standard error, after "kdeck: ". */
void output_message(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Redraws a progress bar (only its label for NaN) if standard error is a terminal. Any other output
 * wipes it first. */
void output_progress(double fraction, const char *label);
void output_progress_end(void);

/* Prints the value and drops the reference to it. */
void output_json(json_t *value);

/* Rows of tab-separated cells, printed in aligned columns. A heading that starts with > is set
 * right. */
typedef struct OutputTable OutputTable;
OutputTable *output_table_new(const char *headings);
void output_table_row(OutputTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void output_table_finish(OutputTable *table); /* prints and frees */
