/* Rows that would share a key if some of its fields did not count. */
#pragma once

#include "store/tables/table.h"

/* `rows` come from at least two shapes, and are in merge order. */
typedef void AlikeVisitor(TunedRow **rows, guint count, void *data);

void alike_visit(const TunedTable *table, Names ignored, AlikeVisitor *visit, void *data);

/* The shape's values less those fields, as a key for a hash table. */
char *alike_key(const TunedShape *shape, Names ignored);

/* Negative if `a` comes first in aiter's merge. */
int alike_merge_order(const TunedRow *a, const TunedRow *b);
