/* What aiter's loader would trip over in the way that a file is written. */
#pragma once

#include "store/tables/table.h"

typedef enum {
    DEFECT_HARMLESS, /* a warning */
    DEFECT_MISREAD,  /* an error, though kdeck can tell what is meant */
    DEFECT_UNCERTAIN /* an error that leaves keys in doubt */
} DefectLevel;

typedef struct {
    GPtrArray *findings;
    const char *table, *file;
    const Sheet *sheet;
} DefectList;

/* The list's finding with this message, which is added if it is new. The caller adds the place. */
Finding *defects_get(const DefectList *list, DefectLevel level, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The separator, title, empty rows and header. `columns` are the names as aiter spells them. */
void defects_check_layout(const DefectList *list, Names columns);

/* Whether the row's cells line up with the header. */
bool defects_check_length(const DefectList *list, const SheetRow *row);

/* For a file that sheet_parse refused. */
void defects_add_unreadable(const DefectList *list, const GError *error);
