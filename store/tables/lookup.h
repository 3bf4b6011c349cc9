/* Which row serves a shape at run time, through aiter's padding and rounding. */
#pragma once

#include "store/tables/query.h"

/* The rows that can serve one shape on one GPU, at any size. */
typedef struct Dispatch Dispatch;

/* `without` (rows, or NULL) are taken to be gone. */
Dispatch *dispatch_new(const TunedTable *table, const json_t *query, const GPtrArray *without);
void dispatch_free(Dispatch *dispatch);

typedef struct {
    int64_t tried[KIND_MAX_STEPS];
    int tried_count;     /* up to and including the hit */
    const TunedRow *row; /* NULL: aiter's default kernel runs */
} Lookup;

Lookup dispatch_serve(const Dispatch *dispatch, int64_t size);

/* A sentence on why no row serves this size: the field that differs, or the nearest sizes. */
char *dispatch_explain_miss(const Dispatch *dispatch, int64_t size);

/* The query, completed in every way that the table's rows allow. */
GPtrArray *lookup_complete(const TunedTable *table, const json_t *query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatch, dispatch_free)
