/* The tuned tables that are open. Conflicts and Compare share them; the disk lane reads them. */
#pragma once

#include "app/tui/tui.h"
#include "store/db/journal.h"
#include "store/tables/review.h"

/* One reading of the tables. Jobs may hold it, and use all of it but the review's conflicts. */
typedef struct {
    GStrv paths, mine; /* `mine` and `base` are as for ownership_new */
    char *base;
    char *name; /* short, for titles */
    TunedTree *tree;
    Review *review;
    GPtrArray *suspects;
    GPtrArray *journal;
    const JournalEntry *last_write; /* to these tables, or NULL */
} Reading;

Reading *reading_hold(Reading *reading);
void reading_release(Reading *reading);

typedef struct Desk Desk;

/* Views read the first part. */
struct Desk {
    Tui *tui;
    Reading *reading;      /* NULL while nothing is open */
    int revision;          /* counts readings, so that a view can tell on drawing if it is behind */
    ResolutionTally tally; /* of the decisions so far */
    int readings_due;

    char *failure; /* why the last path did not open */
    char *stamp;
    guint watch_timer;
    bool watching;
    GHashTable *recent; /* decisions that a reading under way may have missed */
    GPtrArray *steps;   /* for undoing: the decisions as they were before each step */
};

/* Every view gets the same desk. It opens the paths on the command line, or the working folder. */
Desk *desk_hold(Tui *tui);
void desk_release(Desk *desk);

/* For jobs on the disk lane. */
Database *desk_database(const Desk *desk);

/* Keeps what a confirmation is about, until the next is posed. */
void desk_pose(Desk *desk, void *subject, GDestroyNotify release);

/* Reads the open tables again. `then` may be NULL, and is called if that went well. */
void desk_reread(Desk *desk, void (*then)(Desk *desk));

/* The same, with other rows as the user's own. */
void desk_claim(Desk *desk, Names mine, const char *base, void (*then)(Desk *desk));

/* Call on drawing. While a view does, files that change on the disk are read again. */
void desk_watch(Desk *desk);

/* What a view shows while nothing is open. */
void desk_draw_empty(const Desk *desk, Area area, const char *title, const char *purpose);

/* Actions for any view whose state starts with its `Desk *`. */
static inline Desk *desk_of(void *state)
{
    return *(Desk **)state;
}

void desk_action_open(void *state);
void desk_action_example(void *state);
void desk_action_reread(void *state);
bool desk_is_open(void *state);
bool desk_is_empty(void *state);
