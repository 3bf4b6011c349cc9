/* One side of a comparison: a tree, narrowed to a model or a GPU. */
#pragma once

#include "store/tables/query.h"
#include "store/tables/tree.h"

#define SIDE_RESULTS "results"
#define SIDE_ALL "all"

typedef struct {
    char *label;
    const TunedTree *tree;
    TunedTree *own_tree; /* freed with the side; may be NULL */
    char *model;         /* or NULL for all */
    json_t *gpu;         /* a query; empty for all */
} CompareSide;

typedef struct {
    const char *path;        /* where to look when the text names no path */
    const TunedTree *tree;   /* instead of that: one that is open, and outlives the side */
    const char *only;        /* a family, or NULL */
    const Snapshot *results; /* what "results" stands for, or NULL */
} SideDefaults;

/*
 * `text` joins with colons any of: a path or "results" (first), a git revision, a model, a GPU.
 * Examples: all, glm5, main:glm5, ~/aiter:gfx942/304, new.csv.
 */
CompareSide *side_open(const char *text, const SideDefaults *defaults, GError **error);

/* Whether side_open needs `results` for this text. */
bool side_wants_results(const char *text);

void side_free(CompareSide *side);

/* Against glm5_fp4, the side glm5 goes without that model's files. */
bool side_has_series(const CompareSide *side, const CompareSide *other, const TunedSeries *series);

/* What a side of this tree can be narrowed to, sorted. */
GStrv side_models(const TunedTree *tree);
GStrv side_gpus(const TunedTree *tree);
GStrv side_models_by_gpu(const TunedTree *tree); /* glm5:gfx950/256 */

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompareSide, side_free)
