#include "store/tables/coverage.h"

#include "store/tables/lookup.h"
#include "store/tables/rewrite.h"

#include <string.h>

static void need_free(gpointer data)
{
    Need *need = data;
    g_free(need->layers);
    json_decref(need->query);
    g_array_unref(need->sizes);
    g_array_unref(need->missing);
    g_free(need->cause);
    g_free(need);
}

Coverage *coverage_new(const TableKind *only)
{
    Coverage *coverage = g_new0(Coverage, 1);
    coverage->only = only;
    coverage->needs = g_ptr_array_new_with_free_func(need_free);
    coverage->by_shape = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return coverage;
}

void coverage_free(Coverage *coverage)
{
    if (!coverage)
        return;
    g_ptr_array_unref(coverage->needs);
    g_hash_table_unref(coverage->by_shape);
    g_free(coverage);
}

static Need *find_need(Coverage *coverage, const TableKind *kind, const json_t *query)
{
    g_autofree char *fields = json_dumps(query, JSON_COMPACT | JSON_SORT_KEYS);
    g_autofree char *key = g_strconcat(kind->name, fields, NULL);
    Need *need = g_hash_table_lookup(coverage->by_shape, key);
    if (need)
        return need;
    need = g_new(Need, 1);
    *need = (Need){.kind = kind,
                   .layers = g_strdup(""),
                   .query = json_deep_copy(query),
                   .sizes = g_array_new(FALSE, FALSE, sizeof(int64_t)),
                   .missing = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    g_ptr_array_add(coverage->needs, need);
    g_hash_table_insert(coverage->by_shape, g_steal_pointer(&key), need);
    return need;
}

void coverage_need(Coverage *coverage, const TableKind *kind, const json_t *query, int64_t size,
                   const char *layer)
{
    if (coverage->only && kind != coverage->only)
        return;
    Need *need = find_need(coverage, kind, query);
    g_auto(GStrv) layers = g_strsplit(need->layers, ", ", -1);
    if (*layer && !g_strv_contains((Names)layers, layer)) {
        g_autofree char *known = need->layers;
        need->layers = g_strconcat(known, *known ? ", " : "", layer, NULL);
    }
    guint at = need->sizes->len;
    while (at > 0 && g_array_index(need->sizes, int64_t, at - 1) > size)
        at--;
    if (at == 0 || g_array_index(need->sizes, int64_t, at - 1) != size)
        g_array_insert_val(need->sizes, at, size);
}

static void assess_need(Need *need, const TunedTable *table)
{
    g_autoptr(Dispatch) dispatch = table ? dispatch_new(table, need->query, NULL) : NULL;
    for (guint i = 0; i < need->sizes->len; i++) {
        int64_t size = g_array_index(need->sizes, int64_t, i);
        const TunedRow *row = dispatch ? dispatch_serve(dispatch, size).row : NULL;
        need->exact += row && row->size == size;
        if (!row)
            g_array_append_val(need->missing, size);
        if (!row && dispatch && !need->cause)
            need->cause = dispatch_explain_miss(dispatch, size);
    }
}

/* Rows for 80 CUs never serve a card with 304, so a bare gfx does only if the tree has one count.
 */
static bool check_gpu(const Need *need, const TunedTable *table, GError **error)
{
    const char *gfx = query_get(need->query, "gfx"), *count = NULL;
    if (!gfx)
        return fail(error, "say which GPU to look %s up for, like --gpu gfx950/256",
                    need->kind->name);
    if (query_get(need->query, "cu_num") || table->kind->has_no_cu_num)
        return true;
    EACH (const TunedShape, shape, table->shapes) {
        if (!query_matches(need->query, shape, FIELD_GFX))
            continue;
        if (count && !g_str_equal(count, shape->values[FIELD_CU_NUM]))
            return fail(error, "%s has rows for both %s/%s and %s/%s; say which with --gpu",
                        table->name, gfx, count, gfx, shape->values[FIELD_CU_NUM]);
        count = shape->values[FIELD_CU_NUM];
    }
    return true;
}

bool coverage_assess(Coverage *coverage, const TunedTree *tree, const char *gpu, GError **error)
{
    g_autoptr(json_t) device = json_object();
    if (gpu && !query_set_gpu(device, gpu, error))
        return false;
    EACH (Need, need, coverage->needs) {
        const TunedTable *table = tree ? tree_table(tree, need->kind->name) : NULL;
        json_object_update_missing(need->query, device);
        if (table && !check_gpu(need, table, error))
            return false;
        assess_need(need, table);
    }
    return true;
}

/* Tuners take MoE token counts as they are, and aiter looks up only the rounded ones. */
static void append_missing(GString *out, GHashTable *written, const Need *need, Names columns)
{
    const TableKind *kind = need->kind;
    g_autoptr(json_t) query = json_deep_copy(need->query);
    g_autofree const char **cells = g_new0(const char *, names_count(columns) + 1);
    for (guint i = 0; i < need->missing->len; i++) {
        int64_t steps[KIND_MAX_STEPS];
        kind_lookup_steps(kind, g_array_index(need->missing, int64_t, i), 0, steps);
        query_set_number(query, kind->size, steps[0]);
        for (int column = 0; columns[column]; column++)
            cells[column] = query_get(query, columns[column]) ?: "";
        gsize start = out->len;
        rewrite_append_names(out, cells);
        if (!g_hash_table_add(written, g_strdup(out->str + start)))
            g_string_truncate(out, start);
    }
}

bool coverage_add_untuned(const Coverage *coverage, const TunedTree *tree, const char *folder,
                          Change *change, GError **error)
{
    for (const TableKind *kind = table_kinds; kind->name; kind++) {
        const TunedTable *table = tree ? tree_table(tree, kind->name) : NULL;
        Names columns = table ? (Names)table->untuned : kind->key;
        g_autoptr(GHashTable) written =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        GString *out = g_string_new(NULL);
        rewrite_append_names(out, columns);
        EACH (const Need, need, coverage->needs)
            if (need->kind == kind)
                append_missing(out, written, need, columns);
        g_autoptr(GBytes) bytes = g_string_free_to_bytes(out);
        g_autofree char *untuned = kind_untuned_name(kind->name);
        g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, untuned);
        if (g_hash_table_size(written) &&
            !((!tree || snapshot_spares(tree->snapshot, path, error)) &&
              change_overwrite(change, path, bytes, error)))
            return false;
    }
    return true;
}
