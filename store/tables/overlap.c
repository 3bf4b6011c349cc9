#include "store/tables/overlap.h"

#include "store/tables/alike.h"
#include "store/tables/side.h"

static void count_sharers(G_GNUC_UNUSED gpointer shape, gpointer value, gpointer data)
{
    const bool *has = value;
    Overlap *overlap = data;
    for (int i = 0; i < overlap->count; i++)
        for (int j = 0; has[i] && j < overlap->count; j++)
            overlap->shared[i * overlap->count + j] += has[j];
}

static int most_shared_first(gconstpointer a, gconstpointer b, gpointer data)
{
    const int *totals = data;
    return totals[*(const int *)b] - totals[*(const int *)a];
}

static void rank_models(Overlap *overlap)
{
    int count = overlap->count;
    g_autofree int *totals = g_new0(int, count);
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < count; i++) {
        g_array_append_val(order, i);
        for (int j = 0; j < count; j++)
            totals[i] += i == j ? 0 : overlap->shared[i * count + j];
    }
    g_array_sort_with_data(order, most_shared_first, totals);
    g_autofree char **models = g_memdup2(overlap->models, count * sizeof *models);
    g_autofree int *shared = g_memdup2(overlap->shared, sizeof *shared * count * count);
    for (int i = 0; i < count; i++) {
        int old = g_array_index(order, int, i);
        overlap->models[i] = models[old];
        for (int j = 0; j < count; j++)
            overlap->shared[i * count + j] = shared[old * count + g_array_index(order, int, j)];
    }
}

Overlap *overlap_new(const TunedTree *tree)
{
    Overlap *overlap = g_new(Overlap, 1);
    overlap->models = side_models(tree);
    overlap->count = (int)g_strv_length(overlap->models);
    overlap->shared = g_new0(int, (size_t)overlap->count *(size_t)overlap->count);
    g_autoptr(GHashTable) sharers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            EACH (const TunedSeries, series, file->series) {
                g_autofree char *key = alike_key(series->shape, NAMES("gfx", "cu_num"));
                if (!g_hash_table_contains(sharers, key))
                    g_hash_table_insert(sharers, g_strdup(key), g_new0(bool, overlap->count));
                bool *has = g_hash_table_lookup(sharers, key);
                has[names_find((Names)overlap->models, file->model)] = true;
            }
    g_hash_table_foreach(sharers, count_sharers, overlap);
    rank_models(overlap);
    return overlap;
}

void overlap_free(Overlap *overlap)
{
    if (!overlap)
        return;
    g_strfreev(overlap->models);
    g_free(overlap->shared);
    g_free(overlap);
}
