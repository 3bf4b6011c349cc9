#include "tests/unit/unit.h"

#include "app/tui/screen/canvas.h"
#include "app/tui/widgets/label.h"

#include <math.h>

static void assert_inside(Area piece, Area whole)
{
    assert_true(piece.width >= 0 && piece.height >= 0);
    assert_true(piece.x >= whole.x && piece.x + piece.width <= whole.x + whole.width);
    assert_true(piece.y >= whole.y && piece.y + piece.height <= whole.y + whole.height);
}

TEST(cuts_divide_an_area_whatever_is_asked_for)
{
    Area (*const cuts[])(Area *, int) = {area_cut_top, area_cut_bottom, area_cut_left,
                                         area_cut_right};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 2000; trial++) {
        Area whole = {NULL, 3, 5, g_rand_int_range(random, 0, 40), g_rand_int_range(random, 0, 40)};
        int size = g_rand_int_range(random, -10, 50);
        Area rest = whole;
        Area piece = cuts[trial % 4](&rest, size);
        assert_inside(piece, whole);
        assert_inside(rest, whole);
        assert_int_equal(piece.width * piece.height + rest.width * rest.height,
                         whole.width * whole.height);
        assert_false(piece.width && piece.height && area_contains(rest, piece.x, piece.y));
        assert_inside(area_centre(whole, size, size), whole);
        assert_inside(area_inset(whole, size, size), whole);
    }
}

static void assert_shares(int room, int first, int second, int third)
{
    Span spans[] = {{.wanted = 20, .least = 8, .grows = true},
                    {.wanted = 6, .least = 6, .optional = 1},
                    {.wanted = 5, .least = 5, .optional = 2}};
    area_share(spans, 3, room, 2);
    assert_int_equal(spans[0].width, first);
    assert_int_equal(spans[1].width, second);
    assert_int_equal(spans[2].width, third);
}

TEST(columns_grow_then_shrink_then_drop_out)
{
    assert_shares(50, 35, 6, 5);
    assert_shares(23, 8, 6, 5);
    assert_shares(22, 14, 6, 0);
    assert_shares(15, 15, 0, 0);
    assert_shares(5, 5, 0, 0);
}

TEST(scrolling_moves_as_little_as_it_must)
{
    assert_int_equal(area_scroll(10, 15, 100, 10), 10);
    assert_int_equal(area_scroll(10, 20, 100, 10), 11);
    assert_int_equal(area_scroll(10, 4, 100, 10), 4);
    assert_int_equal(area_scroll(95, 99, 100, 10), 90);
    assert_int_equal(area_scroll(3, 3, 5, 10), 0);
}

TEST(wrapping_breaks_at_spaces_and_keeps_indents)
{
    g_auto(GStrv) lines = canvas_wrap("one two three\n  indented\n\nabcdefghijkl 表表表表表表", 10);
    g_autofree char *joined = g_strjoinv("|", lines);
    assert_string_equal(joined, "one two|three|  indented||abcdefghij|kl|表表表表表|表");
}

TEST(numbers_are_short_and_missing_ones_are_dashes)
{
    assert_string_equal(label_number(5.1).text, "5.10");
    assert_string_equal(label_number(99.97).text, "100");
    assert_string_equal(label_number(NAN).text, "–");
    assert_string_equal(label_count(-98304).text, "-98,304");
    assert_string_equal(label_count(-983).text, "-983");
    assert_string_equal(label_time(2500).text, "2.50 ms");
    assert_string_equal(label_bandwidth(NAN).text, "–");
    assert_string_equal(label_bytes(16384).text, "16.0 KiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_divide_an_area_whatever_is_asked_for),
        cmocka_unit_test(columns_grow_then_shrink_then_drop_out),
        cmocka_unit_test(scrolling_moves_as_little_as_it_must),
        cmocka_unit_test(wrapping_breaks_at_spaces_and_keeps_indents),
        cmocka_unit_test(numbers_are_short_and_missing_ones_are_dashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
