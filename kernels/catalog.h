/* The families and variants that this process knows: the built-in ones, and those that a user
 * named. */
#pragma once

#include "kernels/variant.h"

/* The lists are NULL-terminated, and they and their members last as long as the process. */
const Family *const *catalog_families(void);
const Variant *const *catalog_variants(const Family *family);

/* NULL, with the names that there are, if there is none of this name. */
const Family *catalog_family(const char *name, GError **error);
const Variant *catalog_variant(const Family *family, const char *name, GError **error);

/*
 * Adds a user's family, or replaces theirs of that name, without its variants. `library` is its
 * compiled code, which only child processes load.
 */
void catalog_add_family(const Family *family, const char *library);

/* NULL for a built-in family. Its name changes whenever the family's code does. */
const char *catalog_library(const Family *family);

/* Adds a variant, or replaces the one of its name. Safe while other threads read the catalog. */
void catalog_add_variant(const Family *family, const Variant *variant);

/* The first variant that the target can run, which stands in for those that it cannot; or NULL. */
const Variant *catalog_stand_in(const Family *family, const Target *target);
