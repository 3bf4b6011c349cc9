/* The frame's own state, for the files of this folder. Views use tui.h. */
#pragma once

#include "app/tui/screen/event.h"
#include "app/tui/tui.h"

typedef struct Appearance Appearance;

/* An open view. */
typedef struct Page {
    const View *view;
    void *state;
    Pane *focus;
    struct Page *under; /* the view that this one was pushed over */
} Page;

/* Takes all input while it is on top. */
typedef struct {
    void *data;
    void (*draw)(void *data, Area body, Area key_bar);
    void (*handle)(void *data, const Event *event);
    void (*free)(void *data);
} Dialog;

struct Tui {
    const TuiOptions *options;
    GMainLoop *loop;
    int ending_signal;
    GError *failure;
    Workbench *bench;
    Canvas *canvas;
    Appearance *appearance;
    GPtrArray *lanes;
    GPtrArray *tabs; /* the top Page of each */
    guint tab;
    GArray *dialogs;
    char *message;
    Style message_style;
    guint message_timer, redraw_timer;
    gint64 shown_at_us;
    Event last_click;
    gint64 last_click_at_us;
};

Page *frame_page(const Tui *tui);
void frame_show_tab(Tui *tui, guint tab);
void frame_open_dialog(Tui *tui, Dialog dialog);
void frame_close_dialog(Tui *tui, const void *data);

/* chrome.c: the tabs, the current view, the key bar, dialogs and the message. */
void chrome_draw(Tui *tui, Area screen);

/* Pairs of a key and its label, ended by NULL. */
void chrome_draw_keys(Area *line, const char *const *pairs);

/* actions.c */
typedef struct {
    const char *title;
    const Action *actions;
    void *state;
} ActionGroup;

enum { ACTION_GROUPS = 3 };

/* The current view's actions and the frame's, in the order in which a key finds them. */
void actions_list(Tui *tui, ActionGroup groups[ACTION_GROUPS]);

/* The action that a key would run now, or NULL. */
const Action *actions_find(Tui *tui, const char *key, void **state);
void actions_run(Tui *tui, const Action *action, void *state);
void actions_handle(Tui *tui, const Event *given);

/* Applies a motion key or the wheel to a pane. False for any other event. */
bool actions_move(Pane *pane, const Event *event);

/* help.c */
void help_open(void *tui);
void help_open_palette(void *tui);
