/* The frame, as views see it. Everything here is for the main thread. */
#pragma once

#include "app/tui/job.h"
#include "app/tui/view.h"

typedef struct Workbench Workbench;

typedef struct {
    char **paths; /* named on the command line, NULL-terminated */
    char **family_files, **kernel_files, **python_files; /* in the catalog already; or NULL */
    const char *device;
    const char *db_path;
    const char *theme;
} TuiOptions;

/* Runs until the user quits. `*signal` is the signal that ended it, or 0. */
bool tui_run(const TuiOptions *options, int *signal, GError **error);
const TuiOptions *tui_options(const Tui *tui);
Workbench *tui_workbench(const Tui *tui);

/* Ends the program with this error. */
void tui_fail(Tui *tui, const GError *error);

/* Brings a tab to the front, and returns its state. */
void *tui_show(Tui *tui, const View *view);

/* Lays a view over the current one, until Esc closes it. */
void tui_push(Tui *tui, const View *view, void *state);
void tui_pop(Tui *tui);
void tui_focus(Tui *tui, Pane *pane);

/* Keys and jobs redraw the screen by themselves; this is for timers. */
void tui_redraw(Tui *tui);

/* A message that the next key dismisses. STYLE_BAD and STYLE_WARNING wait for it; others fade. */
void tui_say(Tui *tui, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Says the error, unless it is a cancellation. True if there was none. */
bool tui_check(Tui *tui, const GError *error);

/* For jobs that read or write files. */
Lane *tui_disk_lane(Tui *tui);

/* One more thread, which the frame stops and frees at the end. */
Lane *tui_add_lane(Tui *tui);
