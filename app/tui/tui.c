/* The main loop, and the stack of views and dialogs. */
#include "app/tui/appearance.h"
#include "app/tui/frame.h"
#include "app/tui/screen/terminal.h"
#include "app/tui/workbench.h"

enum { FRAME_MS = 16, MESSAGE_MS = 5000 };

const TuiOptions *tui_options(const Tui *tui)
{
    return tui->options;
}

Workbench *tui_workbench(const Tui *tui)
{
    return tui->bench;
}

void tui_fail(Tui *tui, const GError *error)
{
    if (!tui->failure)
        tui->failure = g_error_copy(error);
    g_main_loop_quit(tui->loop);
}

Page *frame_page(const Tui *tui)
{
    return tui->tabs->pdata[tui->tab];
}

static void announce(Tui *tui)
{
    Page *page = frame_page(tui);
    if (page->view->shown)
        page->view->shown(page->state);
}

void frame_show_tab(Tui *tui, guint tab)
{
    tui->tab = tab;
    announce(tui);
}

static Page *new_page(const View *view, void *state, Page *under)
{
    Page page = {.view = view, .state = state, .under = under};
    return g_memdup2(&page, sizeof page);
}

/* Returns the page under it. */
static Page *close_page(Page *page)
{
    Page *under = page->under;
    page->view->close(page->state);
    g_free(page);
    return under;
}

void tui_push(Tui *tui, const View *view, void *state)
{
    tui->tabs->pdata[tui->tab] = new_page(view, state, frame_page(tui));
    announce(tui);
}

void tui_pop(Tui *tui)
{
    tui->tabs->pdata[tui->tab] = close_page(frame_page(tui));
    announce(tui);
}

static void close_pushed(Tui *tui, guint tab)
{
    for (Page *page; (page = tui->tabs->pdata[tab])->under;)
        tui->tabs->pdata[tab] = close_page(page);
}

void *tui_show(Tui *tui, const View *view)
{
    guint tab = 0;
    while (views[tab] != view)
        tab++;
    close_pushed(tui, tab);
    frame_show_tab(tui, tab);
    return frame_page(tui)->state;
}

void tui_focus(Tui *tui, Pane *pane)
{
    frame_page(tui)->focus = pane;
}

void frame_open_dialog(Tui *tui, Dialog dialog)
{
    g_array_append_val(tui->dialogs, dialog);
}

static void clear_dialog(void *element)
{
    Dialog *dialog = element;
    dialog->free(dialog->data);
}

void frame_close_dialog(Tui *tui, const void *data)
{
    for (guint i = 0; i < tui->dialogs->len; i++)
        if (g_array_index(tui->dialogs, Dialog, i).data == data)
            g_array_remove_index(tui->dialogs, i);
}

static gboolean show_screen(void *data)
{
    Tui *tui = data;
    chrome_draw(tui, terminal_begin(tui->canvas));
    terminal_show(tui->canvas, appearance_theme(tui->appearance));
    tui->shown_at_us = g_get_monotonic_time();
    tui->redraw_timer = 0;
    return G_SOURCE_REMOVE;
}

void tui_redraw(Tui *tui)
{
    gint64 since_ms = (g_get_monotonic_time() - tui->shown_at_us) / 1000;
    if (!tui->redraw_timer)
        tui->redraw_timer = g_timeout_add((guint)MAX(0, FRAME_MS - since_ms), show_screen, tui);
}

static void on_change(void *tui)
{
    tui_redraw(tui);
}

static void dismiss_message(void *data)
{
    Tui *tui = data;
    g_clear_handle_id(&tui->message_timer, g_source_remove);
    g_clear_pointer(&tui->message, g_free);
    tui_redraw(tui);
}

static gboolean fade_message(void *tui)
{
    dismiss_message(tui);
    return G_SOURCE_REMOVE;
}

void tui_say(Tui *tui, Style style, const char *format, ...)
{
    dismiss_message(tui);
    tui->message = FORMATTED(format);
    tui->message_style = style;
    if (style != STYLE_BAD && style != STYLE_WARNING)
        tui->message_timer = g_timeout_add(MESSAGE_MS, fade_message, tui);
}

bool tui_check(Tui *tui, const GError *error)
{
    if (error && !g_error_matches(error, KDECK_ERROR, KDECK_ERROR_CANCELLED))
        tui_say(tui, STYLE_BAD, "%s", error->message);
    return !error;
}

Lane *tui_disk_lane(Tui *tui)
{
    return tui->lanes->pdata[0];
}

Lane *tui_add_lane(Tui *tui)
{
    Lane *lane = lane_new(on_change, tui);
    g_ptr_array_add(tui->lanes, lane);
    return lane;
}

static void on_event(void *data, const Event *event)
{
    Tui *tui = data;
    if (!g_main_loop_is_running(tui->loop))
        return;
    dismiss_message(tui);
    /* Input goes to what is drawn, and keys can come faster than screens. */
    chrome_draw(tui, terminal_begin(tui->canvas));
    actions_handle(tui, event);
}

static void on_end(void *data, int signal)
{
    Tui *tui = data;
    tui->ending_signal = signal;
    g_main_loop_quit(tui->loop);
}

static void open_views(Tui *tui)
{
    for (const View *const *view = views; *view; view++) {
        Page *page = new_page(*view, NULL, NULL);
        g_ptr_array_add(tui->tabs, page);
        page->state = (*view)->open(tui);
        if ((*view)->opens_paths && tui->options->paths[0])
            tui->tab = tui->tabs->len - 1;
    }
    announce(tui);
    tui_redraw(tui);
}

static void close_all(Tui *tui)
{
    for (guint i = 0; i < tui->lanes->len; i++)
        lane_cancel(tui->lanes->pdata[i]);
    if (tui->bench)
        workbench_stop(tui->bench);
    g_array_unref(tui->dialogs);
    /* A pushed view cancels its jobs as it closes, so they must still be there. */
    for (guint i = 0; i < tui->tabs->len; i++)
        close_pushed(tui, i);
    for (guint i = 0; i < tui->lanes->len; i++)
        lane_free(tui->lanes->pdata[i]);
    for (guint i = 0; i < tui->tabs->len; i++)
        close_page(tui->tabs->pdata[i]);
    dismiss_message(tui);
    g_clear_handle_id(&tui->redraw_timer, g_source_remove);
    g_clear_pointer(&tui->bench, workbench_free);
    g_clear_pointer(&tui->appearance, appearance_free);
    g_ptr_array_unref(tui->tabs);
    g_ptr_array_unref(tui->lanes);
    canvas_free(tui->canvas);
    g_main_loop_unref(tui->loop);
}

static bool run_in_terminal(Tui *tui, GError **error)
{
    tui_add_lane(tui);
    tui->appearance = appearance_new(tui, terminal_colours(), error);
    tui->bench = tui->appearance ? workbench_new(tui, error) : NULL;
    if (!tui->bench)
        return false;
    open_views(tui);
    g_main_loop_run(tui->loop);
    if (tui->failure)
        g_propagate_error(error, tui->failure);
    return !tui->failure;
}

bool tui_run(const TuiOptions *options, int *signal, GError **error)
{
    Tui tui = {.options = options,
               .loop = g_main_loop_new(NULL, FALSE),
               .canvas = canvas_new(),
               .lanes = g_ptr_array_new(),
               .tabs = g_ptr_array_new(),
               .dialogs = g_array_new(FALSE, FALSE, sizeof(Dialog))};
    g_array_set_clear_func(tui.dialogs, clear_dialog);
    TerminalListener listener = {
        .event = on_event, .redraw = on_change, .end = on_end, .data = &tui};
    bool ok = terminal_open(listener, error);
    if (ok) {
        ok = run_in_terminal(&tui, error);
        terminal_close();
    }
    close_all(&tui);
    *signal = tui.ending_signal;
    return ok;
}
