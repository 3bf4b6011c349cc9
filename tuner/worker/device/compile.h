/* A device's compiler. It needs no device. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *text;
    const char *entry;
    const char *arch;
    bool built_in; /* it uses kdeck's prelude and nothing of a vendor's */
} Unit;

/*
 * The code object, or the compiler's messages as the error. If a GPU kernel's symbol is not its
 * entry, as in C++, the symbol follows the code on a line of its own.
 */
GBytes *compile_unit(const Unit *unit, GError **error);

/* The compiler's name and release. */
char *compile_version(GError **error);
