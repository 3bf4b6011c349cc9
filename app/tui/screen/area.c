#include "app/tui/screen/area.h"

#include <glib.h>

Area area_part(Area area, int x, int y, int width, int height)
{
    int left = CLAMP(x, 0, area.width);
    int top = CLAMP(y, 0, area.height);
    return (Area){.canvas = area.canvas,
                  .x = area.x + left,
                  .y = area.y + top,
                  .width = CLAMP(x + width, left, area.width) - left,
                  .height = CLAMP(y + height, top, area.height) - top};
}

Area area_cut_top(Area *area, int rows)
{
    Area piece = area_part(*area, 0, 0, area->width, rows);
    area->y += piece.height;
    area->height -= piece.height;
    return piece;
}

Area area_cut_bottom(Area *area, int rows)
{
    Area piece = area_part(*area, 0, area->height - rows, area->width, rows);
    area->height -= piece.height;
    return piece;
}

Area area_cut_left(Area *area, int columns)
{
    Area piece = area_part(*area, 0, 0, columns, area->height);
    area->x += piece.width;
    area->width -= piece.width;
    return piece;
}

Area area_cut_right(Area *area, int columns)
{
    Area piece = area_part(*area, area->width - columns, 0, columns, area->height);
    area->width -= piece.width;
    return piece;
}

Area area_row(Area area, int y)
{
    return area_part(area, 0, y, area.width, 1);
}

Area area_inset(Area area, int columns, int rows)
{
    return area_part(area, columns, rows, area.width - 2 * columns, area.height - 2 * rows);
}

Area area_centre(Area area, int width, int height)
{
    return area_part(area, (area.width - width) / 2, (area.height - height) / 2, width, height);
}

bool area_contains(Area area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

static int room_taken(const Span *spans, int count, int gap)
{
    int taken = -gap;
    for (int i = 0; i < count; i++)
        if (spans[i].width)
            taken += spans[i].width + gap;
    return taken;
}

static bool drop_most_optional(Span *spans, int count)
{
    Span *most = NULL;
    for (Span *span = spans; span < spans + count; span++)
        if (span->width && span->optional && (!most || span->optional >= most->optional))
            most = span;
    if (most)
        most->width = 0;
    return most != NULL;
}

static void narrow_widest(Span *spans, int count)
{
    Span *widest = spans;
    for (Span *span = spans; span < spans + count; span++)
        if (span->width > widest->width)
            widest = span;
    widest->width--;
}

/* One column at a time, in turn, so that the spans share evenly. Returns what is left. */
static int deal(Span *spans, int count, int spare, bool beyond_wanted)
{
    for (int before = -1; spare != before;) {
        before = spare;
        for (Span *span = spans; span < spans + count && spare > 0; span++)
            if (span->width && (beyond_wanted ? span->grows : span->width < span->wanted)) {
                span->width++;
                spare--;
            }
    }
    return spare;
}

void area_share(Span *spans, int count, int room, int gap)
{
    for (int i = 0; i < count; i++)
        spans[i].width = MIN(spans[i].least, spans[i].wanted);
    while (room_taken(spans, count, gap) > room && drop_most_optional(spans, count))
        ;
    while (room_taken(spans, count, gap) > room && room >= 0)
        narrow_widest(spans, count);
    deal(spans, count, deal(spans, count, room - room_taken(spans, count, gap), false), true);
}

int area_scroll(int top, int cursor, int count, int visible)
{
    top = MIN(MAX(top, cursor - visible + 1), cursor);
    return MAX(0, MIN(top, count - visible));
}
