/* A CSV of shapes to tune, such as one of aiter's untuned files. */
#pragma once

#include "base/error.h"
#include "kernels/family.h"

/*
 * An array of Workload without repeats, with the family and shape set. `family` may be NULL if the
 * file has a family column, or if its name or its header tells.
 */
GArray *shape_list_read(const char *path, const Family *family, GError **error);
