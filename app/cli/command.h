/* A command is one file that defines a Command, plus one line in commands.c. */
#pragma once

#include "base/error.h"

typedef enum {
    EXIT_FINE = 0,
    EXIT_FINDING = 1, /* a wrong result or an error-level finding */
    EXIT_TROUBLE = 2, /* the command could not do its job */
} ExitStatus;

typedef struct {
    char **args; /* what is left after the options, NULL-terminated */
    int arg_count;
    gboolean json;
    char *device;        /* NULL for the default */
    char **kernel_files; /* already in the catalog */
    char **family_files; /* likewise */
    char **python_files; /* likewise */
    char *db_path;       /* NULL for the default; database_open resolves it */
} Invocation;

typedef struct {
    const char *name;      /* NULL for the TUI, which opens when no command is named */
    const char *arguments; /* for the usage line */
    const char *summary;
    const char *details; /* under the options in --help, with examples */
    const GOptionEntry *options;
    bool prints_json;
    bool uses_device;
    /* Sets `error` exactly when it returns EXIT_TROUBLE. */
    ExitStatus (*run)(const Invocation *invocation, GError **error);
} Command;

/* NULL-terminated, in the order of the help. */
extern const Command *const commands[];

/* fail() for a command's run function. */
#define trouble(error, ...) ((void)fail(error, __VA_ARGS__), EXIT_TROUBLE)
