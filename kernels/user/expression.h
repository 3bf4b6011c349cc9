/* C's integer expressions, with ceil_div, min and max, evaluated as they are read. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct {
    const char *at;
    GHashTable *names; /* to int64_t */
    int depth;
    bool syntax_only; /* the values are made up, so arithmetic that fails is no error */
} Scanner;

void scanner_define(Scanner *scanner, const char *name, int64_t value);

/* Each skips leading space. These two consume nothing unless they match. */
bool scanner_accept(Scanner *scanner, const char *token);
char *scanner_name(Scanner *scanner);

bool scanner_expect(Scanner *scanner, const char *token, GError **error);
bool scanner_expect_end(Scanner *scanner, GError **error);
bool scanner_expression(Scanner *scanner, int64_t *value, GError **error);
