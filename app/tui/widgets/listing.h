/* A table that holds no rows: it asks its owner for the cells that are on the screen. */
#pragma once

#include "app/tui/widgets/pane.h"

enum { LISTING_MAX_COLUMNS = 20 };

typedef struct {
    const char *title; /* NULL ends the list */
    bool numeric;      /* set right, and sorted by value */
    int least;         /* the width that it may be cut to for optional columns; 0 for all of it */
    int optional;      /* when room is short, the highest goes first */
    bool grows;
    bool abridges; /* holds configs or shapes, which lose their names before they are cut */
    bool unsorted; /* the owner cannot sort by it */
    int bar;       /* the width of a bar after the text */
} ListingColumn;

typedef struct {
    char text[256];
    Style style;
    double value; /* NaN sorts last */
    double bar;   /* 0 to 1 */
    bool spans;   /* runs on to the end of the row */
} ListingCell;

typedef struct {
    Pane pane;
    /* The owner sets these after listing_init. */
    const char *empty;            /* what to do next when there are no rows */
    void (*moved)(void *owner);   /* the user put the cursor on another row */
    void (*requery)(void *owner); /* if set, the owner filters and sorts, as a database can */
    int sort_column;              /* -1 for the owner's order */
    bool descending;

    const ListingColumn *columns;
    int column_count;
    void (*fill)(void *owner, int row, int column, ListingCell *cell);
    void *owner;
    int row_count;
    GArray *order; /* the rows shown; NULL when that is all of them, in the owner's order */
    int cursor, top, page;
    int widest[LISTING_MAX_COLUMNS]; /* only grows, so that columns hold still while scrolling */
    int widest_abridged[LISTING_MAX_COLUMNS];
    Area headings[LISTING_MAX_COLUMNS];
} Listing;

void listing_init(Listing *listing, const ListingColumn *columns,
                  void (*fill)(void *owner, int row, int column, ListingCell *cell), void *owner);
void listing_clear(Listing *listing);
void listing_set_columns(Listing *listing, const ListingColumn *columns);

/* Call when the rows have changed. The cursor stays on its row. */
void listing_set_rows(Listing *listing, int count);

/* The owner's index of the row under the cursor, or -1. */
int listing_row(const Listing *listing);

/* Puts the cursor on the row; if the filter hides it, on the first. */
void listing_follow(Listing *listing, int row);

/* The same, but drops the filter if it hides the row. */
void listing_select(Listing *listing, int row);
int listing_shown_count(const Listing *listing);
int listing_row_at(const Listing *listing, int place);
void listing_draw(Listing *listing, Area area, const char *title);

/* Puts the cursor on the first row shown. */
void listing_rewind(Listing *listing);

void listing_put(ListingCell *cell, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Shows a dash instead of the text when the value is missing. */
void listing_put_number(ListingCell *cell, double value, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
