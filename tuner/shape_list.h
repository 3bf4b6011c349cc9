/* A CSV of shapes to tune, such as one of aiter's untuned or tuned files. */
#pragma once

#include "store/tables/table.h"
#include "tuner/session.h"

typedef struct {
    GArray *workloads; /* without repeats, with the family and shape set; never empty */
    GPtrArray *notes;  /* for the user: how many rows were skipped, and why */
} ShapeList;

/* `family` may be NULL if the file has a family column, or if its name or its header tells. */
ShapeList *shape_list_read(const char *path, const Family *family, GError **error);
void shape_list_free(ShapeList *list);

/* The families that a list could be for, if that is all that it leaves open; else empty. */
GPtrArray *shape_list_choices(const char *path);

/* Sets the family and shape that do the work of a tuned table's row, or says why none does. */
bool shape_of_tuned_row(const TunedRow *row, Workload *workload, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShapeList, shape_list_free)
