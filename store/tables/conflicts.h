/*
 * A tree's duplicate keys, each with what aiter would keep, what kdeck recommends and why, and the
 * decision taken. They point into the tree. resolution.h turns decisions into a change.
 */
#pragma once

#include "store/tables/ownership.h"

typedef enum { CLASH_NONE, CLASH_WARNING, CLASH_ERROR } ClashLevel;

typedef enum {
    POLICY_RECOMMENDED,
    POLICY_FASTEST,   /* aiter's rule: the lowest us, believable or not */
    POLICY_MINE_ONLY, /* change no file but mine */
} Policy;

typedef enum {
    BASIS_SAME_KERNEL,
    BASIS_MEASURED,
    BASIS_TRUST, /* every other row is distrusted, or a faster one is */
    BASIS_TIME,
    BASIS_NO_TRUST,
} Basis;

typedef struct {
    const TunedRow *row;
    bool mine, in_my_file;
    double measured_us; /* a fresh timing, or NaN */
} Contender;

typedef struct {
    Contender *contenders; /* in merge order */
    int count;
    bool is_error;
    const char *consequence; /* what aiter does about it */

    /* Indices into `contenders`. */
    int fastest; /* by aiter's rule */
    int recommended;
    Basis basis;
    char *reason;
    bool worth_measuring; /* a close call, or no row is trusted */

    int kept;       /* -1 while undecided */
    bool mine_only; /* only rows in my files go, so the key may stay duplicated */
} Conflict;

/* The conflicts of one shape among the same files, so contender i is always in the same file. */
typedef struct {
    const TunedTable *table;
    GPtrArray *conflicts; /* by size */
    bool is_error;
} ConflictGroup;

typedef struct {
    const TunedTree *tree;
    GPtrArray *groups;  /* errors first */
    GPtrArray *all;     /* of Conflict, group by group */
    GPtrArray *blocked; /* of TunedTable: left out, for the cause that tuned_is_sound gives */
} Conflicts;

/* `ownership` may be NULL, and is not kept. */
Conflicts *conflicts_find(const TunedTree *tree, const Ownership *ownership);
void conflicts_free(Conflicts *conflicts);

/* How grave the rows with `first`'s key are, and in words what aiter does about them. */
ClashLevel conflict_level(const TunedRow *first, const char **consequence);

/* A conflict on its own, for the rows with `first`'s key. */
Conflict *conflict_new(const TunedRow *first, const Ownership *ownership);
void conflict_free(Conflict *conflict);

/* Works the recommendation out again, as after setting every contender's `measured_us`. */
void conflict_recommend(Conflict *conflict);

/* Takes fresh timings from another tree's rows with the same key, so GPU, and the same kernel. */
int conflicts_take_timings(Conflicts *conflicts, const TunedTree *timings);

bool policy_parse(const char *name, Policy *policy, GError **error);

/* -1 takes the decision back. */
void conflict_keep(Conflict *conflict, int contender);
void conflict_decide(Conflict *conflict, Policy policy);

/* Decides those that are undecided: errors only, unless `with_warnings`. */
void conflicts_decide(Conflicts *conflicts, Policy policy, bool with_warnings);

/* Decides for this row's key; false if it is not one of these conflicts. */
bool conflicts_keep_row(Conflicts *conflicts, const TunedRow *row);

bool conflict_drops(const Conflict *conflict, int contender);

/* Decided, and only one row is left. */
bool conflict_is_settled(const Conflict *conflict);

static inline const TunedRow *conflict_row(const Conflict *conflict, int contender)
{
    return conflict->contenders[contender].row;
}

/* Its model, with the line if another contender is in the same file. */
char *conflict_contender_name(const Conflict *conflict, int contender);

/* "gfx942/80 N=4096 K=2048" */
char *conflict_group_title(const ConflictGroup *group);

/* "alder and birch" */
char *conflict_group_models(const ConflictGroup *group);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conflicts, conflicts_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Conflict, conflict_free)
