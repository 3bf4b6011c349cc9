/* Freshly tuned rows, added to one model's files in an aiter checkout. */
#pragma once

#include "store/tables/tree.h"

typedef struct {
    char *name; /* of the model's tuned file */
    int added, replaced, unchanged;
    int failed;         /* rows left out because the tuner marked them -1 or inf */
    int shapes_listed;  /* new in the model's untuned list */
    bool needs_rebuild; /* a new row names a kernel that is compiled into aiter */
} LandedFile;

typedef struct {
    Change *change;
    GPtrArray *files; /* of LandedFile */
    int clashes;      /* error-level duplicates that those families will then have */
} Landing;

/* Plans only; change_write does the rest. */
Landing *landing_plan(const TunedTree *checkout, const TunedTree *fresh, const char *model,
                      GError **error);
void landing_free(Landing *landing);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Landing, landing_free)
