#include "store/tables/ceilings.h"
#include "store/tables/kind.h"
#include "tests/unit/unit.h"

#include <math.h>

static Sheet *parse(const char *text, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return sheet_parse("shapes.csv", bytes, NAMES("M", "N", "K"), error);
}

TEST(every_way_of_saving_gives_the_same_cells)
{
    static const struct {
        const char *text;
        int line;
    } cases[] = {
        {"M,N,K\n16,4096,2048\n", 2},
        {"M,N,K\n16,4096,2048", 2},
        {"\xEF\xBB\xBFM,N,K\r\n16,4096,2048\r\n", 2},
        {"M,N,K\r16,4096,2048\r", 2},
        {"m;n;k\n16;4096;2048\n", 2},
        {"M\tN\tK\n16\t4096\t2048\n", 2},
        {"\"M\",\"N\",\"K\"\n\"16\",\"4096\",\"2048\"\n", 2},
        {" M , N , K \n\n  \n,,\n 16, 4096 ,2048 \n", 5},
        {"Shapes, by M; for review\n\nK;N;M\n2048;4096;16\n", 4},
        {"\"A title\non two lines\",,\nM,N,K\n16,4096,2048\n", 4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Sheet) sheet = parse(cases[i].text, &error);
        assert_no_error(error);
        assert_int_equal(sheet->row_count, 1);
        assert_int_equal(sheet->rows[0].line, cases[i].line);
        assert_string_equal(sheet_cell(sheet->rows, sheet_column(sheet, "M")), "16");
        assert_string_equal(sheet_cell(sheet->rows, sheet_column(sheet, "K")), "2048");
        assert_string_equal(sheet_cell(sheet->rows, sheet_column(sheet, "B")), "");
    }
}

TEST(what_cannot_be_read_is_named)
{
    g_autoptr(GError) error = NULL;
    assert_null(parse("\n\n", &error));
    assert_error_says(&error, "shapes.csv is empty");
    assert_null(parse("M,N,K\n1,2,3\n\"4,5,6\n7,8,9\n", &error));
    assert_error_says(&error, "shapes.csv:3: a quote is not closed");
    g_autofree char *long_cell = g_strnfill(SHEET_MAX_LINE_BYTES, '1');
    g_autofree char *long_row = g_strconcat("M,N,K\n1,2,", long_cell, NULL);
    assert_null(parse(long_row, &error));
    assert_error_says(&error, "shapes.csv:2: the row is over 64 KiB");
    g_autoptr(GBytes) wide = g_bytes_new("M\0,\0N\0", 6);
    assert_null(sheet_parse("shapes.csv", wide, NULL, &error));
    assert_error_says(&error, "UTF-8");
}

TEST(a_decimal_comma_counts_only_where_commas_do_not_separate)
{
    assert_true(sheet_number(&(Sheet){.separator = ';'}, "29,5") == 29.5);
    assert_true(isnan(sheet_number(&(Sheet){.separator = ','}, "4,096")));
    assert_true(isnan(sheet_number(&(Sheet){.separator = ','}, "0x10")));
    assert_true(isnan(sheet_number(&(Sheet){.separator = ','}, "")));
}

TEST(numbers_are_those_of_strtod)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 10000; round++) {
        char text[64];
        g_snprintf(text, sizeof text, "%.*f", round % 18, g_rand_double_range(random, 0, round));
        assert_true(sheet_number(&(Sheet){.separator = ','}, text) == g_ascii_strtod(text, NULL));
    }
    assert_true(isnan(sheet_number(&(Sheet){.separator = ','}, "1.2.3")));
    assert_true(isnan(sheet_number(&(Sheet){.separator = ','}, ".")));
}

TEST(text_never_becomes_a_formula)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (Names cell = NAMES("=1+1", "-1", "@a", "a,\"b\"", "-x"); *cell; cell++) {
        sheet_append_cell(out, *cell);
        g_string_append_c(out, '|');
    }
    assert_string_equal(out->str, "'=1+1|-1|'@a|\"a,\"\"b\"\"\"|'-x|");
}

TEST(ceilings_go_by_gpu_and_width)
{
    g_autoptr(Ceilings) ceilings = ceilings_read("configs/ceilings.ini", NULL);
    assert_true(ceilings_tflops(ceilings, "gfx942", 80, 8) == 688);
    assert_true(ceilings_tflops(ceilings, "sm_90a", 132, 16) == 989);
    assert_true(isnan(ceilings_tflops(ceilings, "gfx942", 304, 4)));
    assert_true(isnan(ceilings_tflops(ceilings, "gfx1250", 256, 16)));
    assert_int_equal(ceilings_cache_bytes(ceilings, "gfx950"), 256 << 20);
    assert_int_equal(ceilings_cache_bytes(ceilings, "gfx1250"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_cells),
        cmocka_unit_test(what_cannot_be_read_is_named),
        cmocka_unit_test(a_decimal_comma_counts_only_where_commas_do_not_separate),
        cmocka_unit_test(numbers_are_those_of_strtod),
        cmocka_unit_test(text_never_becomes_a_formula),
        cmocka_unit_test(ceilings_go_by_gpu_and_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
