#include "app/tui/widgets/pager.h"

#include <string.h>

enum { MARGIN = 14, BOX_COLUMNS = 4, BOX_ROWS = 2, SIDEWAYS_STEP = 16 };

typedef struct {
    char *label; /* NULL for a line that starts at the edge */
    char *text;
    Style style;
} Line;

static void clear_line(void *data)
{
    Line *line = data;
    g_free(line->label);
    g_free(line->text);
}

static GArray *new_lines(void)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    g_array_set_clear_func(lines, clear_line);
    return lines;
}

static void append(GArray *lines, const char *label, Style style, const char *text)
{
    Line line = {g_strdup(label), g_strdup(text), style};
    g_array_append_val(lines, line);
}

static bool scroll(void *widget, Motion motion)
{
    Pager *pager = widget;
    int left = pager->left;
    if (motion == MOTION_LEFT)
        pager->left = MAX(left - SIDEWAYS_STEP, 0);
    else if (motion == MOTION_RIGHT && left + pager->width < pager->longest)
        pager->left += SIDEWAYS_STEP;
    pager->top =
        pane_step(motion, pager->top, (int)pager->rows->len - pager->page + 1, pager->page);
    return pager->left != left || (motion != MOTION_LEFT && motion != MOTION_RIGHT);
}

static void forget_wrapping(void *widget)
{
    Pager *pager = widget;
    pager->width = -1;
}

Pager *pager_new(void)
{
    Pager *pager = g_new(Pager, 1);
    *pager = (Pager){.pane = {.widget = pager, .move = scroll, .refilter = forget_wrapping},
                     .margin = MARGIN,
                     .label_style = STYLE_KEY,
                     .lines = new_lines(),
                     .rows = new_lines()};
    return pager;
}

void pager_free(Pager *pager)
{
    g_array_unref(pager->lines);
    g_array_unref(pager->rows);
    g_free(pager);
}

void pager_empty(Pager *pager)
{
    g_array_set_size(pager->lines, 0);
    forget_wrapping(pager);
}

void pager_add(Pager *pager, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_auto(GStrv) lines = g_strsplit(*text ? text : " ", "\n", -1);
    for (char **line = lines; *line; line++)
        append(pager->lines, NULL, style, *line);
    forget_wrapping(pager);
}

void pager_add_entry(Pager *pager, const char *label, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    append(pager->lines, label, style, text);
    forget_wrapping(pager);
}

static void wrap(Pager *pager, int width)
{
    if (width == pager->width)
        return;
    pager->width = width;
    pager->matching = pager->longest = 0;
    g_array_set_size(pager->rows, 0);
    for (guint i = 0; i < pager->lines->len; i++) {
        const Line *line = &g_array_index(pager->lines, Line, i);
        g_autofree char *whole = g_strjoin(" ", line->text, line->label, NULL);
        if (!pane_matches(&pager->pane, whole))
            continue;
        pager->matching++;
        int margin = line->label ? pager->margin : 0;
        if (pager->clips)
            pager->longest = MAX(pager->longest, margin + canvas_measure(line->text));
        g_auto(GStrv) pieces = canvas_wrap(line->text, pager->clips ? G_MAXINT : width - margin);
        for (char **piece = pieces; *piece; piece++)
            append(pager->rows, line->label && piece > pieces ? "" : line->label, line->style,
                   *piece);
    }
}

int pager_height(Pager *pager, int box_width)
{
    wrap(pager, MAX(box_width - BOX_COLUMNS, 0));
    return (int)pager->rows->len + BOX_ROWS;
}

void pager_draw(Pager *pager, Area area, const char *title)
{
    Area inside = pane_draw(&pager->pane, area, title);
    int count = pager_height(pager, area.width) - BOX_ROWS;
    pager->page = inside.height;
    pager->top = MAX(0, MIN(pager->top, count - pager->page));
    for (int i = pager->top; i < count && inside.height; i++) {
        const Line *row = &g_array_index(pager->rows, Line, i);
        Area line = area_cut_top(&inside, 1);
        Area margin = area_cut_left(&line, row->label ? pager->margin : 0);
        if (row->label)
            draw_text(&margin, pager->label_style, "%s", row->label);
        draw_text(
            &line, row->style, "%s",
            g_utf8_offset_to_pointer(row->text, MIN(pager->left, g_utf8_strlen(row->text, -1))));
    }
    pane_draw_scrollbar(&pager->pane, pager->top, pager->page, count);
}
