/* Trees of tuned tables that exist only in memory, for tests. */
#pragma once

#include "store/tables/resolution.h"
#include "tests/unit/unit.h"

#define GEMM_TABLE "a8w8_blockscale_tuned_gemm"
#define GEMM_HEADER "gfx,cu_num,M,N,K,libtype,splitK,us,kernelName,errRatio\n"

/* The texts (NULL-terminated) become the files of the models a, b, c and so on. */
static inline TunedTree *tree_of(const char *family, Names texts)
{
    Snapshot *snapshot = snapshot_new(NULL);
    for (int i = 0; texts[i]; i++) {
        g_autofree char *name = g_strdup_printf("%c_%s.csv", 'a' + i, family);
        snapshot_put_text(snapshot, name, texts[i]);
    }
    g_autoptr(GError) error = NULL;
    TunedTree *tree = tree_new(snapshot, NULL, &error);
    assert_no_error(error);
    return tree;
}

static inline const TunedFile *file_of(const TunedTree *tree, int index)
{
    return ((const TunedTable *)tree->tables->pdata[0])->files->pdata[index];
}

static inline char *text_of(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_strndup(size ? data : "", size);
}

static inline TunedTree *resolved(const TunedTree *tree, Policy policy)
{
    g_autoptr(Conflicts) conflicts = conflicts_find(tree, NULL);
    conflicts_decide(conflicts, policy, true);
    g_autoptr(Change) change = change_new();
    resolution_add_to(conflicts, change);
    g_free(resolution_message(conflicts));
    g_free(change_diff(change));
    return tree_after(tree, change, NULL);
}
