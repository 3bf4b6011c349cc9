/* Which models tune the same shapes of the same table, on any GPU and at any size. */
#pragma once

#include "store/tables/tree.h"

typedef struct {
    GStrv models; /* those that share the most come first */
    int count;
    int *shared; /* count x count; the diagonal holds each model's own shapes */
} Overlap;

Overlap *overlap_new(const TunedTree *tree);
void overlap_free(Overlap *overlap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overlap, overlap_free)
