/* Which of the shapes that a model or a server needs have no tuned row. */
#pragma once

#include "store/tables/query.h"
#include "store/tables/tree.h"

/* One shape, at the sizes where it is needed. */
typedef struct {
    const TableKind *kind;
    char *layers;    /* which need it; may be empty */
    json_t *query;   /* with no size */
    GArray *sizes;   /* int64_t, rising */
    GArray *missing; /* those that no row serves; set by coverage_assess, like the rest */
    int exact;       /* how many have a row of their own size; the others are padded up */
    char *cause;     /* of the first miss, or NULL */
} Need;

typedef struct {
    const TableKind *only; /* or NULL for all */
    GPtrArray *needs;
    GHashTable *by_shape;
    int log_lines, log_lines_unplaced; /* misses in logs, and those of no known table */
} Coverage;

Coverage *coverage_new(const TableKind *only);
void coverage_free(Coverage *coverage);

/* `query` holds the shape without its size. Repeats are merged. */
void coverage_need(Coverage *coverage, const TableKind *kind, const json_t *query, int64_t size,
                   const char *layer);

/*
 * Adds the misses that aiter reported in a server's log. Those that name a file of no known
 * family count towards `only`.
 */
bool coverage_read_log(Coverage *coverage, const char *path, GError **error);

/*
 * Looks every need up in the tree; without one, all are missing. `gpu` ("gfx950/256", or NULL)
 * is for the needs that name none.
 */
bool coverage_assess(Coverage *coverage, const TunedTree *tree, const char *gpu, GError **error);

/* Adds each table's missing shapes to `change`, as an untuned list in `folder`. */
bool coverage_add_untuned(const Coverage *coverage, const TunedTree *tree, const char *folder,
                          Change *change, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)
