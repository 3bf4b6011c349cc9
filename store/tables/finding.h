/* One thing that is wrong with a table, and the lines where it is. */
#pragma once

#include "store/tables/sheet.h"

typedef enum {
    FINDING_MALFORMED,
    FINDING_DUPLICATE,
    FINDING_ABOVE_CEILING,
    FINDING_COPIED,
    FINDING_NO_TIMING,
    FINDING_HIGH_ERROR,
    FINDING_SLOW_OUTLIER,
    FINDING_UNREACHABLE,
    FINDING_SHADOWED,
    FINDING_DERIVED_MISMATCH,
    FINDING_NOT_LOADED,
    FINDING_KINDS,
} FindingKind;

/* Its pointers live as long as the tree. */
typedef struct {
    const char *file;
    int line;
    const char *text; /* the line's bytes, not terminated; NULL where the whole file is meant */
    int text_size;
} FindingPlace;

typedef struct {
    FindingKind kind;
    bool is_error;       /* aiter would raise, rewrite or misread */
    bool clouds_keys;    /* the family must not be resolved or exported meanwhile */
    bool rows_unrelated; /* the places have the same fault, each on its own */
    const char *table;   /* NULL for a file of no family */
    char *message;
    GArray *places; /* of FindingPlace; at least one */
} Finding;

/* Takes the message. Findings are reference-counted. */
Finding *finding_new(FindingKind kind, const char *table, char *message);
Finding *finding_ref(Finding *finding);
void finding_unref(Finding *finding);

/* An empty array that drops its findings. */
GPtrArray *findings_new(void);

void finding_add_row(Finding *finding, const char *file, const Sheet *sheet, const SheetRow *row);
void finding_add_line(Finding *finding, const char *file, int line);

static inline const FindingPlace *finding_place(const Finding *finding, guint index)
{
    return &g_array_index(finding->places, FindingPlace, index);
}

const char *finding_kind_name(FindingKind kind);
