/*
 * One family's files, keyed as aiter keys them. A key is a shape and a size: the size is M or the
 * token count, and the shape is the rest, the GPU included. A series is one file's rows of a shape.
 * Nothing here changes once it is read, so any thread may look at it.
 */
#pragma once

#include "store/tables/finding.h"
#include "store/tables/kind.h"
#include "store/tables/snapshot.h"

#define TUNED_KEY_SEPARATOR "\x1f"
#define TUNED_MAX_DIM 1e12

typedef struct TunedTable TunedTable;
typedef struct TunedFile TunedFile;
typedef struct TunedRow TunedRow;

/* The first two of a table's fields; its last is always _tag. */
enum { FIELD_GFX, FIELD_CU_NUM, FIELD_FIRST_OF_SHAPE };

/* Why a row's time is not to be trusted. */
typedef enum {
    DOUBT_NO_TIMING = 1 << 0,
    DOUBT_WRONG = 1 << 1,      /* its error is over the limit */
    DOUBT_IMPOSSIBLE = 1 << 2, /* faster than the chip's ceiling */
    DOUBT_TAINTED = 1 << 3,    /* in a series with an impossible row */
    DOUBT_REPEATED = 1 << 4,   /* one time stands for several sizes */
    DOUBT_COPY = 1 << 5,       /* of another GPU's row */
} Doubt;

typedef struct {
    const TunedTable *table;
    GStrv values;    /* by field, as they are compared; the size's is empty */
    GPtrArray *rows; /* of every file, by size and then in merge order */
} TunedShape;

typedef struct {
    const TunedFile *file;
    const TunedShape *shape;
    char *key;                  /* the shape's values, joined */
    GPtrArray *rows;            /* by size */
    double flop_per_size;       /* NaN if unknown */
    double ceiling;             /* TFLOPS; NaN if unknown */
    const TunedRow *impossible; /* the row furthest above it */
} TunedSeries;

struct TunedRow {
    const TunedFile *file;
    const TunedSeries *series;
    const SheetRow *cells;
    const TunedRow *first, *next; /* among the rows with this key, in merge order */
    const TunedRow *twin;         /* another GPU's row with the same shape, kernel and time */
    int64_t size;
    double us, error;     /* NaN if missing; the error is a fraction */
    double tflops;        /* recomputed from the time where the family has a formula */
    double stated_tflops; /* the cell's */
    unsigned doubts;
    bool blank_gfx;
};

struct TunedFile {
    const TunedTable *table;
    const Source *source;
    const char *name; /* the source's */
    char *model;      /* its name less the family's; "base" for the base file */
    bool is_base;
    bool has_markers; /* then the sheet is our side of the conflicts */
    int order;        /* in the merge */
    Sheet *sheet;     /* NULL if it cannot be read; a defect says why */
    TunedRow *rows;   /* the well-formed ones, by line */
    int row_count;
    bool has_us;
    GPtrArray *series;
    GPtrArray *defects; /* of Finding */
};

struct TunedTable {
    char *name;
    const TableKind *kind;
    GStrv untuned;         /* the untuned header */
    GStrv fields;          /* gfx, cu_num, the rest of the untuned header, _tag */
    int size_field;        /* or -1 */
    bool checked_on_merge; /* aiter has an untuned header for it */
    const Source *guessed; /* a file whose family could not be told for sure, or NULL */
    GPtrArray *files;      /* in merge order: the base, then by name */
    GPtrArray *shapes;
    GPtrArray *defects; /* of Finding, about the untuned header */
};

/* `untuned` may be NULL for a known family. */
TunedTable *tuned_table_new(const char *name, const TableKind *kind, Names untuned);
void tuned_table_free(TunedTable *table);

/* Add the files, read each (on any thread), then link the table. The source must outlive it. */
TunedFile *tuned_add_file(TunedTable *table, const Source *source);
void tuned_file_read(TunedFile *file);
void tuned_table_link(TunedTable *table);

/* All three steps, for other files (NULL-terminated) under the same key. */
TunedTable *tuned_read_like(const TunedTable *like, const Source *const *sources);

/* The first defect that makes keys uncertain, or NULL. */
const Finding *tuned_obstacle(const TunedTable *table);

/* False, with an error that names the line, if there is such a defect. */
bool tuned_is_sound(const TunedTable *table, GError **error);

/* The columns that aiter reads, as it spells them. */
GStrv tuned_known_columns(const TunedTable *table);

const char *tuned_size_name(const TunedTable *table);

/* Its name without the words that most have: a8w8_blockscale, fmoe. */
char *tuned_short_name(const TunedTable *table);

/* Appends a cell as aiter compares it: 80.0 is 80, TRUE is 1, and NA is empty. */
void tuned_append_value(GString *out, const Sheet *sheet, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunedTable, tuned_table_free)
