/* A user's family, from a C file. This process holds a proxy; the code runs in a child. */
#pragma once

#include "base/error.h"
#include "kernels/family.h"

/*
 * Compiles the file and puts the family in the catalog, in place of the one from an earlier
 * reading. Blocks for as long as the C compiler takes. A crash or a hang in `refuse` or `describe`
 * later shows as the reason that a shape is refused.
 */
const Family *own_family_load(const char *path, GError **error);
