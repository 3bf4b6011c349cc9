/* What the decisions on a tree's conflicts come to. */
#pragma once

#include "store/tables/conflicts.h"

typedef struct {
    int settled, rows_dropped;
    int errors_left, warnings_left;
    int unlike_aiter;    /* settled otherwise than by the lowest us */
    int worth_measuring; /* among the settled */

    /* What departing from the recommendation gives up. */
    int slower;             /* keys left with a slower kernel, by trusted times */
    double slowdown, worst; /* their geometric mean and their maximum; 1 if there are none */
    int distrusted_kept;    /* keys left with a distrusted row where a trusted one was to be had */
} ResolutionTally;

ResolutionTally resolution_tally(const Conflicts *conflicts);

/* A line for each thing that the user should know before writing: doubts, and speed given up. */
GStrv resolution_remarks(const ResolutionTally *tally);

/* Adds the deletions to `change`, and makes it depend on the files whose rows are kept. */
void resolution_add_to(const Conflicts *conflicts, Change *change);

/* A subject line, and a commit message that starts with it and explains each group. */
char *resolution_subject(const Conflicts *conflicts);
char *resolution_message(const Conflicts *conflicts);

/*
 * Enters the conflict's decision in a table as store/db/decisions.h saves and loads them. That is
 * a copy, so another thread can save it. A decision holds while its key's rows stay as they were.
 */
void resolution_record(const Conflict *conflict, GHashTable *decisions);

/* Returns how many of the decisions applied. */
int resolution_restore(Conflicts *conflicts, GHashTable *decisions);
