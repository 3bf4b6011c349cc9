/* What the commands on tuned tables share. */
#pragma once

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "store/tables/tree.h"

#define TABLE_OPTION(variable)                                                                     \
    {                                                                                              \
        "table", 't', 0, G_OPTION_ARG_STRING, variable,                                            \
            "Only this family, such as bf16 or tuned_fmoe", "FAMILY"                               \
    }

/* The invocation's arguments, or the working folder if there are none. */
Names triage_paths(const Invocation *invocation);

/* file, line, model, kernel, us, tflops, ceiling, error and doubt; null for NULL. */
json_t *triage_row_json(const TunedRow *row);

/* "12.3" or "-". */
char *triage_number(double value, const char *format);

/* Prints each line, and keeps the CRs of a diff. */
void triage_print_lines(const char *text);

/* Writes through the undo journal, and says which files changed. */
bool triage_write(const Invocation *invocation, const Change *change, const char *message,
                  GError **error);
