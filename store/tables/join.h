/* Two sides joined by key. Everything points into their trees. */
#pragma once

#include "store/tables/side.h"

enum { SIDE_A, SIDE_B, SIDE_COUNT };

typedef struct {
    const TunedRow *rows[SIDE_COUNT]; /* NULL on the side that lacks the key */
    int64_t size;
    bool kernel_changed;
    /* A's time over B's. NaN if either is missing or distrusted, or their methods differ. */
    double speedup;
} JoinPair;

typedef struct {
    int shared, only[SIDE_COUNT], kernel_changes;
    int ranked;     /* shared keys that have a speed-up */
    double geomean; /* of those; NaN if there are none */
} JoinTally;

/* One shape across its sizes: a curve for each side, of `us` or `tflops` against `size`. */
typedef struct {
    const TunedTable *table;
    char *title;   /* the GPU or GPUs, and the shape */
    GArray *pairs; /* of JoinPair, by size */
    JoinTally tally;
} JoinSeries;

typedef struct {
    GPtrArray *series; /* those with shared keys first */
    JoinTally tally;
    bool across_gpus;    /* joined without gfx and cu_num, and FP8's two encodings taken as one */
    bool methods_differ; /* some times are aiter's and some kdeck's, and those are not ranked */
} Join;

Join *join_sides(const CompareSide *a, const CompareSide *b);
void join_free(Join *join);

/* Whether the sides differ in a key, a kernel or a time. */
bool join_differs(const JoinTally *tally);

/* The tally in words. The verdict is the geometric mean or why there is none. */
char *join_counts(const Join *join);
char *join_verdict(const Join *join);

/* How the row's time was taken. */
const char *join_method(const TunedRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Join, join_free)
