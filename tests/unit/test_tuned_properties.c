#include "tests/unit/tuned_fuzz.h"

#define SEED 4236
#define ROUNDS 150
#define FILES 3
#define SIZES 12

static const char *pick(GRand *random, Names choices)
{
    return choices[g_rand_int_range(random, 0, names_count(choices))];
}

/* Notes in `present` each M that it writes. The cells spell one value in several ways. */
static char *random_file(GRand *random, bool present[SIZES])
{
    const char *newline = pick(random, NAMES("\n", "\r\n"));
    bool has_gfx = g_rand_boolean(random);
    GString *text = g_string_new(pick(random, NAMES("", "\xEF\xBB\xBF", "A title\n")));
    g_string_append_printf(text, "%scu_num,M,N,K,us,kernelName,errRatio", has_gfx ? "gfx," : "");
    for (int row = g_rand_int_range(random, 0, SIZES); row > 0; row--) {
        int m = g_rand_int_range(random, 1, SIZES);
        present[m] = true;
        g_string_append_printf(
            text, "%s%s%s%s,%d%s,64,64,%s,%s,%s", newline,
            g_rand_int_range(random, 0, 5) ? "" : newline, has_gfx ? "gfx942," : "",
            pick(random, NAMES("80", "80.0", " 80", "\"80\"", "8e1")), m,
            pick(random, NAMES("", ".0")),
            pick(random, NAMES("0", "-1", "inf", "", "3.50", "4", "5.25")),
            pick(random, NAMES("x", "y", "\"z,1\"")), pick(random, NAMES("0", "0.3")));
    }
    g_string_append(text, g_rand_boolean(random) ? newline : "");
    if (g_rand_boolean(random))
        g_strdelimit(text->str, ",", ';');
    return g_string_free(text, FALSE);
}

/* Whether `after` is `before` with some whole rows taken out. */
static bool only_lost_rows(const char *before, const char *after)
{
    while (*before) {
        size_t length = strcspn(before, "\n");
        length += before[length] == '\n';
        if (strncmp(before, after, length) == 0)
            after += length;
        else if (!memmem(before, length, "64", 2))
            return false;
        before += length;
    }
    return !*after;
}

TEST(resolving_leaves_each_key_once_and_every_other_byte)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        bool present[SIZES] = {0};
        g_auto(GStrv) texts = g_new0(char *, FILES + 1);
        for (int file = 0; file < FILES; file++)
            texts[file] = random_file(random, present);
        g_autoptr(TunedTree) tree = tree_of(GEMM_TABLE, (Names)texts);
        g_autoptr(TunedTree) after =
            resolved(tree, round % 2 ? POLICY_FASTEST : POLICY_RECOMMENDED);
        int counts[SIZES] = {0};
        for (int index = 0; index < FILES; index++) {
            const TunedFile *file = file_of(after, index);
            g_autofree char *text = text_of(file->source->bytes);
            assert_true(only_lost_rows(texts[index], text));
            for (int row = 0; row < file->row_count; row++)
                counts[file->rows[row].size]++;
        }
        for (int m = 0; m < SIZES; m++)
            assert_int_equal(counts[m], present[m]);
    }
}

/* A version is a time for each M, where 0 means no row. */
static GBytes *render_version(const int times[SIZES])
{
    GString *text = g_string_new(GEMM_HEADER);
    for (int m = 0; m < SIZES; m++)
        if (times[m])
            g_string_append_printf(text, "gfx942,80,%d,64,64,ck,0,%d,x,0\n", m, times[m]);
    return g_string_free_to_bytes(text);
}

TEST(a_merge_takes_each_sides_changes_and_loses_no_clashing_row)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(TunedTable) like = tuned_table_new(GEMM_TABLE, kind_named(GEMM_TABLE), NULL);
    for (int round = 0; round < ROUNDS; round++) {
        int base[SIZES], ours[SIZES], theirs[SIZES];
        unsigned expected[SIZES], found[SIZES] = {0}; /* sets of times */
        guint clashes = 0;
        for (int m = 0; m < SIZES; m++) {
            base[m] = g_rand_int_range(random, 0, 3);
            ours[m] = g_rand_boolean(random) ? base[m] : g_rand_int_range(random, 0, 5);
            theirs[m] = g_rand_boolean(random) ? base[m] : g_rand_int_range(random, 0, 5);
            clashes += ours[m] != base[m] && theirs[m] != base[m] && ours[m] != theirs[m];
            expected[m] = ours[m] == base[m]     ? 1U << theirs[m]
                          : theirs[m] == base[m] ? 1U << ours[m]
                                                 : 1U << ours[m] | 1U << theirs[m];
            expected[m] &= ~1U;
        }
        g_autoptr(GBytes) base_bytes = render_version(base);
        g_autoptr(GBytes) our_bytes = render_version(ours);
        g_autoptr(GBytes) their_bytes = render_version(theirs);
        g_autoptr(Merge) merge = merge_versions(like, base_bytes, our_bytes, their_bytes, NULL);
        g_autofree char *text = text_of(merge->bytes);
        g_autoptr(TunedTree) tree = tree_of(GEMM_TABLE, NAMES(text));
        const TunedFile *file = file_of(tree, 0);
        for (int row = 0; row < file->row_count; row++)
            found[file->rows[row].size] += 1U << (int)file->rows[row].us;
        assert_memory_equal(found, expected, sizeof found);
        assert_int_equal(merge->clashes->len, clashes);
    }
}

static GBytes *mutate(GRand *random, const char *seed)
{
    Names splices =
        NAMES(",", ";", "\"", "\n", "\r", " ", "-", "9999999999999", "1e308", "nan", "%", "\xFF",
              "\033[2J", "\n<<<<<<< a\n", "\n=======\n", "\n>>>>>>> b\n", "True");
    GString *text = g_string_new(seed);
    for (int edit = g_rand_int_range(random, 1, 4); edit > 0; edit--) {
        int at = g_rand_int_range(random, 0, (int)text->len + 1);
        int length = g_rand_int_range(random, 0, 40);
        if (g_rand_boolean(random))
            g_string_insert(text, at, pick(random, splices));
        else
            g_string_erase(text, at, MIN(length, (int)text->len - at));
    }
    return g_string_free_to_bytes(text);
}

TEST(damaged_files_crash_no_reader)
{
    static const char *const samples[][2] = {
        {GEMM_TABLE, "configs/examples/tables/" GEMM_TABLE ".csv"},
        {"tuned_fmoe", "configs/examples/tables/tuned_fmoe.csv"},
        {"tuned_fmoe", "configs/examples/server-log.txt"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    guint resolved_keys = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *seed = NULL;
        assert_true(g_file_get_contents(samples[i][1], &seed, NULL, NULL));
        for (int round = 0; round < ROUNDS; round++) {
            g_autoptr(GBytes) bytes = mutate(random, seed);
            resolved_keys += fuzz_tables(samples[i][0], seed, bytes);
        }
    }
    assert_true(resolved_keys > ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resolving_leaves_each_key_once_and_every_other_byte),
        cmocka_unit_test(a_merge_takes_each_sides_changes_and_loses_no_clashing_row),
        cmocka_unit_test(damaged_files_crash_no_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
