/* Two joined sides on the screen: their shapes, the selected shape's keys, and its plot. */
#pragma once

#include "app/tui/widgets/listing.h"
#include "store/tables/join.h"

typedef enum { SHOW_ALL, SHOW_DIFFERENT, SHOW_SHARED, SHOW_ONLY_A, SHOW_ONLY_B, SHOW_COUNT } Shown;

typedef struct {
    Listing shapes, keys;
    bool plots_tflops;
    Shown shown;

    const Join *join;
    const char *const *labels;
    GPtrArray *series; /* those that are shown */
    ListingColumn key_columns[LISTING_MAX_COLUMNS];
} JoinBoard;

void join_board_init(JoinBoard *board);
void join_board_clear(JoinBoard *board);

/* The join and the sides' two labels must outlive it, or the next call. */
void join_board_set(JoinBoard *board, const Join *join, const char *const *labels);
void join_board_show(JoinBoard *board, Shown shown);
void join_board_draw(JoinBoard *board, Area area);

/* The selected key, or NULL. */
const JoinPair *join_board_pair(const JoinBoard *board);
