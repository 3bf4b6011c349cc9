#include "tests/unit/screen.h"

#include "app/tui/widgets/abridge.h"
#include "app/tui/widgets/chart.h"
#include "app/tui/widgets/editor.h"
#include "app/tui/widgets/listing.h"
#include "app/tui/widgets/pager.h"
#include "base/paths.h"

#include <math.h>

TEST(text_is_cut_between_characters_and_carries_no_escape)
{
    g_autoptr(Canvas) canvas = canvas_new();
    Area screen = canvas_begin(canvas, 6, 3);
    const char *const texts[] = {"\033[2J\n\a", "表表表表", "表表表"};
    for (int y = 0; y < 3; y++) {
        Area line = area_row(screen, y);
        draw_text(&line, STYLE_TEXT, "%s", texts[y]);
    }
    draw_character(screen, 1, 2, STYLE_TEXT, 'a');
    draw_character(screen, 4, 2, STYLE_TEXT, 'b');
    assert_screen(canvas, "?[2J ?\n表表…\n a表b\n");
}

static const ListingColumn columns[] = {{.title = "name"}, {.title = "us", .numeric = true}, {0}};

static void fill(void *owner, int row, int column, ListingCell *cell)
{
    ++*(int *)owner;
    double time_us = row == 1 ? NAN : 100.0 - 45 * row;
    if (column == 0)
        listing_put(cell, STYLE_TEXT, "row%d", row);
    else
        listing_put_number(cell, time_us, "%.0f", time_us);
}

TEST(a_table_sorts_by_value_and_keeps_its_cursor_on_the_row)
{
    g_autoptr(Canvas) canvas = canvas_new();
    int fills = 0;
    Listing table;
    listing_init(&table, columns, fill, &fills);
    listing_set_rows(&table, 3);
    listing_draw(&table, canvas_begin(canvas, 16, 6), "T");
    table.pane.click(&table, table.headings[1].x, table.headings[1].y);
    listing_draw(&table, canvas_begin(canvas, 16, 6), "T");
    assert_screen(canvas, "╭ T ───────────╮\n"
                          "│ name  us▲    │\n"
                          "│ row2   10    │\n"
                          "│▸row0  100    │\n"
                          "│ row1    –    │\n"
                          "╰──────────────╯\n");
    table.pane.sort(&table, 0);
    assert_int_equal(listing_row_at(&table, 0), 0);
    assert_int_equal(listing_row_at(&table, 2), 1);
    pane_set_filter(&table.pane, "10 ROW2");
    assert_int_equal(listing_shown_count(&table), 1);
    assert_int_equal(listing_row(&table), 2);
    listing_select(&table, 1);
    assert_int_equal(listing_row(&table), 1);
    listing_clear(&table);
}

TEST(a_table_asks_only_for_the_rows_that_show)
{
    g_autoptr(Canvas) canvas = canvas_new();
    int fills = 0;
    Listing table;
    listing_init(&table, columns, fill, &fills);
    listing_set_rows(&table, 1000000);
    table.pane.move(&table, MOTION_LAST);
    listing_draw(&table, canvas_begin(canvas, 40, 13), "T");
    assert_screen_shows(canvas, "▸row999999");
    assert_in_range(fills, 20, 40);
}

TEST(charts_scale_to_their_area_and_leave_gaps)
{
    g_autoptr(Canvas) canvas = canvas_new();
    Area screen = canvas_begin(canvas, 4, 3);
    chart_bar(area_cut_top(&screen, 1), STYLE_TEXT, 0.625);
    chart_sparkline(screen, STYLE_TEXT, (double[]){9, 0, 2, NAN, 3}, 5, 4);
    assert_screen(canvas, "██▌\n   ▄\n▁█ █\n");

    PlotSeries series = {
        .x = (double[]){1, 4, 16}, .y = (double[]){1, 3, 3}, .count = 3, .marker = 'o'};
    chart_plot(canvas_begin(canvas, 15, 4),
               &(Plot){.series = &series, .series_count = 1, .log_x = true, .labels_x = true});
    assert_screen(canvas, "3.00 ┤    o───o\n"
                          "     │  ╭─╯\n"
                          "1.00 ┤o─╯\n"
                          "      1   4  16\n");
}

TEST(settings_lose_their_names_only_when_they_do_not_fit)
{
    static const char config[] = "peer ★ wgmma:tile_m=128,dtype=f16";
    g_autofree char *whole = abridge_to_fit(config, 33);
    g_autofree char *brief = abridge_to_fit(config, 32);
    assert_string_equal(whole, config);
    assert_string_equal(brief, "peer ★ wgmma:128,f16");
}

TEST(the_editor_moves_by_characters_and_scrolls)
{
    g_autoptr(Canvas) canvas = canvas_new();
    Editor editor = {0};
    editor_set(&editor, "vec:block=256µ表");
    const Event events[] = {
        {.key = "Left"}, {.key = "Backspace"}, {.key = "C-w"}, {.character = '8'}};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        assert_true(editor_handle(&editor, &events[i]));
    assert_string_equal(editor.text->str, "vec:block=8表");
    editor_draw(&editor, canvas_begin(canvas, 6, 1));
    assert_screen_shows(canvas, "ock=8");
    editor_clear(&editor);
}

TEST(a_pager_wraps_scrolls_and_filters)
{
    g_autoptr(Canvas) canvas = canvas_new();
    Pager *pager = pager_new();
    pager_add(pager, STYLE_TEXT, "first\nsecond line\nthird");
    pager_draw(pager, canvas_begin(canvas, 11, 4), "");
    pager->pane.move(pager, MOTION_LAST);
    pager_draw(pager, canvas_begin(canvas, 11, 4), "");
    assert_screen(canvas, "╭─────────╮\n│ line    │\n│ third   ┃\n╰─────────╯\n");
    pane_set_filter(&pager->pane, "ir");
    pager_draw(pager, canvas_begin(canvas, 11, 4), "");
    assert_screen(canvas, "╭─────────╮\n│ first   │\n│ third   │\n╰ /ir ────╯\n");
    pager_free(pager);
}

TEST(shipped_themes_are_legible_with_any_number_of_colours)
{
    g_auto(GStrv) paths = paths_data_files("themes", ".ini");
    assert_true(g_strv_length(paths) >= 4);
    const int depths[] = {0, 8, 256};
    for (char **path = paths; *path; path++)
        for (size_t depth = 0; depth < G_N_ELEMENTS(depths); depth++) {
            Theme theme;
            g_autoptr(GError) error = NULL;
            theme_load(&theme, *path, depths[depth], &error);
            assert_no_error(error);
            for (Style style = 0; style < STYLE_COUNT; style++) {
                Look look = theme_look(&theme, style, STYLE_CURSOR);
                assert_true(MAX(look.foreground, look.background) < depths[depth]);
                assert_true(look.foreground == COLOUR_UNSET || look.foreground != look.background);
            }
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_cut_between_characters_and_carries_no_escape),
        cmocka_unit_test(a_table_sorts_by_value_and_keeps_its_cursor_on_the_row),
        cmocka_unit_test(a_table_asks_only_for_the_rows_that_show),
        cmocka_unit_test(charts_scale_to_their_area_and_leave_gaps),
        cmocka_unit_test(settings_lose_their_names_only_when_they_do_not_fit),
        cmocka_unit_test(the_editor_moves_by_characters_and_scrolls),
        cmocka_unit_test(a_pager_wraps_scrolls_and_filters),
        cmocka_unit_test(shipped_themes_are_legible_with_any_number_of_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
