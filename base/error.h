/* kdeck's errors. A message names the cause and, where there is one, the fix. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define KDECK_ERROR kdeck_error_quark()
GQuark kdeck_error_quark(void);

typedef enum {
    KDECK_ERROR_FAILED,
    KDECK_ERROR_CANCELLED,
    KDECK_ERROR_CRASHED,   /* a child process died */
    KDECK_ERROR_TIMEOUT,   /* a child process stopped answering */
    KDECK_ERROR_COMPILE,   /* code that a worker's host compiles did not compile */
    KDECK_ERROR_TOO_LARGE, /* a shape does not fit in memory */
} KdeckError;

/* Sets a KDECK_ERROR_FAILED and yields false, for `return fail(error, ...)`. */
#define fail(error, ...) (g_set_error(error, KDECK_ERROR, KDECK_ERROR_FAILED, __VA_ARGS__), false)

/* The same for a function that returns a pointer. */
#define fail_null(error, ...) ((void)fail(error, __VA_ARGS__), NULL)
