/* A user's .hip file, which declares its own launches or is launched `like` a built-in variant. */
#pragma once

#include "kernels/variant.h"

/*
 * Puts the file in the catalog, in place of the variant from an earlier reading. `family` may be
 * NULL. source_files gives the files whose change calls for another reading.
 */
const Variant *own_kernel_load(const char *path, const Family **family, GError **error);
