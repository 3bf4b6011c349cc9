/* Boxes, and the panes that can hold the focus. A pane gets input by being drawn. */
#pragma once

#include "app/tui/screen/canvas.h"

typedef enum {
    MOTION_NONE,
    MOTION_UP,
    MOTION_DOWN,
    MOTION_LEFT,
    MOTION_RIGHT,
    MOTION_PAGE_UP,
    MOTION_PAGE_DOWN,
    MOTION_FIRST,
    MOTION_LAST,
} Motion;

/* Each function gets `widget`. All but `move` may be NULL. */
struct Pane {
    void *widget;
    bool (*move)(void *widget, Motion motion); /* false if it has no use for that direction */
    bool (*click)(void *widget, int x, int y); /* true if it hit what Enter acts on */
    void (*refilter)(void *widget);
    void (*sort)(void *widget, int columns_on); /* 0 reverses the order */
    char filter[128];
    Area area;
};

/* Draws a border with a title, and returns the blank inside. */
Area box_draw(Area area, Style border, const char *title);

/* Sets a note into the right end of a box's top or bottom border. */
void box_note(Area box, Style style, const char *text);
void box_footnote(Area box, Style style, const char *text);

/* The same, into the left end of the bottom border. */
void box_caption(Area box, Style style, const char *text);

/* A box that shows the focus and the filter. */
Area pane_draw(Pane *pane, Area area, const char *title);
bool pane_has_focus(const Pane *pane);
void pane_draw_scrollbar(const Pane *pane, int top, int visible, int count);

/* Whether the text holds every word of the filter, in any letter case. */
bool pane_matches(const Pane *pane, const char *text);
void pane_set_filter(Pane *pane, const char *filter);

/* Where a vertical motion leads among `count` places. */
int pane_step(Motion motion, int place, int count, int page);
