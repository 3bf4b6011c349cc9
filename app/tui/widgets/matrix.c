#include "app/tui/widgets/matrix.h"

enum { CELL_WIDTH = 4, NUMBER_WIDTH = 4, LARGEST_SHOWN = 999 };

int matrix_count_at(const Matrix *matrix, int row, int column)
{
    return matrix->counts[row * matrix->count + column];
}

static bool move_cursor(void *widget, Motion motion)
{
    Matrix *matrix = widget;
    matrix->row = pane_step(motion, matrix->row, matrix->count, matrix->page);
    matrix->column += (motion == MOTION_RIGHT) - (motion == MOTION_LEFT);
    matrix->column = MAX(0, MIN(matrix->column, matrix->count - 1));
    return true;
}

static bool click(void *widget, int x, int y)
{
    Matrix *matrix = widget;
    if (!area_contains(matrix->cells, x, y))
        return false;
    matrix->row = matrix->top + y - matrix->cells.y;
    matrix->column = matrix->left + (x - matrix->cells.x) / CELL_WIDTH;
    return true;
}

bool matrix_seek(Matrix *matrix, int direction)
{
    int cells = matrix->count * matrix->count;
    for (int step = 1; step <= cells; step++) {
        int at = (matrix->row * matrix->count + matrix->column + direction * step + cells) % cells;
        if (matrix->counts[at] && at / matrix->count != at % matrix->count) {
            matrix->row = at / matrix->count;
            matrix->column = at % matrix->count;
            return true;
        }
    }
    return false;
}

void matrix_set(Matrix *matrix, char *const *names, const int *counts, int count)
{
    *matrix = (Matrix){.pane = {.widget = matrix, .move = move_cursor, .click = click},
                       .names = names,
                       .counts = counts,
                       .count = count};
    matrix_seek(matrix, 1);
}

static void draw_cell(const Matrix *matrix, Area cell, int row, int column)
{
    int count = matrix_count_at(matrix, row, column);
    Area text = cell;
    if (!count)
        draw_right(&text, STYLE_BORDER, "·");
    else
        draw_right(&text, row == column ? STYLE_MUTED : STYLE_GRAPH_1,
                   count > LARGEST_SHOWN ? "%dk" : "%d",
                   count > LARGEST_SHOWN ? count / 1000 : count);
    if (row == matrix->row && column == matrix->column) {
        draw_character(cell, 0, 0, STYLE_FOCUS, U'▸');
        draw_highlight(cell, STYLE_CURSOR);
    }
}

void matrix_draw(Matrix *matrix, Area area, const char *title)
{
    Area inside = pane_draw(&matrix->pane, area, title);
    int widest = 0;
    for (int i = 0; i < matrix->count; i++)
        widest = MAX(widest, canvas_measure(matrix->names[i]));
    Area names = area_cut_left(&inside, MIN(widest + NUMBER_WIDTH, inside.width / 3));
    Area heading = area_cut_top(&inside, 1);
    area_cut_top(&names, 1);
    int rows = MIN(matrix->count, inside.height);
    int columns = MIN(matrix->count, inside.width / CELL_WIDTH);
    matrix->page = rows;
    matrix->top = area_scroll(matrix->top, matrix->row, matrix->count, rows);
    matrix->left = area_scroll(matrix->left, matrix->column, matrix->count, columns);
    matrix->cells = area_part(inside, 0, 0, columns * CELL_WIDTH, rows);
    for (int column = matrix->left; column < matrix->left + columns; column++) {
        Area cell = area_cut_left(&heading, CELL_WIDTH);
        draw_right(&cell, column == matrix->column ? STYLE_FOCUS : STYLE_HEADING, "%d", column + 1);
    }
    for (int row = matrix->top; row < matrix->top + rows; row++) {
        Area name = area_cut_top(&names, 1);
        Area line = area_cut_top(&inside, 1);
        bool is_chosen = row == matrix->row || row == matrix->column;
        draw_text(&name, STYLE_MUTED, "%*d ", NUMBER_WIDTH - 1, row + 1);
        draw_text(&name, is_chosen ? STYLE_FOCUS : STYLE_TEXT, "%s", matrix->names[row]);
        for (int column = matrix->left; column < matrix->left + columns; column++)
            draw_cell(matrix, area_cut_left(&line, CELL_WIDTH), row, column);
    }
    pane_draw_scrollbar(&matrix->pane, matrix->top, rows, matrix->count);
}
