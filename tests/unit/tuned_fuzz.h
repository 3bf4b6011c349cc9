/* Puts any bytes through every reader of tuned tables. A fuzzer's entry point can call it too. */
#pragma once

#include "store/tables/audit.h"
#include "store/tables/coverage.h"
#include "store/tables/join.h"
#include "store/tables/merge.h"
#include "store/tables/merged.h"
#include "store/tables/overlap.h"
#include "tests/unit/tuned.h"

#include <sys/mman.h>
#include <unistd.h>

static inline void fuzz_log(GBytes *bytes, const TunedTree *tree)
{
    gsize size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    int fd = memfd_create("log", 0);
    g_assert_true(write(fd, size ? data : "", size) == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    g_autoptr(Coverage) coverage = coverage_new(NULL);
    g_assert_true(coverage_read_log(coverage, path, NULL));
    g_assert_true(coverage_assess(coverage, tree, "gfx942/80", NULL));
    close(fd);
}

static inline void fuzz_table(const TunedTable *table)
{
    EACH (const TunedFile, file, table->files) {
        GBytes *bytes = file->source->bytes;
        g_autoptr(Merge) marked = file->has_markers ? merge_marked(file, NULL) : NULL;
        g_autoptr(Merge) unchanged = merge_versions(table, bytes, bytes, bytes, NULL);
        g_assert_true(!unchanged || g_bytes_equal(unchanged->bytes, bytes));
        GBytes *other = ((const TunedFile *)table->files->pdata[0])->source->bytes;
        merge_free(merge_versions(table, NULL, other, bytes, NULL));
    }
    if (table->files->len && merged_is_exportable(table, NULL))
        g_bytes_unref(merged_render(table).bytes);
}

/* Returns how many duplicate keys it resolved. */
static inline guint fuzz_tables(const char *family, const char *sound_file, GBytes *bytes)
{
    Snapshot *snapshot = snapshot_new(NULL);
    g_autofree char *first = g_strdup_printf("a_%s.csv", family);
    g_autofree char *second = g_strdup_printf("/b_%s.csv", family);
    snapshot_put_text(snapshot, first, sound_file);
    snapshot_put(snapshot, second, bytes);
    snapshot_put(snapshot, "/nameless.csv", bytes);
    snapshot_put(snapshot, "/kdeck_gemm_bf16_tuned.csv", bytes);
    snapshot_put(snapshot, "/new_untuned.csv", bytes);
    snapshot_put(snapshot, "/new_tuned.csv", bytes);
    g_autoptr(TunedTree) tree = tree_new(snapshot, NULL, NULL);
    g_ptr_array_unref(audit_tree(tree));
    overlap_free(overlap_new(tree));
    EACH (const TunedTable, table, tree->tables)
        fuzz_table(table);
    fuzz_log(bytes, tree);

    g_autoptr(Conflicts) before = conflicts_find(tree, NULL);
    g_autoptr(TunedTree) after = resolved(tree, POLICY_RECOMMENDED);
    g_autoptr(Conflicts) left = conflicts_find(after, NULL);
    EACH (const ConflictGroup, group, left->groups)
        g_assert_false(g_str_equal(group->table->name, family) &&
                       !tuned_obstacle(tree_table(tree, family)));
    g_autoptr(CompareSide) a = side_open(SIDE_ALL, &(SideDefaults){.tree = tree}, NULL);
    g_autoptr(CompareSide) b = side_open(SIDE_ALL, &(SideDefaults){.tree = after}, NULL);
    join_free(join_sides(a, b));
    return before->all->len;
}
