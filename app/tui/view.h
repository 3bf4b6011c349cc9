/* A view is one file that defines a View, plus one line in views.c if it has a tab. */
#pragma once

#include "app/tui/widgets/pane.h"

typedef struct Tui Tui;

/* One row says all about an action: keys, the key bar, the help and the palette are made from it.
 */
typedef struct {
    const char *name;  /* NULL ends the table */
    const char *keys;  /* as in Event, with spaces between; the key bar shows the first */
    const char *label; /* for the key bar; NULL leaves it out */
    const char *help;
    void (*run)(void *state);
    bool (*applies)(void *state); /* NULL if it always does */
    Motion motion;                /* without `run`: moves within the focused pane */
} Action;

typedef struct {
    const char *name;
    char key;         /* the digit of its tab; 0 for a view that is pushed over another */
    bool opens_paths; /* it is the first to show when files are named on the command line */
    const char *about;
    const Action *actions;      /* they go before the frame's actions on the same key */
    void *(*open)(Tui *tui);    /* makes the state of a tab, at the start */
    void (*close)(void *state); /* a tab is closed after every job has ended */
    void (*draw)(void *state, Area area);
    void (*shown)(void *state); /* optional: it came to the front */
    int (*badge)(void *state);  /* optional: a count beside the tab, unless 0 */
} View;

/* NULL-terminated, in the order of the tabs. */
extern const View *const views[];
