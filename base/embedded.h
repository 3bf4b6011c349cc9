/* Text files of the source tree that are compiled into the program: kernels and SQL. */
#pragma once

typedef struct {
    const char *path; /* relative to the root of the source tree */
    const char *text;
} EmbeddedFile;

/* Sorted by path, and ended by a row of NULLs. */
extern const EmbeddedFile embedded_files[];

/* NULL if no such file is embedded. */
const char *embedded_text(const char *path);
