#include "store/tables/lookup.h"

#include "store/tables/alike.h"
#include "store/tables/row.h"

#include <inttypes.h>
#include <math.h>

#define MAX_ALTERNATIVES 3
#define DIM_WEIGHT 3

struct Dispatch {
    const TunedTable *table;
    json_t *query;
    int64_t n;
    GHashTable *by_size;
};

static bool differs(const json_t *query, const TunedShape *shape, int field)
{
    const TunedTable *table = shape->table;
    return !names_have(table->kind->lookup_ignores, table->fields[field]) &&
           !query_matches(query, shape, field);
}

static int count_differences(const json_t *query, const TunedShape *shape)
{
    int count = 0;
    for (int field = 0; shape->values[field]; field++)
        count += differs(query, shape, field);
    return count;
}

static bool can_serve(const TunedRow *row)
{
    const TableKind *kind = row->file->table->kind;
    return !tuned_row_is_discarded(row) &&
           (!row->blank_gfx || kind->infers_blank_gfx || kind->loose_match);
}

static bool beats(const TunedRow *row, const TunedRow *holder)
{
    double us = isnan(row->us) ? 0 : row->us, holder_us = isnan(holder->us) ? 0 : holder->us;
    if (row->file->table->kind->repeats == REPEAT_FASTEST_WINS && us != holder_us)
        return us < holder_us;
    return alike_merge_order(row, holder) < 0;
}

static GHashTable *collect(const TunedTable *table, const json_t *query, GHashTable *gone)
{
    GHashTable *by_size = g_hash_table_new(g_int64_hash, g_int64_equal);
    EACH (const TunedShape, shape, table->shapes) {
        if (count_differences(query, shape) > 0)
            continue;
        EACH (TunedRow, row, shape->rows) {
            const TunedRow *holder = g_hash_table_lookup(by_size, &row->size);
            if (can_serve(row) && !g_hash_table_contains(gone, row) &&
                (!holder || beats(row, holder)))
                g_hash_table_insert(by_size, &row->size, row);
        }
    }
    return by_size;
}

static void add_if_absent(gpointer size, gpointer row, gpointer by_size)
{
    if (!g_hash_table_contains(by_size, size))
        g_hash_table_insert(by_size, size, row);
}

Dispatch *dispatch_new(const TunedTable *table, const json_t *query, const GPtrArray *without)
{
    g_autoptr(GHashTable) gone = g_hash_table_new(NULL, NULL);
    for (guint i = 0; without && i < without->len; i++)
        g_hash_table_add(gone, without->pdata[i]);
    const char *n = query_get(query, "N");
    Dispatch *dispatch = g_new(Dispatch, 1);
    *dispatch = (Dispatch){.table = table,
                           .query = json_deep_copy(query),
                           .n = n ? g_ascii_strtoll(n, NULL, 10) : 0,
                           .by_size = collect(table, query, gone)};
    if (table->kind->loose_match) {
        g_autoptr(json_t) any_count = json_deep_copy(query);
        json_object_del(any_count, "cu_num");
        g_autoptr(GHashTable) retried = collect(table, any_count, gone);
        g_hash_table_foreach(retried, add_if_absent, dispatch->by_size);
    }
    return dispatch;
}

void dispatch_free(Dispatch *dispatch)
{
    if (!dispatch)
        return;
    json_decref(dispatch->query);
    g_hash_table_unref(dispatch->by_size);
    g_free(dispatch);
}

Lookup dispatch_serve(const Dispatch *dispatch, int64_t size)
{
    Lookup lookup = {0};
    int steps = kind_lookup_steps(dispatch->table->kind, size, dispatch->n, lookup.tried);
    while (!lookup.row && lookup.tried_count < steps)
        lookup.row = g_hash_table_lookup(dispatch->by_size, &lookup.tried[lookup.tried_count++]);
    return lookup;
}

static char *explain_size(const Dispatch *dispatch, int64_t size)
{
    int64_t below = -1, above = INT64_MAX;
    g_autoptr(GList) sizes = g_hash_table_get_keys(dispatch->by_size);
    for (const GList *item = sizes; item; item = item->next) {
        int64_t tuned = *(const int64_t *)item->data;
        below = tuned <= size ? MAX(below, tuned) : below;
        above = tuned > size ? MIN(above, tuned) : above;
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s is what misses: the shape is tuned at",
                    tuned_size_name(dispatch->table));
    if (below >= 0)
        g_string_append_printf(text, " %" PRId64 "%s", below, above < INT64_MAX ? " and" : "");
    if (above < INT64_MAX)
        g_string_append_printf(text, " %" PRId64, above);
    return g_string_free(g_string_append(text, ", which aiter does not try for it"), FALSE);
}

/* A row with other dims is another layer altogether, so a dim outweighs a GPU or a type. */
static double distance(const json_t *query, const TunedShape *shape)
{
    const TunedTable *table = shape->table;
    double sum = differs(query, shape, FIELD_GFX) || differs(query, shape, FIELD_CU_NUM);
    for (int field = FIELD_FIRST_OF_SHAPE; shape->values[field]; field++) {
        if (!differs(query, shape, field))
            continue;
        double have = fabs(g_ascii_strtod(shape->values[field], NULL));
        double wanted = fabs(g_ascii_strtod(query_get(query, table->fields[field]), NULL));
        bool is_dim = names_have(table->kind->dims, table->fields[field]);
        sum += is_dim ? DIM_WEIGHT + fabs(have - wanted) / (1 + have + wanted) : 1;
    }
    return sum;
}

static int nearest_first(gconstpointer a, gconstpointer b, gpointer query)
{
    double left = distance(query, *(const TunedShape *const *)a);
    double right = distance(query, *(const TunedShape *const *)b);
    return (left > right) - (left < right);
}

static char *describe_difference(const json_t *query, const TunedShape *shape)
{
    GString *text = g_string_new(NULL);
    for (int field = 0; shape->values[field]; field++) {
        const char *name = shape->table->fields[field];
        if (differs(query, shape, field))
            g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", name,
                                   tuned_row_cell(shape->rows->pdata[0], name));
    }
    return g_string_free(text, FALSE);
}

char *dispatch_explain_miss(const Dispatch *dispatch, int64_t size)
{
    if (g_hash_table_size(dispatch->by_size))
        return explain_size(dispatch, size);
    g_autoptr(GPtrArray) shapes = g_ptr_array_new();
    g_ptr_array_extend(shapes, dispatch->table->shapes, NULL, NULL);
    if (!shapes->len)
        return g_strdup("the table has no rows");
    g_ptr_array_sort_with_data(shapes, nearest_first, dispatch->query);
    double least = distance(dispatch->query, shapes->pdata[0]);
    if (least == 0)
        return g_strdup("aiter discards this shape's rows, for their _tag or a blank gfx");
    g_autoptr(GPtrArray) nearest = g_ptr_array_new_with_free_func(g_free);
    EACH (const TunedShape, shape, shapes) {
        if (nearest->len == MAX_ALTERNATIVES ||
            distance(dispatch->query, shape) >= floor(least) + 1)
            break;
        g_autofree char *difference = describe_difference(dispatch->query, shape);
        if (!g_ptr_array_find_with_equal_func(nearest, difference, g_str_equal, NULL))
            g_ptr_array_add(nearest, g_steal_pointer(&difference));
    }
    g_ptr_array_add(nearest, NULL);
    g_autofree char *list = g_strjoinv(", or ", (char **)nearest->pdata);
    return g_strconcat("no row has this shape on this GPU; the nearest have ", list, NULL);
}

GPtrArray *lookup_complete(const TunedTable *table, const json_t *query)
{
    GPtrArray *queries = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const TunedShape, shape, table->shapes) {
        if (count_differences(query, shape) > 0 ||
            !g_hash_table_add(seen, alike_key(shape, table->kind->lookup_ignores)))
            continue;
        json_t *whole = query_of_row(shape->rows->pdata[0]);
        for (Names ignored = table->kind->lookup_ignores; ignored && *ignored; ignored++)
            json_object_del(whole, *ignored);
        if (table->size_field >= 0)
            query_set_number(whole, tuned_size_name(table), query_size(query, table));
        g_ptr_array_add(queries, whole);
    }
    return queries;
}
