/* One side of a comparison: a tree, narrowed to a model or a GPU. */
#pragma once

#include "store/tables/query.h"
#include "store/tables/tree.h"

typedef struct {
    char *label;
    const TunedTree *tree;
    TunedTree *own_tree; /* freed with the side; may be NULL */
    char *model;         /* or NULL for all */
    json_t *gpu;         /* a query; empty for all */
} CompareSide;

typedef struct {
    const char *path;        /* where to look when the text names no path */
    const char *only;        /* a family, or NULL */
    const Snapshot *results; /* what "results" stands for, or NULL */
} SideDefaults;

/*
 * `text` joins with colons any of: a path or "results" (first), a git revision, a model, a GPU.
 * Examples: glm5, main:glm5, ~/aiter:gfx942/304, new.csv.
 */
CompareSide *side_open(const char *text, const SideDefaults *defaults, GError **error);

/* Whether side_open needs `results` for this text. */
bool side_wants_results(const char *text);

/* A side of a tree that is already open and outlives it. `model` and `gpu` may be NULL. */
CompareSide *side_of_tree(const TunedTree *tree, const char *model, const char *gpu,
                          GError **error);
void side_free(CompareSide *side);

bool side_has_series(const CompareSide *side, const TunedSeries *series);

/* What a side of this tree can be narrowed to, sorted. */
GStrv side_models(const TunedTree *tree);
GStrv side_gpus(const TunedTree *tree);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CompareSide, side_free)
