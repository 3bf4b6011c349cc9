/* Text that wraps, scrolls and filters: help, compiler output, a diff, a source file. */
#pragma once

#include "app/tui/widgets/pane.h"

typedef struct {
    Pane pane;
    GArray *lines;
    GArray *rows; /* the lines that pass the filter, wrapped to `width` */
    int width, top, page;
    int matching; /* how many of the lines those are */
    int margin;   /* the width that labels get */
    Style label_style;
    bool clips; /* long lines do not wrap, and the text scrolls sideways */
    int left, longest;
} Pager;

Pager *pager_new(void);
void pager_free(Pager *pager);
void pager_empty(Pager *pager);

/* The text may hold several lines. */
void pager_add(Pager *pager, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A label in the margin, with its text beside it. */
void pager_add_entry(Pager *pager, const char *label, Style style, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The rows that it takes in a box of this width, borders included. */
int pager_height(Pager *pager, int box_width);
void pager_draw(Pager *pager, Area area, const char *title);
