/* A tree on its way to being resolved: its files with conflict markers, then its duplicate keys. */
#pragma once

#include "store/tables/merge.h"
#include "store/tables/resolution.h"

/* A key on which the two sides differ. NULL on the side that lacks it. */
typedef struct {
    const TunedRow *ours, *theirs;
} MarkedKey;

typedef struct {
    const TunedFile *file;
    char *fingerprint; /* under which its settlement is saved among the decisions */
    Settlement settlement;
    bool is_paired; /* else there are no sides, and it cannot be settled */
    char *problem;  /* why both sides cannot be kept, or NULL */
    GArray *keys;   /* of MarkedKey */
    Source sides[2];
    TunedTable *sides_table;
} MarkedFile;

typedef struct {
    Names mine; /* these two are as for ownership_new */
    const char *base;
    Settlement markers;    /* for every marked file; SETTLE_NOT follows `decisions` */
    GHashTable *decisions; /* saved ones, or NULL */
} ReviewOptions;

typedef struct {
    const TunedTree *tree; /* as on the disk */
    GPtrArray *marked;     /* of MarkedFile */
    Change *unmarking;
    TunedTree *unmarked;  /* the tree after that change; NULL if it is empty */
    Conflicts *conflicts; /* of the tree with its markers settled */
    int errors;           /* keys, marked files and malformed families that aiter would trip over */
    int restored;         /* how many of the saved decisions applied */
} Review;

/* The tree must outlive it. */
Review *review_new(const TunedTree *tree, const ReviewOptions *options, GError **error);
void review_free(Review *review);

/* Whether one of the table's files has markers that are still to be settled. */
bool review_awaits_settling(const TunedTable *table);

/* What the decisions so far come to. The message is empty if the change is. */
Change *review_change(const Review *review);
char *review_message(const Review *review);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Review, review_free)
