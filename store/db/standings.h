/* How far each variant of a family has got on each shape. Both give arrays of int64_t run ids. */
#pragma once

#include "store/db/runs.h"

/* The latest run of the family on each kind of device that timed it, the newest first. */
GArray *standings_devices(Database *db, const char *family, bool hot_cache, GError **error);

/*
 * For each shape and variant, its winner or else its fastest right config. Only the latest unshared
 * trial of a config counts, since its code may have changed. The key's shape is ignored.
 */
GArray *standings_find(Database *db, const RunKey *key, GError **error);
