/*
 * A CSV file as users save it: with a BOM, CRLF, commas, semicolons or tabs, empty rows, a title
 * above the header, spaces around cells, and any letter case in the header.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define SHEET_MAX_BYTES (256 << 20)
#define SHEET_MAX_LINE_BYTES (64 << 10)

typedef struct {
    const char **cells; /* unquoted and trimmed */
    int cell_count;
    int line;            /* counted from 1 */
    uint32_t start, end; /* its bytes in the file, line ending included */
    uint64_t padded;     /* bit i: cell i had spaces around it */
} SheetRow;

typedef struct {
    char *name; /* for messages */
    GBytes *bytes;
    char separator;
    SheetRow header;
    SheetRow *rows; /* those below the header that are not empty */
    int row_count;
    int title_line; /* the first line of text above the header, or 0 */
    int void_line;  /* the first line with separators and nothing else, or 0 */
    int void_count;
    char *cell_text;
    const char **cell_pointers;
} Sheet;

/*
 * `columns` (NULL-terminated, or NULL) are names that the header may hold. The header is the line
 * near the top with the most of them, or else the first with several cells.
 */
Sheet *sheet_read(const char *path, const char *const *columns, GError **error);
Sheet *sheet_parse(const char *name, GBytes *bytes, const char *const *columns, GError **error);
void sheet_free(Sheet *sheet);

/* The bytes of a file, refused beyond SHEET_MAX_BYTES. */
GBytes *sheet_read_bytes(const char *path, GError **error);

/* The names in the header. */
GStrv sheet_columns(const Sheet *sheet);

/* The first column of that name, or else of that name in another letter case, or -1. */
int sheet_column(const Sheet *sheet, const char *name);

/* Empty for column -1, and beyond the end of a short row. */
static inline const char *sheet_cell(const SheetRow *row, int column)
{
    return column >= 0 && column < row->cell_count ? row->cells[column] : "";
}

static inline bool sheet_is_padded(const SheetRow *row, int column)
{
    return column >= 0 && column < 64 && (row->padded >> column & 1);
}

/* The row's bytes in the file, less the line ending. They are not terminated. */
const char *sheet_row_text(const Sheet *sheet, const SheetRow *row, int *size);

/* NaN unless the whole text is a number. A decimal comma counts where commas do not separate. */
double sheet_number(const Sheet *sheet, const char *text);

/* Appends a cell, quoted if need be. */
void sheet_append_exact(GString *out, const char *text, char separator);

/* Appends a cell of a comma-separated file; an apostrophe keeps text from becoming a formula. */
void sheet_append_cell(GString *out, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)
