#include "store/tables/alike.h"

char *alike_key(const TunedShape *shape, Names ignored)
{
    GString *key = g_string_new(shape->table->name);
    for (int field = 0; shape->values[field]; field++) {
        g_string_append(key, TUNED_KEY_SEPARATOR);
        if (!names_have(ignored, shape->table->fields[field]))
            g_string_append(key, shape->values[field]);
    }
    return g_string_free(key, FALSE);
}

int alike_merge_order(const TunedRow *a, const TunedRow *b)
{
    return a->file != b->file ? a->file->order - b->file->order : a->cells->line - b->cells->line;
}

static int compare_rows(gconstpointer left, gconstpointer right)
{
    const TunedRow *a = *(const TunedRow *const *)left, *b = *(const TunedRow *const *)right;
    return a->size != b->size ? (a->size > b->size ? 1 : -1) : alike_merge_order(a, b);
}

static void visit_group(const GPtrArray *shapes, AlikeVisitor *visit, void *data)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    EACH (const TunedShape, shape, shapes)
        g_ptr_array_extend(all, shape->rows, NULL, NULL);
    g_ptr_array_sort(all, compare_rows);
    TunedRow **rows = (TunedRow **)all->pdata;
    for (guint start = 0, end = 0; start < all->len; start = end) {
        bool mixed = false;
        for (; end < all->len && rows[end]->size == rows[start]->size; end++)
            mixed |= rows[end]->first != rows[start]->first;
        if (mixed)
            visit(rows + start, end - start, data);
    }
}

void alike_visit(const TunedTable *table, Names ignored, AlikeVisitor *visit, void *data)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    EACH (TunedShape, shape, table->shapes) {
        g_autofree char *key = alike_key(shape, ignored);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        g_ptr_array_add(group, shape);
    }
    EACH (const GPtrArray, group, groups)
        if (group->len > 1)
            visit_group(group, visit, data);
}
