#include "app/tui/widgets/pane.h"

#include <string.h>

Area box_draw(Area area, Style border, const char *title)
{
    int right = area.width - 1;
    int bottom = area.height - 1;
    draw_fill(area, border, U'│');
    draw_fill(area_row(area, 0), border, U'─');
    draw_fill(area_row(area, bottom), border, U'─');
    draw_character(area, 0, 0, border, U'╭');
    draw_character(area, right, 0, border, U'╮');
    draw_character(area, 0, bottom, border, U'╰');
    draw_character(area, right, bottom, border, U'╯');
    draw_fill(area_inset(area, 1, 1), STYLE_TEXT, ' ');
    Area heading = area_inset(area_row(area, 0), 1, 0);
    if (*title)
        draw_text(&heading, border == STYLE_BORDER ? STYLE_STRONG : border, " %s ", title);
    return area_inset(area, 2, 1);
}

/* A note takes only the stretch of border that is still bare. */
static void draw_note(Area edge, Style style, const char *text)
{
    edge = area_inset(edge, 1, 0);
    int bare = 0;
    while (edge.height && bare < edge.width &&
           canvas_cell(edge.canvas, edge.x + edge.width - 1 - bare, edge.y)->character == U'─')
        bare++;
    if (*text && canvas_measure(text) + 2 <= bare)
        draw_right(&edge, style, " %s ", text);
}

void box_note(Area box, Style style, const char *text)
{
    draw_note(area_row(box, 0), style, text);
}

void box_footnote(Area box, Style style, const char *text)
{
    draw_note(area_row(box, box.height - 1), style, text);
}

void box_caption(Area box, Style style, const char *text)
{
    draw_note(area_part(box, 0, box.height - 1, canvas_measure(text) + 4, 1), style, text);
}

bool pane_has_focus(const Pane *pane)
{
    return pane->area.canvas && pane->area.canvas->focus == pane;
}

Area pane_draw(Pane *pane, Area area, const char *title)
{
    pane->area = area;
    g_ptr_array_add(area.canvas->panes, pane);
    bool focused = pane_has_focus(pane);
    g_autofree char *marked = g_strdup_printf(focused ? "[%s]" : "%s", title);
    Area inside = box_draw(area, focused ? STYLE_FOCUS : STYLE_BORDER, marked);
    Area foot = area_inset(area_row(area, area.height - 1), 1, 0);
    if (pane->filter[0])
        draw_text(&foot, STYLE_WARNING, " /%s ", pane->filter);
    return inside;
}

void pane_draw_scrollbar(const Pane *pane, int top, int visible, int count)
{
    if (count <= visible)
        return;
    Area track = area_part(pane->area, pane->area.width - 1, 1, 1, pane->area.height - 2);
    int length = MAX(1, (int)((gint64)track.height * visible / count));
    int start = (int)((gint64)(track.height - length) * top / (count - visible));
    draw_fill(area_part(track, 0, start, 1, length),
              pane_has_focus(pane) ? STYLE_FOCUS : STYLE_MUTED, U'┃');
}

bool pane_matches(const Pane *pane, const char *text)
{
    g_auto(GStrv) words = g_strsplit(pane->filter, " ", -1);
    for (char **word = words; *word; word++)
        if (!strcasestr(text, *word))
            return false;
    return true;
}

void pane_set_filter(Pane *pane, const char *filter)
{
    if (g_str_equal(pane->filter, filter))
        return;
    g_strlcpy(pane->filter, filter, sizeof pane->filter);
    pane->refilter(pane->widget);
}

int pane_step(Motion motion, int place, int count, int page)
{
    const int steps[] = {
        [MOTION_UP] = -1,          [MOTION_DOWN] = 1,       [MOTION_PAGE_UP] = -page,
        [MOTION_PAGE_DOWN] = page, [MOTION_FIRST] = -place, [MOTION_LAST] = count - place};
    return MAX(0, MIN(place + steps[motion], count - 1));
}
