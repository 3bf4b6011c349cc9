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

/* Adds the deletions to `change`, and makes it depend on the files whose rows are kept. */
void resolution_add_to(const Conflicts *conflicts, Change *change);

/* A subject line, and a commit message that starts with it and explains each group. */
char *resolution_subject(const Conflicts *conflicts);
char *resolution_message(const Conflicts *conflicts);

/*
 * Decisions survive in the database for as long as a key's rows stay as they were. Saving replaces
 * what was stored for these conflicts. Loading returns how many it restored, or -1.
 */
bool resolution_save(const Conflicts *conflicts, Database *db, GError **error);
int resolution_load(Conflicts *conflicts, Database *db, GError **error);
