/* The files that the user named or copied out. Each is read again as soon as it is saved. */
#pragma once

#include "app/tui/workbench.h"

typedef enum { OWN_FAMILY, OWN_KERNEL, OWN_PYTHON } OwnKind;

struct OwnFile {
    Workbench *bench;
    OwnKind kind;
    char *path;    /* absolute */
    GStrv parts;   /* the file, then the headers or modules of the user's that it reaches */
    char *problem; /* why its latest reading failed, or NULL */
    int saves;
};

/* For a file that is in the catalog already. The workbench owns the result. */
OwnFile *own_file_watch(Workbench *bench, OwnKind kind, const char *path);
void own_file_free(void *data);

/* NULL for a variant of kdeck's, or a peer. */
const OwnFile *own_file_of(const Workbench *bench, const Variant *variant);

/* One of the file's variants, or NULL. Sets `*family`, which is kept if the file serves it. */
const Variant *own_file_variant(const OwnFile *file, const Family **family);

/* The message from its first error on, with paths as seen from the file's folder. */
char *own_file_shorten(const OwnFile *file, const char *message);

/* Lends the terminal to the user's editor, at the place that `message` names if it names one. */
void own_file_edit(const OwnFile *file, const char *message);
