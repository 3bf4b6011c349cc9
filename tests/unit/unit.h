/* cmocka, after the headers that it needs, and assertions on GError. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

static inline void assert_no_error(const GError *error)
{
    if (error)
        fail_msg("unexpected error: %s", error->message);
}

/* Clears the error. */
static inline void assert_error_says(GError **error, const char *words)
{
    if (!*error || !strstr((*error)->message, words))
        fail_msg("expected \"%s\", got: %s", words, *error ? (*error)->message : "no error");
    g_clear_error(error);
}
