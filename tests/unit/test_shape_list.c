#include "tests/unit/unit.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/tables/counterpart.h"
#include "tuner/shape_list.h"

#include <glib/gstdio.h>

#define BF16_HEADER "M,N,K,bias,dtype,outdtype,scaleAB,bpreshuffle\n"

/* A line for each shape and each note, or else the error. */
static char *read_list(const char *name, const char *text, const char *family)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(ShapeList) list =
        shape_list_read(path, family ? catalog_family(family, NULL) : NULL, &error);
    g_remove(path);
    g_rmdir(folder);
    GString *lines = g_string_new(list ? "" : error->message);
    for (guint i = 0; list && i < list->workloads->len; i++) {
        const Workload *workload = &g_array_index(list->workloads, Workload, i);
        g_autofree char *shape = shape_text(workload->family, &workload->shape);
        g_string_append_printf(lines, "%s %s\n", workload->family->name, shape);
    }
    for (guint i = 0; list && i < list->notes->len; i++)
        g_string_append_printf(lines, "%s\n", (char *)list->notes->pdata[i]);
    g_string_replace(lines, path, "FILE", 0);
    return g_string_free(lines, FALSE);
}

typedef struct {
    const char *name, *text, *family, *expected;
} Case;

TEST(names_headers_and_cells_give_the_shapes)
{
    const Case cases[] = {
        {"a8w8_blockscale_untuned_gemm_ds_v3.csv", "M,N,K\n1,32,64\n", NULL,
         "gemm_a8w8_blockscale M=1,N=32,K=64\n"},
        {"GLM5_A8W8_Blockscale_Bpreshuffle_untuned_gemm.csv", "M,N,K\n1,32,64\n", NULL,
         "gemm_a8w8_blockscale M=1,N=32,K=64,layout=shuffled\n"},
        {"a8w8_untuned_gemm.csv",
         "M,N,K,q_dtype_w\n1,8,8,torch.int8\t\n1,8,8,torch.float8_e4m3fnuz\n1,8,8,dtypes.FP8\n",
         NULL, "gemm_a8w8 M=1,N=8,K=8,dtype=int8\ngemm_a8w8 M=1,N=8,K=8\n"},
        {"qwen_untuned_gemm.csv", BF16_HEADER "1,32,64,TRUE,torch.bfloat16,bf16,FALSE,1.0\n", NULL,
         "gemm_bf16 M=1,N=32,K=64,layout=shuffled,bias=yes\n"},
        {"llama_untuned_gemm_bf16.csv", "m;n;k;Bias\n1;8;8;no\n", NULL, "gemm_bf16 M=1,N=8,K=8\n"},
        {"llama_untuned_gemm.csv", "M,N,K\n1,8,8\n", "gemm_a8w8", "gemm_a8w8 M=1,N=8,K=8\n"},
        {"kdeck_gemm_a8w8_tuned.csv", "M,N,K,layout,bias,dtype\n1,32,64,shuffled,yes,int8\n", NULL,
         "gemm_a8w8 M=1,N=32,K=64,layout=shuffled,bias=yes,dtype=int8\n"},
        {"a8w8_blockscale_bpreshuffle_untuned_gemm.csv", "M,N,K\n1,32,64\n", "gemm_bf16",
         "gemm_bf16 M=1,N=32,K=64,layout=shuffled\nFILE is a list of aiter's "
         "a8w8_blockscale_bpreshuffle_tuned_gemm; its sizes are tuned as gemm_bf16, the family "
         "that was named\n"},
        {"bf16_untuned_gemm.csv",
         BF16_HEADER "1,8,8,0,bfloat16,torch.float32,0,0\n2,8,8,0,bfloat16,torch.float32,0,0\n"
                     "3,8,8,0,bfloat16,bfloat16,1,0\n4,8,8,0,bfloat16,bfloat16,0,1\n"
                     "5,8,8,0,bfloat16,bfloat16,0,0\n",
         NULL,
         "gemm_bf16 M=5,N=8,K=8\n"
         "skipped 2 of 5 rows of FILE, the first on line 2: gemm_bf16 does not cover "
         "outdtype=torch.float32\n"
         "skipped 1 of 5 rows of FILE, the first on line 4: gemm_bf16 does not cover scaleAB=1\n"
         "skipped 1 of 5 rows of FILE, the first on line 5: shuffled weights need N to be a "
         "multiple of 16 and K of 32\n"},
    };
    for (const Case *each = cases; each < cases + G_N_ELEMENTS(cases); each++) {
        g_autofree char *lines = read_list(each->name, each->text, each->family);
        assert_string_equal(lines, each->expected);
    }
}

TEST(nothing_is_guessed)
{
    const Case cases[] = {
        {"llama70B_untuned_gemm.csv", "M,N,K\n1,8,8\n", NULL, "does not tell its family"},
        {"list.csv", "M,N,K,q_dtype_w\n1,8,8,int8\n", NULL, "does not tell its family"},
        {"asm_a8w8_gemm.csv", "M,N,K\n1,8,8\n", NULL, "no q_dtype_w tells FP8 from int8"},
        {"a4w4_blockscale_untuned_gemm.csv", "M,N,K\n1,8,8\n", NULL, "has no family for"},
        {"bf16_untuned_batched_gemm.csv", "B,M,N,K\n2,1,8,8\n", NULL, "bf16_tuned_batched_gemm"},
        {"bf16_untuned_gemm.csv", "B,M,N,K\n2,1,8,8\n", "gemm_bf16", "has no family for"},
        {"a8w8_blockscale_untuned_gemm.csv", "M,N,K,q_dtype_w\n1,8,8,torch.int8\n", NULL,
         "nothing to tune: skipped 1 of 1 row"},
        {"a8w8_untuned_gemm.csv", "M,N,K,q_dtype_w\n1,8,8,torch.float8_e5m2\n", NULL,
         "does not cover q_dtype_w=torch.float8_e5m2"},
        {"bf16_untuned_gemm.csv", "M,N,K,bias\n1,8,8,maybe\n", NULL,
         "FILE:2: bias must be True or False"},
        {"bf16_untuned_gemm.csv", "M,N,K,Scale AB\n1,8,8,True\n", NULL, "not cover scaleAB=True"},
        {"bf16_untuned_gemm.csv", "M,N,K\n1,,8\n", NULL, "FILE:2: the shape lacks N"},
    };
    for (const Case *each = cases; each < cases + G_N_ELEMENTS(cases); each++) {
        g_autofree char *lines = read_list(each->name, each->text, each->family);
        if (!strstr(lines, each->expected))
            fail_msg("%s: expected \"%s\", got: %s", each->name, each->expected, lines);
    }
}

/* False if no table of aiter's can say the shape. */
static bool assert_round_trip(const Family *family, const Shape *shape)
{
    g_autoptr(json_t) fields = shape_to_json(family, shape);
    g_autoptr(json_t) cells = json_object();
    const Counterpart *counterpart = counterpart_write(family->name, fields, true, cells);
    if (!counterpart)
        return false;
    Names key = kind_named(counterpart->table)->key;
    g_autofree char *header = g_strjoinv(",", (char **)key);
    g_autoptr(GString) text = g_string_append(g_string_new(header), "\n1,32,64");
    for (Names column = key + 3; *column; column++)
        g_string_append_printf(text, ",%s", json_get_text(cells, *column));
    g_autofree char *name = g_strconcat(counterpart->table, ".csv", NULL);
    g_autofree char *lines = read_list(name, text->str, NULL);
    g_autofree char *spelt = shape_text(family, shape);
    g_autofree char *expected = g_strdup_printf("%s %s\n", family->name, spelt);
    assert_string_equal(lines, expected);
    return true;
}

TEST(every_shape_that_is_written_reads_back)
{
    int written = 0;
    for (Names name = NAMES("gemm_bf16", "gemm_a8w8", "gemm_a8w8_blockscale"); *name; name++) {
        const Family *family = catalog_family(*name, NULL);
        for (int bits = 0; bits < 1 << (family_field_count(family) - 3); bits++)
            written += assert_round_trip(family,
                                         &(Shape){{1, 32, 64, bits & 1, bits >> 1 & 1, bits >> 2}});
    }
    assert_int_equal(written, 4 + 4 + 2); /* all but those of a8w8 with a bias */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_headers_and_cells_give_the_shapes),
        cmocka_unit_test(nothing_is_guessed),
        cmocka_unit_test(every_shape_that_is_written_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
