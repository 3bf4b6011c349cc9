#include "app/tui/views/triage/join_board.h"

#include "app/tui/views/triage/cells.h"
#include "app/tui/widgets/chart.h"
#include "store/tables/row.h"

#include <math.h>

enum { BOX_ROWS = 3, WIDE = 130 };

/* Stored times this close are within their own noise. */
#define NOTABLE 1.03

static const char *const shown_titles[SHOW_COUNT] = {
    "Shapes", "Shapes that differ", "Shapes with shared keys", "Shapes with keys only in A",
    "Shapes with keys only in B"};

static const JoinSeries *selected(const JoinBoard *board)
{
    int row = listing_row(&board->shapes);
    return row < 0 ? NULL : board->series->pdata[row];
}

const JoinPair *join_board_pair(const JoinBoard *board)
{
    int row = listing_row(&board->keys);
    return row < 0 ? NULL : &g_array_index(selected(board)->pairs, JoinPair, row);
}

static void put_speedup(ListingCell *cell, double speedup)
{
    listing_put_number(cell, speedup, "%.2fx", speedup);
    if (speedup > NOTABLE || speedup < 1 / NOTABLE)
        cell->style = speedup > 1 ? STYLE_GOOD : STYLE_BAD;
}

static void put_count(ListingCell *cell, int count)
{
    listing_put_number(cell, count, "%d", count);
    cell->style = count ? STYLE_TEXT : STYLE_MUTED;
}

enum { SHAPE_TITLE, SHAPE_FAMILY, SHAPE_SPEEDUP, SHAPE_FIRST_COUNT };
static const ListingColumn shape_columns[] = {
    {.title = "shape", .least = 25},
    {.title = "family", .least = 8},
    {.title = "speed-up", .numeric = true},
    {.title = "shared", .numeric = true},
    {.title = "new kernel", .numeric = true, .optional = 1},
    {.title = "only A", .numeric = true},
    {.title = "only B", .numeric = true},
    {0},
};

static void fill_shape(void *owner, int row, int column, ListingCell *cell)
{
    const JoinBoard *board = owner;
    const JoinSeries *series = board->series->pdata[row];
    const JoinTally *tally = &series->tally;
    const int counts[] = {tally->shared, tally->kernel_changes, tally->only[SIDE_A],
                          tally->only[SIDE_B]};
    if (column == SHAPE_TITLE)
        listing_put(cell, STYLE_TEXT, "%s", series->title);
    else if (column == SHAPE_FAMILY)
        cell_put_family(cell, series->table);
    else if (column == SHAPE_SPEEDUP)
        put_speedup(cell, tally->geomean);
    else
        put_count(cell, counts[column - SHAPE_FIRST_COUNT]);
}

enum { KEY_SIZE, KEY_A, KEY_B, KEY_SPEEDUP, KEY_KERNEL };
static const ListingColumn key_columns[] = {
    {.title = "size", .numeric = true}, {.title = "A µs", .numeric = true},
    {.title = "B µs", .numeric = true}, {.title = "speed-up", .numeric = true},
    {.title = "kernel", .optional = 1}, {0},
};

static void fill_key(void *owner, int row, int column, ListingCell *cell)
{
    const JoinBoard *board = owner;
    const JoinPair *pair = &g_array_index(selected(board)->pairs, JoinPair, row);
    if (column == KEY_SIZE)
        cell_put_size(cell, pair->size);
    else if (column <= KEY_B && board->plots_tflops)
        cell_put_tflops(cell, pair->rows[column - KEY_A]);
    else if (column <= KEY_B)
        cell_put_time(cell, pair->rows[column - KEY_A], "");
    else if (column == KEY_SPEEDUP)
        put_speedup(cell, pair->speedup);
    else if (pair->kernel_changed)
        listing_put(cell, STYLE_TEXT, "new");
    else
        listing_put(cell, STYLE_MUTED,
                    !pair->rows[SIDE_A]   ? "only B"
                    : !pair->rows[SIDE_B] ? "only A"
                                          : "same");
}

static void list_keys(void *owner)
{
    JoinBoard *board = owner;
    const JoinSeries *series = selected(board);
    board->key_columns[KEY_SIZE].title = series ? tuned_size_name(series->table) : "";
    listing_set_columns(&board->keys, board->key_columns);
    listing_set_rows(&board->keys, series ? (int)series->pairs->len : 0);
    listing_rewind(&board->keys);
    for (int row = series && series->tally.shared ? (int)series->pairs->len - 1 : -1; row >= 0;
         row--) {
        const JoinPair *pair = &g_array_index(series->pairs, JoinPair, row);
        if (pair->rows[SIDE_A] && pair->rows[SIDE_B])
            listing_follow(&board->keys, row);
    }
}

void join_board_show(JoinBoard *board, Shown shown)
{
    board->shown = shown;
    g_ptr_array_set_size(board->series, 0);
    EACH (JoinSeries, series, board->join->series) {
        const JoinTally *tally = &series->tally;
        const bool passes[SHOW_COUNT] = {true, join_differs(tally), tally->shared,
                                         tally->only[SIDE_A], tally->only[SIDE_B]};
        if (passes[shown])
            g_ptr_array_add(board->series, series);
    }
    listing_set_columns(&board->shapes, shape_columns);
    listing_set_rows(&board->shapes, (int)board->series->len);
    listing_rewind(&board->shapes);
    list_keys(board);
}

/* Between two revisions, the few shapes that changed would be lost among the rest. */
void join_board_set(JoinBoard *board, const Join *join, const char *const *labels)
{
    guint different = 0;
    EACH (const JoinSeries, series, join->series)
        different += join_differs(&series->tally);
    board->join = join;
    board->labels = labels;
    join_board_show(board,
                    different && different < join->series->len / 2 ? SHOW_DIFFERENT : SHOW_ALL);
}

static double height_of(const JoinBoard *board, const TunedRow *row)
{
    double value = board->plots_tflops ? row->tflops : row->us;
    return isfinite(value) && !(row->doubts & DOUBT_NO_TIMING) ? value : NAN;
}

/* A curve for each side, then the points that are distrusted, then the selected key's. */
enum { CURVE_DOUBTED = SIDE_COUNT, CURVE_SELECTED, CURVE_COUNT };

static void draw_plot(const JoinBoard *board, const JoinSeries *series, Area area)
{
    PlotSeries curves[CURVE_COUNT] = {
        {.name = "A", .style = STYLE_GRAPH_1, .marker = U'○'},
        {.name = "B", .style = STYLE_GRAPH_2, .marker = U'◆'},
        {.style = STYLE_WARNING, .marker = '!', .points_only = true},
        {.style = STYLE_STRONG, .marker = U'●', .points_only = true},
    };
    guint room = SIDE_COUNT * series->pairs->len;
    g_autofree double *x = g_new(double, CURVE_COUNT *room);
    g_autofree double *y = g_new(double, CURVE_COUNT *room);
    for (guint i = 0; i < room; i++) {
        const JoinPair *pair = &g_array_index(series->pairs, JoinPair, i / SIDE_COUNT);
        const TunedRow *row = pair->rows[i % SIDE_COUNT];
        if (!row || isnan(height_of(board, row)))
            continue;
        const bool on[CURVE_COUNT] = {i % SIDE_COUNT == SIDE_A, i % SIDE_COUNT == SIDE_B,
                                      row->doubts, pair == join_board_pair(board)};
        for (int curve = 0; curve < CURVE_COUNT; curve++) {
            x[curve * room + curves[curve].count] = (double)pair->size;
            y[curve * room + curves[curve].count] = height_of(board, row);
            curves[curve].count += on[curve];
        }
    }
    for (int curve = 0; curve < CURVE_COUNT; curve++) {
        curves[curve].x = x + curve * room;
        curves[curve].y = y + curve * room;
    }
    curves[CURVE_DOUBTED].name = curves[CURVE_DOUBTED].count ? "distrusted" : NULL;
    g_autofree char *title = g_strdup_printf("%s against %s", board->plots_tflops ? "TFLOPS" : "µs",
                                             tuned_size_name(series->table));
    Area inside = box_draw(area, STYLE_BORDER, title);
    box_note(area, STYLE_MUTED, board->plots_tflops ? "log x" : "log-log");
    if (!curves[SIDE_A].count && !curves[SIDE_B].count)
        draw_centred(inside, STYLE_MUTED, "These rows have no such figure.");
    else
        chart_plot(inside, &(Plot){.series = curves,
                                   .series_count = CURVE_COUNT,
                                   .log_x = true,
                                   .log_y = !board->plots_tflops,
                                   .labels_x = true});
}

static Style side_style(int side)
{
    return side == SIDE_A ? STYLE_GRAPH_1 : STYLE_GRAPH_2;
}

static void draw_summary(const JoinBoard *board, Area *area)
{
    g_autofree char *counts = join_counts(board->join);
    g_autofree char *verdict = join_verdict(board->join);
    Area text = area_inset(*area, 1, 0);
    Area line = area_cut_top(&text, 1);
    for (int side = 0; side < SIDE_COUNT; side++) {
        Area half = area_cut_left(
            &line, side ? line.width : MIN(canvas_measure(board->labels[0]) + 6, line.width / 2));
        canvas_add_button(half, side ? "b" : "a");
        draw_text(&half, side_style(side), "%c: ", 'A' + side);
        draw_text(&half, STYLE_STRONG, "%s", board->labels[side]);
    }
    draw_paragraph(&text, STYLE_TEXT, "%s", counts);
    draw_paragraph(&text, board->join->tally.ranked ? STYLE_STRONG : STYLE_WARNING, "%s", verdict);
    area_cut_top(area, area->height - text.height);
}

static void draw_kernels(const JoinPair *pair, Area area)
{
    for (int side = 0; side < SIDE_COUNT; side++) {
        const TunedRow *row = pair->rows[side];
        g_autofree char *kernel = row ? card_kernel(row, area.width - 5) : NULL;
        Area line = area_inset(area_cut_top(&area, 1), 1, 0);
        draw_text(&line, side_style(side), "%c: ", 'A' + side);
        draw_text(&line, row ? STYLE_TEXT : STYLE_MUTED, "%s", row ? kernel : "no row");
        if (row)
            draw_whole(&line, STYLE_MUTED, "  %s line %d", row->file->model, row->cells->line);
    }
}

void join_board_draw(JoinBoard *board, Area area)
{
    draw_summary(board, &area);
    const JoinSeries *series = selected(board);
    int rows = MIN(listing_shown_count(&board->shapes) + BOX_ROWS, area.height * 2 / 5);
    Area top = area_cut_top(&area, series ? rows : area.height);
    listing_draw(&board->shapes, top, shown_titles[board->shown]);
    if (!series)
        return;
    box_note(top, STYLE_MUTED, series->table->name);
    Area foot = area_cut_bottom(&area, SIDE_COUNT);
    board->key_columns[KEY_A].title = board->plots_tflops ? "A TFLOPS" : "A µs";
    board->key_columns[KEY_B].title = board->plots_tflops ? "B TFLOPS" : "B µs";
    listing_draw(&board->keys, area_cut_left(&area, area.width < WIDE ? area.width * 3 / 5 : 56),
                 series->title);
    draw_plot(board, series, area);
    if (join_board_pair(board))
        draw_kernels(join_board_pair(board), foot);
}

void join_board_init(JoinBoard *board)
{
    *board = (JoinBoard){.series = g_ptr_array_new()};
    memcpy(board->key_columns, key_columns, sizeof key_columns);
    listing_init(&board->shapes, shape_columns, fill_shape, board);
    listing_init(&board->keys, board->key_columns, fill_key, board);
    board->shapes.moved = list_keys;
    board->shapes.empty = "No such shapes. f shows others; a and b choose the sides.";
}

void join_board_clear(JoinBoard *board)
{
    listing_clear(&board->shapes);
    listing_clear(&board->keys);
    g_ptr_array_unref(board->series);
}
