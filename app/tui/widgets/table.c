#include "app/tui/widgets/table.h"

#include "app/tui/widgets/chart.h"

#include <math.h>
#include <string.h>

enum { COLUMN_GAP = 2 };

void cell_text(TableCell *cell, Role role, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_strlcpy(cell->text, text, sizeof cell->text);
    cell->role = role;
}

void cell_number(TableCell *cell, double value, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    cell->value = value;
    cell_text(cell, isnan(value) ? ROLE_MUTED : ROLE_TEXT, "%s", isnan(value) ? "–" : text);
}

static TableCell get_cell(const Table *table, int row, int column)
{
    TableCell cell = {.value = NAN, .bar = NAN};
    table->fill(table->owner, row, column, &cell);
    return cell;
}

int table_shown_count(const Table *table)
{
    return table->order ? (int)table->order->len : table->row_count;
}

int table_row_at(const Table *table, int place)
{
    if (place >= table_shown_count(table))
        return -1;
    return table->order ? g_array_index(table->order, int, place) : place;
}

int table_row(const Table *table)
{
    return table_row_at(table, table->cursor);
}

static bool row_matches(const Table *table, int row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int column = 0; column < table->column_count; column++) {
        TableCell cell = get_cell(table, row, column);
        g_string_append_printf(text, "%s ", cell.text);
    }
    return pane_matches(&table->pane, text->str);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer data)
{
    const Table *table = data;
    TableCell a = get_cell(table, *(const int *)left, table->sort_column);
    TableCell b = get_cell(table, *(const int *)right, table->sort_column);
    if (!isnan(a.value) != !isnan(b.value))
        return isnan(a.value) ? 1 : -1;
    int order =
        isnan(a.value) ? strverscmp(a.text, b.text) : (a.value > b.value) - (a.value < b.value);
    return table->descending ? -order : order;
}

static void arrange(Table *table)
{
    g_clear_pointer(&table->order, g_array_unref);
    if (table->requery || (table->sort_column < 0 && !table->pane.filter[0]))
        return;
    table->order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int row = 0; row < table->row_count; row++)
        if (!table->pane.filter[0] || row_matches(table, row))
            g_array_append_val(table->order, row);
    if (table->sort_column >= 0)
        g_array_sort_with_data(table->order, compare_rows, table);
}

static bool find_row(Table *table, int row)
{
    int place = table->order ? 0 : MAX(row, 0);
    while (place < table_shown_count(table) && table_row_at(table, place) != row)
        place++;
    bool found = place < table_shown_count(table);
    table->cursor = found ? place : 0;
    return found;
}

void table_set_rows(Table *table, int count)
{
    int row = MIN(table_row(table), count - 1);
    table->row_count = count;
    arrange(table);
    find_row(table, row);
}

void table_select(Table *table, int row)
{
    if (!find_row(table, row) && table->order && row >= 0 && row < table->row_count) {
        table->pane.filter[0] = '\0';
        arrange(table);
        find_row(table, row);
    }
}

static void report_move(Table *table, int row_before)
{
    if (table->moved && table_row(table) != row_before)
        table->moved(table->owner);
}

static void rearrange(void *widget)
{
    Table *table = widget;
    int row = table_row(table);
    if (table->requery)
        table->requery(table->owner);
    else
        table_set_rows(table, table->row_count);
    report_move(table, row);
}

static bool move_cursor(void *widget, Motion motion)
{
    Table *table = widget;
    int row = table_row(table);
    table->cursor = pane_step(motion, table->cursor, table_shown_count(table), table->page);
    report_move(table, row);
    return motion != MOTION_LEFT && motion != MOTION_RIGHT;
}

static void sort_by(Table *table, int column)
{
    table->descending = column == table->sort_column && !table->descending;
    table->sort_column = column;
    rearrange(table);
}

/* The owner's order has its turn between the last column and the first. */
static void step_sort(void *widget, int step)
{
    Table *table = widget;
    int column = step ? table->sort_column : MAX(table->sort_column, 0);
    do
        column = (column + step + table->column_count + 2) % (table->column_count + 1) - 1;
    while (step && column >= 0 && !table->headings[column].width);
    sort_by(table, column);
}

static bool click(void *widget, int x, int y)
{
    Table *table = widget;
    for (int column = 0; column < table->column_count; column++)
        if (area_contains(table->headings[column], x, y))
            sort_by(table, column);
    int line = y - (table->pane.area.y + 2);
    if (line < 0 || line >= table->page || table->top + line >= table_shown_count(table))
        return false;
    int row = table_row(table);
    table->cursor = table->top + line;
    report_move(table, row);
    return true;
}

void table_set_columns(Table *table, const Column *columns)
{
    table->columns = columns;
    table->column_count = 0;
    while (table->column_count < TABLE_MAX_COLUMNS && columns[table->column_count].title)
        table->column_count++;
    if (table->sort_column >= table->column_count)
        table->sort_column = -1;
    memset(table->widest, 0, sizeof table->widest);
}

void table_init(Table *table, const Column *columns,
                void (*fill)(void *owner, int row, int column, TableCell *cell), void *owner)
{
    *table = (Table){.pane = {.widget = table,
                              .move = move_cursor,
                              .click = click,
                              .refilter = rearrange,
                              .sort = step_sort},
                     .empty = "",
                     .sort_column = -1,
                     .fill = fill,
                     .owner = owner};
    table_set_columns(table, columns);
}

void table_clear(Table *table)
{
    g_clear_pointer(&table->order, g_array_unref);
}

static void measure_row(Table *table, int row)
{
    for (int column = 0; column < table->column_count; column++) {
        TableCell cell = get_cell(table, row, column);
        if (cell.spans)
            break;
        table->widest[column] = MAX(table->widest[column], canvas_measure(cell.text));
    }
}

static void place_columns(Table *table, Area header)
{
    Span spans[TABLE_MAX_COLUMNS];
    for (int i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        int content = table->widest[i] + (column->bar ? column->bar + 1 : 0);
        int wanted = MAX(content, canvas_measure(column->title) + (i == table->sort_column));
        spans[i] = (Span){.wanted = wanted,
                          .least = column->least ? column->least : wanted,
                          .optional = column->optional,
                          .grows = column->grows};
    }
    area_share(spans, table->column_count, header.width, COLUMN_GAP);
    for (int i = 0; i < table->column_count; i++) {
        table->headings[i] = area_cut_left(&header, spans[i].width);
        area_cut_left(&header, spans[i].width ? COLUMN_GAP : 0);
    }
}

static void draw_headings(const Table *table)
{
    for (int i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        const char *arrow = i != table->sort_column ? "" : table->descending ? "▼" : "▲";
        Area heading = table->headings[i];
        (column->numeric && !column->bar ? draw_right : draw_text)(&heading, ROLE_HEADING, "%s%s",
                                                                   column->title, arrow);
    }
}

static void draw_row(const Table *table, Area line, int row)
{
    for (int i = 0; i < table->column_count; i++) {
        TableCell cell = get_cell(table, row, i);
        int x = table->headings[i].x - line.x;
        Area room = area_part(line, x, 0, cell.spans ? line.width : table->headings[i].width, 1);
        if (cell.spans) {
            draw_text(&room, cell.role, "%s", cell.text);
            return;
        }
        if (table->columns[i].bar) {
            Area bar = area_cut_right(&room, room.width - table->widest[i]);
            area_cut_left(&bar, 1);
            chart_bar(bar, cell.role == ROLE_TEXT ? ROLE_GRAPH_1 : cell.role, cell.bar);
        }
        (table->columns[i].numeric ? draw_right : draw_text)(&room, cell.role, "%s", cell.text);
    }
}

static void draw_cursor(const Table *table, Area line)
{
    line.x--;
    line.width += line.width ? 2 : 0;
    bool focused = pane_has_focus(&table->pane);
    draw_character(line, 0, 0, focused ? ROLE_FOCUS : ROLE_MUTED, U'▸');
    draw_highlight(line, focused ? ROLE_CURSOR : ROLE_MARKED);
}

void table_draw(Table *table, Area area, const char *title)
{
    Area inside = pane_draw(&table->pane, area, title);
    int count = table_shown_count(table);
    if (!count) {
        draw_centred(inside, ROLE_MUTED,
                     table->pane.filter[0] ? "Nothing matches. Try fewer letters, or press Esc."
                                           : table->empty);
        return;
    }
    Area header = area_cut_top(&inside, 1);
    table->page = inside.height;
    table->top = area_scroll(table->top, table->cursor, count, table->page);
    int end = MIN(count, table->top + table->page);
    for (int place = table->top; place < end; place++)
        measure_row(table, table_row_at(table, place));
    place_columns(table, header);
    draw_headings(table);
    for (int place = table->top; place < end; place++)
        draw_row(table, area_row(inside, place - table->top), table_row_at(table, place));
    draw_cursor(table, area_row(inside, table->cursor - table->top));
    pane_draw_scrollbar(&table->pane, table->top, table->page, count);
    if (count > table->page) {
        g_autofree char *position = g_strdup_printf("%d/%d", table->cursor + 1, count);
        box_footnote(area, ROLE_MUTED, position);
    }
}
