/* The next screen, as a grid of cells. All text passes through here, and is made printable. */
#pragma once

#include "app/tui/screen/area.h"
#include "app/tui/screen/theme.h"

typedef struct Pane Pane;

typedef struct {
    gunichar character; /* 0 in the second half of a wide one */
    Style style;
    Style highlight;
} CanvasCell;

typedef struct {
    Area area;
    char key[16]; /* that a click stands for */
} Button;

struct Canvas {
    int width, height;
    CanvasCell *cells;
    /* Drawing also records what takes input, so the frame routes keys and clicks for any view. */
    GPtrArray *panes;
    GArray *buttons;
    Pane *focus;
};

Canvas *canvas_new(void);
void canvas_free(Canvas *canvas);

/* Blanks the canvas at this size, and returns all of it. */
Area canvas_begin(Canvas *canvas, int width, int height);
CanvasCell *canvas_cell(const Canvas *canvas, int x, int y);
void canvas_add_button(Area area, const char *key);

/* What a terminal without UTF-8 shows for a character. */
char canvas_ascii(gunichar character);

void draw_character(Area area, int x, int y, Style style, gunichar character);
void draw_fill(Area area, Style style, gunichar character);
void draw_highlight(Area area, Style highlight);

/* These write on the first row and cut off the columns used. What does not fit ends in "…". */
void draw_text(Area *line, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void draw_right(Area *line, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Writes the text only if all of it fits. */
bool draw_whole(Area *line, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Wraps the text, and cuts off the rows used. */
void draw_paragraph(Area *area, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void draw_centred(Area area, Style style, const char *text);

/* The cells that any bytes take once they are made printable. */
int canvas_measure(const char *text);

/* Printable lines of at most `width` cells, broken at spaces where there are any. */
GStrv canvas_wrap(const char *text, int width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Canvas, canvas_free)

/* In a variadic function: the arguments after `format`, formatted into a new string. */
#define FORMATTED(format)                                                                          \
    ({                                                                                             \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *formatted = g_strdup_vprintf(format, arguments);                                     \
        va_end(arguments);                                                                         \
        formatted;                                                                                 \
    })
