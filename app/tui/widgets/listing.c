#include "app/tui/widgets/listing.h"

#include "app/tui/widgets/abridge.h"
#include "app/tui/widgets/chart.h"

#include <math.h>
#include <string.h>

enum { COLUMN_GAP = 2 };

void listing_put(ListingCell *cell, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_strlcpy(cell->text, text, sizeof cell->text);
    cell->style = style;
}

void listing_put_number(ListingCell *cell, double value, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    cell->value = value;
    listing_put(cell, isnan(value) ? STYLE_MUTED : STYLE_TEXT, "%s", isnan(value) ? "–" : text);
}

static ListingCell get_cell(const Listing *listing, int row, int column)
{
    ListingCell cell = {.value = NAN, .bar = NAN};
    listing->fill(listing->owner, row, column, &cell);
    return cell;
}

int listing_shown_count(const Listing *listing)
{
    return listing->order ? (int)listing->order->len : listing->row_count;
}

int listing_row_at(const Listing *listing, int place)
{
    if (place >= listing_shown_count(listing))
        return -1;
    return listing->order ? g_array_index(listing->order, int, place) : place;
}

int listing_row(const Listing *listing)
{
    return listing_row_at(listing, listing->cursor);
}

static bool row_matches(const Listing *listing, int row)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int column = 0; column < listing->column_count; column++) {
        ListingCell cell = get_cell(listing, row, column);
        g_string_append_printf(text, "%s ", cell.text);
    }
    return pane_matches(&listing->pane, text->str);
}

static int compare_rows(gconstpointer left, gconstpointer right, gpointer data)
{
    const Listing *listing = data;
    ListingCell a = get_cell(listing, *(const int *)left, listing->sort_column);
    ListingCell b = get_cell(listing, *(const int *)right, listing->sort_column);
    if (!isnan(a.value) != !isnan(b.value))
        return isnan(a.value) ? 1 : -1;
    int order =
        isnan(a.value) ? strverscmp(a.text, b.text) : (a.value > b.value) - (a.value < b.value);
    return listing->descending ? -order : order;
}

static void arrange(Listing *listing)
{
    g_clear_pointer(&listing->order, g_array_unref);
    if (listing->requery || (listing->sort_column < 0 && !listing->pane.filter[0]))
        return;
    listing->order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int row = 0; row < listing->row_count; row++)
        if (!listing->pane.filter[0] || row_matches(listing, row))
            g_array_append_val(listing->order, row);
    if (listing->sort_column >= 0)
        g_array_sort_with_data(listing->order, compare_rows, listing);
}

static bool find_row(Listing *listing, int row)
{
    int place = listing->order ? 0 : MAX(row, 0);
    while (place < listing_shown_count(listing) && listing_row_at(listing, place) != row)
        place++;
    bool found = place < listing_shown_count(listing);
    listing->cursor = found ? place : 0;
    return found;
}

void listing_set_rows(Listing *listing, int count)
{
    int row = MIN(listing_row(listing), count - 1);
    listing->row_count = count;
    arrange(listing);
    find_row(listing, row);
}

void listing_follow(Listing *listing, int row)
{
    find_row(listing, row);
}

void listing_select(Listing *listing, int row)
{
    if (!find_row(listing, row) && listing->order && row >= 0 && row < listing->row_count) {
        listing->pane.filter[0] = '\0';
        arrange(listing);
        find_row(listing, row);
    }
}

void listing_rewind(Listing *listing)
{
    listing->cursor = 0;
}

static void report_move(Listing *listing, int row_before)
{
    if (listing->moved && listing_row(listing) != row_before)
        listing->moved(listing->owner);
}

static void rearrange(void *widget)
{
    Listing *listing = widget;
    int row = listing_row(listing);
    if (listing->requery)
        listing->requery(listing->owner);
    else
        listing_set_rows(listing, listing->row_count);
    report_move(listing, row);
}

static bool move_cursor(void *widget, Motion motion)
{
    Listing *listing = widget;
    int row = listing_row(listing);
    listing->cursor =
        pane_step(motion, listing->cursor, listing_shown_count(listing), listing->page);
    report_move(listing, row);
    return motion != MOTION_LEFT && motion != MOTION_RIGHT;
}

static void sort_by(Listing *listing, int column)
{
    listing->descending = column == listing->sort_column && !listing->descending;
    listing->sort_column = column;
    rearrange(listing);
}

/* The owner's order has its turn between the last column and the first. */
static void step_sort(void *widget, int step)
{
    Listing *listing = widget;
    int column = step ? listing->sort_column : MAX(listing->sort_column, 0);
    do
        column = (column + step + listing->column_count + 2) % (listing->column_count + 1) - 1;
    while (step && column >= 0 &&
           (!listing->headings[column].width || listing->columns[column].unsorted));
    sort_by(listing, column);
}

static bool click(void *widget, int x, int y)
{
    Listing *listing = widget;
    for (int column = 0; column < listing->column_count; column++)
        if (area_contains(listing->headings[column], x, y) && !listing->columns[column].unsorted)
            sort_by(listing, column);
    int line = y - (listing->pane.area.y + 2);
    if (line < 0 || line >= listing->page || listing->top + line >= listing_shown_count(listing))
        return false;
    int row = listing_row(listing);
    listing->cursor = listing->top + line;
    report_move(listing, row);
    return true;
}

void listing_set_columns(Listing *listing, const ListingColumn *columns)
{
    listing->columns = columns;
    listing->column_count = 0;
    while (listing->column_count < LISTING_MAX_COLUMNS && columns[listing->column_count].title)
        listing->column_count++;
    if (listing->sort_column >= listing->column_count)
        listing->sort_column = -1;
    memset(listing->widest, 0, sizeof listing->widest);
    memset(listing->widest_abridged, 0, sizeof listing->widest_abridged);
}

void listing_init(Listing *listing, const ListingColumn *columns,
                  void (*fill)(void *owner, int row, int column, ListingCell *cell), void *owner)
{
    *listing = (Listing){.pane = {.widget = listing,
                                  .move = move_cursor,
                                  .click = click,
                                  .refilter = rearrange,
                                  .sort = step_sort},
                         .empty = "",
                         .sort_column = -1,
                         .fill = fill,
                         .owner = owner};
    listing_set_columns(listing, columns);
}

void listing_clear(Listing *listing)
{
    g_clear_pointer(&listing->order, g_array_unref);
}

static bool has_span(const Listing *listing, int row)
{
    for (int column = 0; column < listing->column_count; column++)
        if (get_cell(listing, row, column).spans)
            return true;
    return false;
}

static void measure_row(Listing *listing, int row)
{
    for (int column = 0; column < listing->column_count; column++) {
        ListingCell cell = get_cell(listing, row, column);
        if (cell.spans)
            break;
        int width = canvas_measure(cell.text);
        if (listing->columns[column].abridges) {
            g_autofree char *brief = abridge(cell.text);
            int least = canvas_measure(brief);
            listing->widest_abridged[column] = MAX(listing->widest_abridged[column], least);
            /* A config that was refused does not make the others give way. */
            width = has_span(listing, row) ? least : width;
        }
        listing->widest[column] = MAX(listing->widest[column], width);
    }
}

static Span span_of(const Listing *listing, int index, bool abridged)
{
    const ListingColumn *column = &listing->columns[index];
    int content = abridged ? listing->widest_abridged[index]
                           : listing->widest[index] + (column->bar ? column->bar + 1 : 0);
    int wanted = MAX(content, canvas_measure(column->title) + (index == listing->sort_column));
    return (Span){.wanted = wanted,
                  .least = column->least ? MAX(column->least, canvas_measure(column->title) + 1)
                                         : wanted,
                  .optional = column->optional,
                  .grows = column->grows};
}

/* Of the columns that abridge, the widest that would be cut; or -1. */
static int find_cut_column(const Listing *listing, const Span *spans, const bool *abridged)
{
    int found = -1;
    for (int i = 0; i < listing->column_count; i++)
        if (listing->columns[i].abridges && !abridged[i] && spans[i].width < listing->widest[i] &&
            (found < 0 || listing->widest[i] > listing->widest[found]))
            found = i;
    return found;
}

static void place_columns(Listing *listing, Area header)
{
    Span spans[LISTING_MAX_COLUMNS] = {0};
    bool abridged[LISTING_MAX_COLUMNS] = {0};
    for (int cut = 0; cut >= 0;) {
        for (int i = 0; i < listing->column_count; i++)
            spans[i] = span_of(listing, i, abridged[i]);
        area_share(spans, listing->column_count, header.width, COLUMN_GAP);
        cut = find_cut_column(listing, spans, abridged);
        if (cut >= 0)
            abridged[cut] = true;
    }
    for (int i = 0; i < listing->column_count; i++) {
        listing->headings[i] = area_cut_left(&header, spans[i].width);
        area_cut_left(&header, spans[i].width ? COLUMN_GAP : 0);
    }
}

static void draw_headings(const Listing *listing)
{
    for (int i = 0; i < listing->column_count; i++) {
        const ListingColumn *column = &listing->columns[i];
        const char *arrow = i != listing->sort_column ? "" : listing->descending ? "▼" : "▲";
        Area heading = listing->headings[i];
        (column->numeric && !column->bar ? draw_right : draw_text)(&heading, STYLE_HEADING, "%s%s",
                                                                   column->title, arrow);
    }
}

static void draw_row(const Listing *listing, Area line, int row)
{
    for (int i = 0; i < listing->column_count; i++) {
        ListingCell cell = get_cell(listing, row, i);
        int x = listing->headings[i].x - line.x;
        Area room = area_part(line, x, 0, cell.spans ? line.width : listing->headings[i].width, 1);
        if (cell.spans) {
            draw_text(&room, cell.style, "%s", cell.text);
            return;
        }
        if (listing->columns[i].bar) {
            Area bar = area_cut_right(&room, room.width - listing->widest[i]);
            area_cut_left(&bar, 1);
            if (!isnan(cell.bar))
                chart_progress(bar, cell.style == STYLE_TEXT ? STYLE_GRAPH_1 : cell.style,
                               cell.bar);
        }
        g_autofree char *text =
            abridge_to_fit(cell.text, listing->columns[i].abridges ? room.width : G_MAXINT);
        (listing->columns[i].numeric ? draw_right : draw_text)(&room, cell.style, "%s", text);
    }
}

static void draw_cursor(const Listing *listing, Area line)
{
    line.x--;
    line.width += line.width ? 2 : 0;
    bool focused = pane_has_focus(&listing->pane);
    draw_character(line, 0, 0, focused ? STYLE_FOCUS : STYLE_MUTED, U'▸');
    draw_highlight(line, focused ? STYLE_CURSOR : STYLE_MARKED);
}

/* What the selected row had to abridge goes whole into the border, where that has the room. */
static void spell_out(const Listing *listing, Area box)
{
    for (int i = listing->column_count - 1; i >= 0; i--) {
        if (!listing->columns[i].abridges)
            continue;
        ListingCell cell = get_cell(listing, listing_row(listing), i);
        if (canvas_measure(cell.text) > listing->headings[i].width)
            box_caption(box, STYLE_MUTED, cell.text);
    }
}

void listing_draw(Listing *listing, Area area, const char *title)
{
    Area inside = pane_draw(&listing->pane, area, title);
    int count = listing_shown_count(listing);
    if (!count) {
        draw_centred(inside, STYLE_MUTED,
                     listing->pane.filter[0] ? "Nothing matches. Try fewer letters, or press Esc."
                                             : listing->empty);
        return;
    }
    Area header = area_cut_top(&inside, 1);
    listing->page = inside.height;
    listing->top = area_scroll(listing->top, listing->cursor, count, listing->page);
    int end = MIN(count, listing->top + listing->page);
    for (int place = listing->top; place < end; place++)
        measure_row(listing, listing_row_at(listing, place));
    place_columns(listing, header);
    draw_headings(listing);
    for (int place = listing->top; place < end; place++)
        draw_row(listing, area_row(inside, place - listing->top), listing_row_at(listing, place));
    draw_cursor(listing, area_row(inside, listing->cursor - listing->top));
    pane_draw_scrollbar(&listing->pane, listing->top, listing->page, count);
    if (count > listing->page) {
        g_autofree char *position = g_strdup_printf("%d/%d", listing->cursor + 1, count);
        box_footnote(area, STYLE_MUTED, position);
    }
    spell_out(listing, area);
}
