/*
 * Which of kdeck's families does the work of which of aiter's tables, and how a row's cells stand
 * for a shape's fields. Shape lists, export and the comparison all go by this.
 */
#pragma once

#include "base/json.h"
#include "store/tables/kind.h"

typedef struct {
    const char *cell;   /* as aiter writes it */
    const char *choice; /* of kdeck's field */
    Names aliases;      /* what else users write, less any "torch." */
    const char *fnuz;   /* the cell on a GPU whose FP8 is FNUZ, if it differs */
} Meaning;

/* A cell that has none of the meanings asks for something that the family does not compute. */
typedef struct {
    const char *column;
    const char *field;       /* NULL if the family computes just the one meaning */
    const Meaning *meanings; /* the default first, ended by one with no cell; NULL for a size */
    bool is_flag;
} Link;

typedef struct {
    const char *table;  /* aiter's name */
    const char *family; /* kdeck's */
    const Link *links;  /* ended by one with no column; some are for columns that lists may add */
    const char *fixed_field, *fixed_choice; /* what the table's name settles, if anything */
    const char *unguessable; /* a field for which aiter's lists have no default, or NULL */
    const char *unguessable_note;
    Names columns; /* of a tuned file */
    int operand_bytes;
} Counterpart;

/* Each is NULL if there is none. Of a family's tables, the one that fixes nothing is taken. */
const Counterpart *counterpart_of_table(const char *table);
const Counterpart *counterpart_of_family(const char *family);

/* The name of the table that kdeck exports in its layout. No glob of aiter's takes it. */
char *counterpart_export_name(const Counterpart *counterpart);
const Counterpart *counterpart_of_export(const char *name);

bool counterpart_links(const Counterpart *counterpart, const char *column);

/*
 * Sets in `fields` the text of each field that the row's cells give. If the family does not compute
 * what the row asks for, `uncovered` gets the reason. Fails on a cell that means nothing.
 */
bool counterpart_read(const Counterpart *counterpart, const Sheet *sheet, const SheetRow *row,
                      json_t *fields, char **uncovered, GError **error);

/*
 * The table whose key says all of a shape (as shape_to_json gives it), or NULL. `cells` gets that
 * key's cells, by column.
 */
const Counterpart *counterpart_write(const char *family, json_t *shape, bool fnuz, json_t *cells);

/* What aiter's tuners divide by the time to get tflops and bw. */
double counterpart_flop(const json_t *cells);
double counterpart_bytes(const Counterpart *counterpart, const json_t *cells);
