/* What a list of shapes is for, from the family that the user named, its name and its header. */
#pragma once

#include "kernels/family.h"
#include "store/tables/counterpart.h"

typedef struct {
    const Family *family;
    Counterpart counterpart; /* has no table if aiter has none for the family */
    bool named;              /* by the user, so that the family's defaults are what was asked for */
    const char *overruled;   /* the table that the file is of, if another family was named */
} ListSubject;

/* For a family that the user or a row named. */
ListSubject list_subject_named(const Family *family);

/* False if kdeck has no family for the table. */
bool list_subject_of_table(const char *table, ListSubject *subject);

/* `named` may be NULL. The error says what to do. */
bool list_subject_find(const Sheet *sheet, const Family *named, ListSubject *subject,
                       GError **error);

/* The table of aiter's that the file's name or its columns tell for sure, or NULL. */
const TableKind *list_table_kind(const Sheet *sheet);

/* The families whose sizes the header has. */
GPtrArray *list_fitting_families(const Sheet *sheet);

/* The column that is named after one of the family's fields, or -1. */
int list_field_column(const Sheet *sheet, const Family *family, int field);
