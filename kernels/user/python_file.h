/* A Python file's functions as variants. Its "# kdeck:" comments are read without starting Python.
 */
#pragma once

#include "kernels/variant.h"

/*
 * Puts the file's variants in the catalog, in place of those from an earlier reading, or none of
 * them if one has a mistake. Gives the first one, and its first family unless `family` is NULL.
 */
const Variant *python_file_load(const char *path, const Family **family, GError **error);

/* The same for the files in peers/, but for helpers, whose names start with an underscore. */
bool python_load_peers(GError **error);
