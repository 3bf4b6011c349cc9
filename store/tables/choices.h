/* The sides that a tree offers for a comparison. */
#pragma once

#include "store/tables/tree.h"

typedef struct {
    char *name;
    char *detail;
    char *text; /* for side_open */
} SideChoice;

/* Its models, GPUs, models by GPU, recent git revisions and files. `tree` may be NULL. */
GPtrArray *choices_find(const TunedTree *tree);
