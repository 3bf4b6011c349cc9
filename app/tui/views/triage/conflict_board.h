/* What the Conflicts view shows: what is to be settled, the selected one's keys, and its rows. */
#pragma once

#include "app/tui/views/triage/desk.h"
#include "app/tui/widgets/listing.h"
#include "app/tui/widgets/pager.h"

enum { BOARD_CONTENDERS = 4 };

/* One of the three is set. */
typedef struct {
    const MarkedFile *marked;
    const TunedTable *refused;
    const ConflictGroup *group;
} BoardItem;

typedef struct {
    Desk *desk;
    Listing items, keys;
    bool in_keys; /* the focus was there at the last drawing */

    int revision;
    GArray *list; /* of BoardItem */
    Pager *causes;
    ListingColumn key_columns[LISTING_MAX_COLUMNS];
    int contenders_listed, columns_each;
    int width; /* that the columns were chosen for */
} Board;

Board *board_new(Desk *desk);
void board_free(Board *board);
void board_draw(Board *board, Area area);

/* The selection; all NULL if there is none. */
BoardItem board_item(const Board *board);
Conflict *board_conflict(const Board *board);

/* Moves to the next item with something undecided, in either direction and around the end. */
bool board_seek_undecided(Board *board, int direction);
