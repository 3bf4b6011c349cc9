/* Layout: a rectangle of a canvas, divided by cutting pieces off its sides. */
#pragma once

#include <stdbool.h>

typedef struct Canvas Canvas;

typedef struct {
    Canvas *canvas;
    int x, y, width, height;
} Area;

/* Each returns the piece and leaves the rest in `area`. A piece is never larger than the area. */
Area area_cut_top(Area *area, int rows);
Area area_cut_bottom(Area *area, int rows);
Area area_cut_left(Area *area, int columns);
Area area_cut_right(Area *area, int columns);

/* The part at an offset from the corner, clipped to the area. */
Area area_part(Area area, int x, int y, int width, int height);
Area area_row(Area area, int y);
Area area_inset(Area area, int columns, int rows);
Area area_centre(Area area, int width, int height);
bool area_contains(Area area, int x, int y);

typedef struct {
    int wanted;   /* the width that shows everything */
    int least;    /* the width that it keeps until no optional span is left */
    int optional; /* when room is short, the highest goes first; 0 always stays */
    bool grows;   /* takes a share of what is left over */
    int width;    /* the result: 0 if it was left out */
} Span;

/* Shares `room` among spans that are set `gap` apart. */
void area_share(Span *spans, int count, int room, int gap);

/* The first visible row, moved as little as possible from `top` so that `cursor` shows. */
int area_scroll(int top, int cursor, int count, int visible);
