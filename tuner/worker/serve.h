/* The child's side of the protocol: one line of JSON in, one out. */
#pragma once

#include "base/error.h"
#include "base/json.h"

typedef struct {
    const char *name; /* the request's "op" */
    json_t *(*answer)(const json_t *request, GError **error);
} Operation;

/* Answers until the parent goes, and then ends the process even in the middle of an operation. */
int serve(const Operation *operations);

/* Maps the memory that the parent shares. */
uint8_t *serve_map(const char *path, int64_t bytes, GError **error);
