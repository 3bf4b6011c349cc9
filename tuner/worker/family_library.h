/* A user's family as a shared library, in the child process that may run its code. */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "kernels/family.h"

/* Compiles the C file into the cache, unless it is there. Fails with the compiler's messages. */
char *family_library_build(const char *path, GError **error);

/* Fails if the library's `kdeck_family` is not one that kdeck can work with. */
const Family *family_library_open(const char *library, GError **error);

/* Its name, summary and fields. */
json_t *family_library_outline(const Family *family);

/* Fails if a family's `describe` left buffers that cannot be laid out or verified. */
bool family_library_check_buffers(const Buffer buffers[MAX_BUFFERS], GError **error);
