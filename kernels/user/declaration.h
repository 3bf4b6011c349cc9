/* The comments that start with "kdeck:" in a .hip or Python file, and the variant that they make.
 */
#pragma once

#include "kernels/user/expression.h"
#include "kernels/variant.h"

typedef struct {
    int line;
    char *keyword; /* in lower case */
    char *rest;
} Statement;

typedef struct {
    Variant variant; /* its `data` is this declaration */
    Param params[MAX_PARAMS + 1];
    GPtrArray *families;
    GArray *script;      /* of Statement: those that make the plan */
    GPtrArray *packages; /* that a Python variant needs */
    GPtrArray *devices;  /* the kinds that it is limited to, if any */
} Declaration;

/* An array of Statement. `comment` starts a comment in the file's language. */
GArray *statements_read(const char *path, const char *comment, GError **error);

/* A variant named after the file, whose path is absolute. */
Declaration *declaration_new(const char *path);
void declaration_free(Declaration *declaration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Declaration, declaration_free)

/* Fails with the file and the line. */
bool declaration_add(Declaration *declaration, const Statement *statement, GError **error);

bool declaration_has(const Declaration *declaration, const char *keyword);

/* Finds the mistakes that do not depend on the shape, and a name that another file has taken. */
bool declaration_check(const Declaration *declaration, GError **error);

/* Hands it to the catalog, in place of the variant from an earlier reading of the file. */
const Variant *declaration_publish(Declaration *declaration);
