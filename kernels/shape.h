/* Shapes as text: "T=16,d=6144,dtype=f16", or the sizes alone as "16x6144". */
#pragma once

#include "base/error.h"
#include "base/json.h"
#include "kernels/family.h"

int family_field_count(const Family *family);

/* How many of the first fields are sizes that must be given. */
int family_size_count(const Family *family);

/* The names of the first `count` fields, joined. */
char *family_field_names(const Family *family, int count, const char *separator);

/* The field of that name, in any letter case if that leaves no doubt; else -1. */
int family_field(const Family *family, const char *name);

/* Optional fields at their defaults, and sizes that must be given at 0. */
Shape shape_defaults(const Family *family);

bool shape_set(const Family *family, Shape *shape, int field, const char *text, GError **error);

/* Fails if a size is missing or too large, or if the family's contract does not cover the shape. */
bool shape_check(const Family *family, const Shape *shape, GError **error);

/* Parses and checks. The two forms mix: "16x6144,dtype=f16". */
bool shape_parse(const Family *family, const char *text, Shape *shape, GError **error);

/* The one spelling of a shape, without the fields that are at their defaults. */
char *shape_text(const Family *family, const Shape *shape);

/* With every field. */
char *shape_full_text(const Family *family, const Shape *shape);

char *shape_field_text(const Family *family, const Shape *shape, int field);

/* Every field: sizes as numbers, choices as text. */
json_t *shape_to_json(const Family *family, const Shape *shape);

static inline bool shape_equal(const Shape *a, const Shape *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}
