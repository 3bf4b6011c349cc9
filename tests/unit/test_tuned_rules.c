#include "store/db/decisions.h"
#include "store/tables/suspects.h"
#include "tests/unit/tuned.h"

#include <glib/gstdio.h>

/* At M = 1024 this shape breaks the chip's ceiling below 25 us. */
#define ROW(m, us, kernel, error) "gfx942,80," #m ",4096,2048,ck,0," #us "," #kernel "," #error "\n"
#define ON_GFX950(m, us, kernel) "gfx950,256," #m ",4096,2048,ck,0," #us "," #kernel ",0\n"

static const struct {
    const char *name, *a, *b;
    int recommended, fastest;
    Basis basis;
    bool worth_measuring;
    const char *reason;
} cases[] = {
    {"the lower time", ROW(16, 9, x, 0), ROW(16, 8, y, 0), 1, 1, BASIS_TIME, false, "1.12x"},
    {"a close call", ROW(16, 8.1, x, 0), ROW(16, 8, y, 0), 1, 1, BASIS_TIME, true, "1.01x"},
    {"a tie", ROW(16, 8, x, 0), ROW(16, 8, y, 0), 0, 0, BASIS_TIME, true, "1.00x"},
    {"one kernel", ROW(16, 9, x, 0), ROW(16, 8, x, 0), 0, 1, BASIS_SAME_KERNEL, false, "same"},
    {"zero", ROW(16, 0, x, 0), ROW(16, 8, y, 0), 1, 0, BASIS_TRUST, false, "no timing"},
    {"failed", ROW(16, -1, x, 0), ROW(16, 8, y, 0), 1, 0, BASIS_TRUST, false, "no timing"},
    {"timed out", ROW(16, inf, x, 0), ROW(16, 8, y, 0), 1, 1, BASIS_TRUST, false, "no timing"},
    {"a placeholder", ROW(16, 1.0, x, 0), ROW(16, 8, y, 0), 1, 0, BASIS_TRUST, false, "no timing"},
    {"a placeholder taints nothing", ROW(16, 7, x, 0) ROW(1024, 1.0, x, 0), ROW(16, 8, y, 0), 0, 0,
     BASIS_TIME, false, "1.14x"},
    {"wrong", ROW(16, 7, x, 0.06), ROW(16, 8, y, 0.05), 1, 0, BASIS_TRUST, false, "error of 6%"},
    {"a tainted series", ROW(16, 7, x, 0) ROW(1024, 20, x, 0), ROW(16, 8, y, 0), 1, 0, BASIS_TRUST,
     false, "M=1024 implies 859 TFLOPS"},
    {"a copy", ROW(16, 7, x, 0) ROW(1024, 20, x, 0) ON_GFX950(16, 7, x), ROW(16, 8, y, 0), 1, 0,
     BASIS_TRUST, false, "equals the gfx950/256 row on line 4"},
    {"a twin within its ceiling", ROW(16, 7, x, 0) ON_GFX950(16, 7, x), ROW(16, 8, y, 0), 0, 0,
     BASIS_TIME, false, "1.14x"},
    {"one time for all sizes", ROW(16, 7, x, 0) ROW(32, 7, x, 0) ROW(64, 7, x, 0), ROW(16, 8, y, 0),
     1, 0, BASIS_TRUST, false, "repeated"},
    {"no trust", ROW(16, 7, x, 0.5), ROW(16, 0, y, 0), 1, 1, BASIS_NO_TRUST, true, "error limit"},
};

static TunedTree *tree_of_rows(const char *a, const char *b)
{
    g_autofree char *first = g_strconcat(GEMM_HEADER, a, NULL);
    g_autofree char *second = g_strconcat(GEMM_HEADER, b, NULL);
    return tree_of(GEMM_TABLE, NAMES(first, second));
}

TEST(each_rule_decides_its_case)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(TunedTree) tree = tree_of_rows(cases[i].a, cases[i].b);
        g_autoptr(Conflicts) conflicts = conflicts_find(tree, NULL);
        assert_int_equal(conflicts->all->len, 1);
        const Conflict *found = conflicts->all->pdata[0];
        if (found->recommended != cases[i].recommended || found->fastest != cases[i].fastest ||
            found->basis != cases[i].basis || found->worth_measuring != cases[i].worth_measuring ||
            !strstr(found->reason, cases[i].reason))
            fail_msg("%s: kept %d, because %s", cases[i].name, found->recommended, found->reason);
    }
}

TEST(of_one_kernel_the_row_that_is_not_mine_stays)
{
    g_autoptr(TunedTree) tree = tree_of_rows(ROW(16, 8, x, 0), ROW(16, 9, x, 0));
    g_autoptr(Ownership) ownership = ownership_new(tree, NAMES("a"), NULL, NULL);
    g_autoptr(Conflict) conflict = conflict_new(file_of(tree, 0)->rows, ownership);
    assert_int_equal(conflict->recommended, 1);
}

TEST(a_fresh_timing_decides_only_when_it_covers_every_side)
{
    g_autoptr(TunedTree) tree = tree_of_rows(ROW(16, 0, x, 0), ROW(16, 8, y, 0));
    g_autoptr(Conflicts) conflicts = conflicts_find(tree, NULL);
    g_autoptr(TunedTree) partial = tree_of_rows(ROW(16, 5, x, 0), ON_GFX950(16, 6, y));
    assert_int_equal(conflicts_take_timings(conflicts, partial), 0);
    g_autoptr(TunedTree) whole = tree_of_rows(ROW(16, 5, x, 0), ROW(16, 6, y, 0));
    assert_int_equal(conflicts_take_timings(conflicts, whole), 1);
    assert_int_equal(((const Conflict *)conflicts->all->pdata[0])->recommended, 0);
}

TEST(decisions_hold_until_the_rows_change)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "kdeck.db", NULL);
    const char *rows[] = {ROW(16, 8, y, 0), ROW(32, 9, y, 0) ROW(16, 8, y, 0), ROW(16, 7, y, 0)};
    const int expected[] = {0, 1, 0};
    for (size_t start = 0; start < G_N_ELEMENTS(rows); start++) {
        g_autoptr(Database) db = database_open(path, NULL);
        g_autoptr(TunedTree) tree = tree_of_rows(ROW(16, 9, x, 0), rows[start]);
        g_autoptr(Conflicts) conflicts = conflicts_find(tree, NULL);
        Conflict *conflict = conflicts->all->pdata[0];
        g_autoptr(GHashTable) saved = decisions_load(db, NULL);
        assert_int_equal(resolution_restore(conflicts, saved), expected[start]);
        assert_int_equal(conflict->kept, expected[start] ? 0 : -1);
        conflict_keep(conflict, 0);
        g_autoptr(GHashTable) taken = decisions_new();
        resolution_record(conflict, taken);
        assert_true(decisions_save(db, taken, NULL));
    }
    g_unlink(path);
    g_rmdir(folder);
}

TEST(sizes_are_tried_in_aiters_order)
{
    static const struct {
        const char *family;
        int64_t size, n, steps[KIND_MAX_STEPS];
    } roundings[] = {
        {"bf16", 1, 64, {1, 16}},
        {"bf16", 100, 64, {100, 112, 128}},
        {"bf16", 257, 64, {257, 288, 512}},
        {"bf16", 1025, 64, {1025, 1088, 2048}},
        {"bf16", 9000, 4096, {9000, 9088, 16384}},
        {"bf16", 9000, 4097, {9000, 9088, 8192}},
        {"bf16_batched", 100, 64, {100}},
        {"fmoe", 48, 0, {64}},
        {"fmoe", 100000, 0, {32768}},
        {"fmoe", 200000, 0, {131072, 32768}},
        {"fhmoe", 200000, 0, {131072}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(roundings); i++) {
        int64_t steps[KIND_MAX_STEPS] = {0};
        kind_lookup_steps(kind_named(roundings[i].family), roundings[i].size, roundings[i].n,
                          steps);
        assert_memory_equal(steps, roundings[i].steps, sizeof steps);
    }
}

TEST(dropping_a_suspect_shows_what_will_serve_its_sizes)
{
    g_autoptr(TunedTree) tree =
        tree_of(GEMM_TABLE, NAMES(GEMM_HEADER "gfx942,80,48,8192,64,ck,0,0,x,0\n"
                                              "gfx942,80,64,8192,64,ck,0,9,x,0\n"
                                              "gfx942,80,8192,8192,64,ck,0,0,x,0\n"));
    g_autoptr(GPtrArray) suspects = suspects_find(tree);
    assert_int_equal(suspects->len, 1);
    g_autoptr(GArray) preview = suspect_preview(suspects->pdata[0]);
    const Rerouting expected[] = {{33, 48, &file_of(tree, 0)->rows[1]}, {4097, INT64_MAX, NULL}};
    assert_int_equal(preview->len, G_N_ELEMENTS(expected));
    assert_memory_equal(preview->data, expected, sizeof expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_decides_its_case),
        cmocka_unit_test(of_one_kernel_the_row_that_is_not_mine_stays),
        cmocka_unit_test(a_fresh_timing_decides_only_when_it_covers_every_side),
        cmocka_unit_test(decisions_hold_until_the_rows_change),
        cmocka_unit_test(sizes_are_tried_in_aiters_order),
        cmocka_unit_test(dropping_a_suspect_shows_what_will_serve_its_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
