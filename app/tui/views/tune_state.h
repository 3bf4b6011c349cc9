/* The queue that tune.c works through and tune_draw.c shows. */
#pragma once

#include "app/tui/workbench.h"
#include "tuner/tune.h"

typedef struct Tune Tune;

/* One shape's tuning: of kdeck's and the user's variants, or of the peer in its options. */
typedef struct {
    Tune *view;
    Workload workload;
    TuneOptions options;
    char *shape;
    Label device;
    Task *task; /* NULL once it has ended */
    GError *error;
    Tuning outcome;  /* the task's until it has ended */
    GArray *ranking; /* of Score: the winner, the others by time, then the rejected */
    char *winner;
    GArray *best_us; /* after each config */
} TuneEntry;

struct Tune {
    Tui *tui;
    Workbench *bench;
    GPtrArray *entries;
    Listing queue, board;
    guint batch_start; /* the first entry since the queue was last idle */
    gint64 began_us, ended_us;
    bool follows; /* the cursor goes with the shape being tuned */
};

/* Each gives NULL for a row that is not there. */
TuneEntry *tune_entry_at(const Tune *view, int row);
TuneEntry *tune_selected(const Tune *view);
const Score *tune_score_at(const TuneEntry *entry, int row);

bool tune_has_winner(const TuneEntry *entry);
int tune_pending(void *state);

/* The latest finished tuning of the entry's shape for this peer, or with NULL for kdeck; or NULL.
 */
const TuneEntry *tune_find_finished(const TuneEntry *entry, const Variant *peer);

void tune_init_listings(Tune *view);
void tune_draw(void *state, Area area);
