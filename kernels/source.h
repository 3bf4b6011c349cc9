/* A kernel's source as one text, which any compiler takes and which a cache key can cover whole. */
#pragma once

#include "base/error.h"

/* One file as it is: an embedded one by its name, or a user's by its absolute path. */
char *source_read(const char *name, GError **error);

/* The defines ("A=1 B=2"), then the file with each header of kdeck's or the user's written in. */
char *source_unit(const char *name, const char *defines, GError **error);
