/* One line of text being typed, with the keys of a shell. */
#pragma once

#include "app/tui/screen/canvas.h"
#include "app/tui/screen/event.h"

typedef struct {
    GString *text;
    int cursor; /* in bytes */
} Editor;

void editor_set(Editor *editor, const char *text);
void editor_clear(Editor *editor);

/* False if the key does not edit. */
bool editor_handle(Editor *editor, const Event *event);
void editor_draw(const Editor *editor, Area line);
