/* A kernel's source as one text, which any compiler takes and which a cache key can cover whole. */
#pragma once

#include "base/error.h"

typedef enum {
    SOURCE_FOR_COMPILER, /* with #line directives, so that errors name the original lines */
    SOURCE_FOR_READER,   /* the prelude stays an #include */
    SOURCE_FOR_EMIT,     /* without what only the CPU device needs */
} SourceStyle;

/* One file as it is: an embedded one by its name, or a user's by its absolute path. */
char *source_read(const char *name, GError **error);

/* The file with each header of kdeck's or the user's written in. */
char *source_whole(const char *name, SourceStyle style, GError **error);

/* "A=1 B=2" as #define lines. */
char *source_defines(const char *defines);

/* What a compiler gets: stand-in headers for a user's file, the defines, then the whole file. */
char *source_unit(const char *name, const char *defines, GError **error);

/* A user's file and the headers of theirs that it reaches, as far as they can be read now. */
GStrv source_files(const char *path);
