/* What the user did, free of curses. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { EVENT_KEY, EVENT_CLICK, EVENT_WHEEL_UP, EVENT_WHEEL_DOWN } EventKind;

typedef struct {
    EventKind kind;
    char key[16];       /* "q", "Enter", "Up", "S-Tab", "C-z" */
    gunichar character; /* 0 unless the key types one */
    int x, y;
} Event;

/* Whether the event is one of the keys named, with spaces between them. */
static inline bool event_is(const Event *event, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);
    return event->kind == EVENT_KEY && g_strv_contains((const char *const *)names, event->key);
}
