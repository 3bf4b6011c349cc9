#include "store/tables/side.h"

#include "store/tables/row.h"

#include <stdlib.h>
#include <string.h>

/* glm5 takes in glm5_fp4 and a8w8_blockscale_glm5, but not the later version glm5_1. */
static bool is_of_model(const TunedFile *file, const char *model)
{
    size_t length = strlen(model);
    for (const char *at = file->model; length && (at = strcasestr(at, model)); at++) {
        const char *rest = at + length;
        const char *after_digits = *rest == '_' ? rest + 1 + strspn(rest + 1, "0123456789") : rest;
        bool is_version = after_digits > rest + 1 && (!*after_digits || *after_digits == '_');
        if ((at == file->model || at[-1] == '_') && (!*rest || *rest == '_') && !is_version)
            return true;
    }
    return false;
}

static bool has_file(const CompareSide *side, const CompareSide *other, const TunedFile *file)
{
    if (!side->model)
        return true;
    bool other_is_closer = other->model && strlen(other->model) > strlen(side->model) &&
                           is_of_model(file, other->model);
    return !other_is_closer && is_of_model(file, side->model);
}

bool side_has_series(const CompareSide *side, const CompareSide *other, const TunedSeries *series)
{
    return has_file(side, other, series->file) &&
           query_matches(side->gpu, series->shape, FIELD_GFX) &&
           query_matches(side->gpu, series->shape, FIELD_CU_NUM);
}

static bool has_model(const TunedTree *tree, const char *model)
{
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            if (is_of_model(file, model))
                return true;
    return false;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static GStrv list_distinct(const TunedTree *tree, char *(*name)(const TunedRow *))
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            EACH (const TunedSeries, series, file->series)
                g_hash_table_add(names, name(series->rows->pdata[0]));
    guint count = 0;
    g_autofree gpointer *keys = g_hash_table_get_keys_as_array(names, &count);
    qsort(keys, count, sizeof *keys, compare_texts);
    return g_strdupv((char **)keys);
}

static char *model_name(const TunedRow *row)
{
    return g_strdup(row->file->model);
}

GStrv side_models(const TunedTree *tree)
{
    return list_distinct(tree, model_name);
}

GStrv side_gpus(const TunedTree *tree)
{
    return list_distinct(tree, tuned_row_gpu);
}

static char *model_on_gpu(const TunedRow *row)
{
    g_autofree char *gpu = tuned_row_gpu(row);
    return g_strjoin(":", row->file->model, gpu, NULL);
}

GStrv side_models_by_gpu(const TunedTree *tree)
{
    return list_distinct(tree, model_on_gpu);
}

void side_free(CompareSide *side)
{
    if (!side)
        return;
    g_free(side->label);
    tree_free(side->own_tree);
    g_free(side->model);
    json_decref(side->gpu);
    g_free(side);
}

bool side_wants_results(const char *text)
{
    return g_str_equal(text, SIDE_RESULTS) || g_str_has_prefix(text, SIDE_RESULTS ":");
}

/* A word that is no GPU and no model of the tree can only be a revision. */
static bool narrow(CompareSide *side, const char *word, GError **error)
{
    if (g_str_equal(word, SIDE_ALL))
        return true;
    if (query_names_gpu(word))
        return query_set_gpu(side->gpu, word, error);
    if (!side->model && has_model(side->tree, word)) {
        side->model = g_strdup(word);
        return true;
    }
    TunedTree *past =
        tree_new(snapshot_at_revision(side->tree->snapshot, word, error), side->tree->only, error);
    if (!past) {
        g_auto(GStrv) models = side_models(side->tree);
        g_autofree char *list = g_strjoinv(", ", models);
        g_prefix_error(error, "%s is no file, GPU, model (%s) or revision: ", word, list);
        return false;
    }
    tree_free(side->own_tree);
    side->tree = side->own_tree = past;
    return true;
}

CompareSide *side_open(const char *text, const SideDefaults *defaults, GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ":", g_file_test(text, G_FILE_TEST_EXISTS) ? 1 : -1);
    if (!words[0])
        return fail_null(error, "a side to compare is empty");
    bool is_results = defaults->results && side_wants_results(text);
    bool is_path = g_file_test(words[0], G_FILE_TEST_EXISTS) || g_str_has_suffix(words[0], ".csv");
    g_autoptr(CompareSide) side = g_new(CompareSide, 1);
    *side = (CompareSide){.label = g_strdup(text), .tree = defaults->tree, .gpu = json_object()};
    if (is_results)
        side->tree = side->own_tree = tree_new(snapshot_copy(defaults->results), NULL, error);
    else if (is_path || !side->tree)
        side->tree = side->own_tree =
            tree_open(NAMES(is_path ? words[0] : defaults->path), defaults->only, error);
    if (!side->tree)
        return NULL;
    for (char **word = words + (is_results || is_path); *word; word++)
        if (!narrow(side, *word, error))
            return NULL;
    return g_steal_pointer(&side);
}
