/*
 * A shape that a user or a log asks about: a JSON object from field names, in any letter case, to
 * their text. A field that it leaves out matches anything.
 */
#pragma once

#include "base/json.h"
#include "store/tables/table.h"

/* "M=16,N=4096,K=2048", or "16x4096x2048" for a table with that many dims. */
json_t *query_parse(const char *text, const TunedTable *table, GError **error);

/* Adds gfx and cu_num from "gfx942/304", or gfx alone from "gfx942". */
bool query_set_gpu(json_t *query, const char *gpu, GError **error);
bool query_names_gpu(const char *text);

/* NULL if it is left out. */
const char *query_get(const json_t *query, const char *field);
void query_set_number(json_t *query, const char *field, int64_t number);

/* The table's size field in it, or 0. */
int64_t query_size(const json_t *query, const TunedTable *table);

/* The whole key of a row. */
json_t *query_of_row(const TunedRow *row);

/* Whether the shape's value for that field is the one asked for. Silu matches ActivationType.Silu.
 */
bool query_matches(const json_t *query, const TunedShape *shape, int field);

/* "gfx942/80", "gfx942" or "any GPU". */
char *query_gpu(const json_t *query);

/* "N=4096 K=2048": all but the GPU. */
char *query_describe(const json_t *query);
