/* The terminal: the only code that calls curses. It is restored however the program ends. */
#pragma once

#include "app/tui/screen/canvas.h"
#include "app/tui/screen/event.h"

/* Called from the default main context. */
typedef struct {
    void (*event)(void *data, const Event *event);
    void (*redraw)(void *data);          /* resized, or back from a suspension */
    void (*end)(void *data, int signal); /* told to stop, or the terminal is gone */
    void *data;
} TerminalListener;

bool terminal_check(GError **error);
bool terminal_open(TerminalListener listener, GError **error);
void terminal_close(void);

/* 0 under NO_COLOR. */
int terminal_colours(void);
Area terminal_begin(Canvas *canvas);

/* Sends what differs from the last screen. */
void terminal_show(const Canvas *canvas, const Theme *theme);
void terminal_repaint(void);

/* Gives the terminal back for as long as `use` runs, as an editor needs. */
void terminal_lend(void (*use)(void *data), void *data);
void terminal_suspend(void);
