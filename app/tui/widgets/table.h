/* A table that holds no rows: it asks its owner for the cells that are on the screen. */
#pragma once

#include "app/tui/widgets/pane.h"

enum { TABLE_MAX_COLUMNS = 20 };

typedef struct {
    const char *title; /* NULL ends the list */
    bool numeric;      /* set right, and sorted by value */
    int least;         /* the width that it may be cut to; 0 never cuts it */
    int optional;      /* when room is short, the highest goes first */
    bool grows;
    int bar; /* the width of a bar after the text */
} Column;

typedef struct {
    char text[256];
    Role role;
    double value; /* NaN sorts last */
    double bar;   /* 0 to 1 */
    bool spans;   /* runs on to the end of the row */
} TableCell;

typedef struct {
    Pane pane;
    /* The owner sets these after table_init. */
    const char *empty;            /* what to do next when there are no rows */
    void (*moved)(void *owner);   /* the user put the cursor on another row */
    void (*requery)(void *owner); /* if set, the owner filters and sorts, as a database can */
    int sort_column;              /* -1 for the owner's order */
    bool descending;

    const Column *columns;
    int column_count;
    void (*fill)(void *owner, int row, int column, TableCell *cell);
    void *owner;
    int row_count;
    GArray *order; /* the rows shown; NULL when that is all of them, in the owner's order */
    int cursor, top, page;
    int widest[TABLE_MAX_COLUMNS]; /* only grows, so that columns hold still while scrolling */
    Area headings[TABLE_MAX_COLUMNS];
} Table;

void table_init(Table *table, const Column *columns,
                void (*fill)(void *owner, int row, int column, TableCell *cell), void *owner);
void table_clear(Table *table);
void table_set_columns(Table *table, const Column *columns);

/* Call when the rows have changed. The cursor stays on its row. */
void table_set_rows(Table *table, int count);

/* The owner's index of the row under the cursor, or -1. */
int table_row(const Table *table);

/* Drops the filter if it hides the row. */
void table_select(Table *table, int row);
int table_shown_count(const Table *table);
int table_row_at(const Table *table, int place);
void table_draw(Table *table, Area area, const char *title);

void cell_text(TableCell *cell, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Shows a dash instead of the text when the value is missing. */
void cell_number(TableCell *cell, double value, const char *format, ...) G_GNUC_PRINTF(3, 4);
