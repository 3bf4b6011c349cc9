/* A user's .hip file as a variant. Comments that start with "kdeck:" declare how to launch it. */
#pragma once

#include "kernels/variant.h"

/*
 * Reads the declaration and puts the variant in the catalog under the file's name, in place of the
 * one from an earlier reading. `family` may be NULL.
 */
const Variant *hip_file_load(const char *path, const Family **family, GError **error);
