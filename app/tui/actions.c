/* The frame's actions, and the way from a key or a click to an action. */
#include "app/tui/appearance.h"
#include "app/tui/dialog.h"
#include "app/tui/frame.h"
#include "app/tui/screen/terminal.h"
#include "app/tui/views/devices.h"
#include "app/tui/workbench.h"

enum { WHEEL_ROWS = 3, DOUBLE_CLICK_US = 400000 };

static Pane *focused(void *tui)
{
    return frame_page(tui)->focus;
}

static void step_focus(Tui *tui, int step, bool wraps)
{
    GPtrArray *panes = tui->canvas->panes;
    int count = (int)panes->len;
    guint place;
    if (!g_ptr_array_find(panes, focused(tui), &place))
        return;
    int next = (int)place + step;
    if (wraps || (next >= 0 && next < count))
        tui_focus(tui, panes->pdata[(next + count) % count]);
}

static void next_pane(void *tui)
{
    step_focus(tui, 1, true);
}
static void previous_pane(void *tui)
{
    step_focus(tui, -1, true);
}
static bool can_filter(void *tui)
{
    return focused(tui) && focused(tui)->refilter;
}
static bool is_filtered(void *tui)
{
    return can_filter(tui) && focused(tui)->filter[0];
}
static void edit_filter(void *tui)
{
    dialog_filter(tui, focused(tui));
}
static void clear_filter(void *tui)
{
    pane_set_filter(focused(tui), "");
}
static bool can_sort(void *tui)
{
    return focused(tui) && focused(tui)->sort;
}
static void sort_next(void *tui)
{
    focused(tui)->sort(focused(tui)->widget, 1);
}
static void sort_previous(void *tui)
{
    focused(tui)->sort(focused(tui)->widget, -1);
}
static void sort_reverse(void *tui)
{
    focused(tui)->sort(focused(tui)->widget, 0);
}
static bool is_pushed(void *tui)
{
    return frame_page(tui)->under != NULL;
}
static bool is_tab(void *tui)
{
    return !is_pushed(tui);
}

static void go_back(void *tui)
{
    tui_pop(tui);
}

static void pick_theme(void *data)
{
    Tui *tui = data;
    appearance_pick(tui->appearance);
}

static void repaint(G_GNUC_UNUSED void *tui)
{
    terminal_repaint();
}
static void suspend(G_GNUC_UNUSED void *tui)
{
    terminal_suspend();
}

static void quit(void *data)
{
    Tui *tui = data;
    g_main_loop_quit(tui->loop);
}

static void quit_politely(void *tui)
{
    workbench_interrupt(tui_workbench(tui), "Quit", quit, tui);
}

/* These go before a view's own keys. */
static const Action first_actions[] = {
    {"clear-filter", "Esc", "clear", "Clear the filter", .run = clear_filter,
     .applies = is_filtered},
    {0},
};

static const Action frame_actions[] = {
    {"up", "Up k", NULL, "Move up", .motion = MOTION_UP},
    {"down", "Down j", NULL, "Move down", .motion = MOTION_DOWN},
    {"left", "Left h", NULL, "Move left, or to the pane before", .motion = MOTION_LEFT},
    {"right", "Right l", NULL, "Move right, or to the next pane", .motion = MOTION_RIGHT},
    {"page-up", "PgUp C-b", NULL, "Move up a page", .motion = MOTION_PAGE_UP},
    {"page-down", "PgDn C-f", NULL, "Move down a page", .motion = MOTION_PAGE_DOWN},
    {"first", "Home g", NULL, "Move to the start", .motion = MOTION_FIRST},
    {"last", "End G", NULL, "Move to the end", .motion = MOTION_LAST},
    {"next-pane", "Tab", NULL, "Focus the next pane", .run = next_pane},
    {"previous-pane", "S-Tab", NULL, "Focus the pane before", .run = previous_pane},
    {"back", "Esc q", NULL, "Go back from this view", .run = go_back, .applies = is_pushed},
    {"filter", "/", "filter", "Show only the rows that hold every word typed", .run = edit_filter,
     .applies = can_filter},
    {"sort-next", ">", "sort", "Sort by the next column", .run = sort_next, .applies = can_sort},
    {"sort-previous", "<", NULL, "Sort by the column before", .run = sort_previous,
     .applies = can_sort},
    {"sort-reverse", "I", NULL, "Invert the order", .run = sort_reverse, .applies = can_sort},
    {"device", "D", "device", "Choose the device", .run = devices_view_open, .applies = is_tab},
    {"theme", "C", "theme", "Choose the colours", .run = pick_theme},
    {"palette", ":", NULL, "Find an action by name and run it", .run = help_open_palette},
    {"repaint", "C-l", NULL, "Redraw the screen", .run = repaint},
    {"suspend", "C-z", NULL, "Suspend to the shell; fg comes back", .run = suspend},
    {"help", "? F1", NULL, "Show the keys of this view", .run = help_open},
    {"quit", "q", NULL, "Quit; what was measured is already saved", .run = quit_politely},
    {"quit-now", "C-c", NULL, "Quit without asking, even while tuning", .run = quit},
    {0},
};

void actions_list(Tui *tui, ActionGroup groups[ACTION_GROUPS])
{
    const Page *page = frame_page(tui);
    groups[0] = (ActionGroup){NULL, first_actions, tui};
    groups[1] = (ActionGroup){page->view->name, page->view->actions, page->state};
    groups[2] = (ActionGroup){"Everywhere", frame_actions, tui};
}

static Event key_event(const char *key)
{
    Event event = {.kind = EVENT_KEY};
    g_strlcpy(event.key, key, sizeof event.key);
    return event;
}

const Action *actions_find(Tui *tui, const char *key, void **state)
{
    Event event = key_event(key);
    ActionGroup groups[ACTION_GROUPS];
    actions_list(tui, groups);
    for (const ActionGroup *group = groups; group < groups + ACTION_GROUPS; group++)
        for (const Action *action = group->actions; action->name; action++)
            if (event_is(&event, action->keys) &&
                (!action->applies || action->applies(group->state))) {
                *state = group->state;
                return action;
            }
    return NULL;
}

void actions_run(Tui *tui, const Action *action, void *state)
{
    Pane *pane = focused(tui);
    if (action->run)
        action->run(state);
    else if (pane && !pane->move(pane->widget, action->motion))
        step_focus(tui, action->motion == MOTION_LEFT ? -1 : 1, false);
}

bool actions_move(Pane *pane, const Event *event)
{
    if (event->kind == EVENT_WHEEL_UP || event->kind == EVENT_WHEEL_DOWN) {
        for (int i = 0; i < WHEEL_ROWS; i++)
            pane->move(pane->widget, event->kind == EVENT_WHEEL_UP ? MOTION_UP : MOTION_DOWN);
        return true;
    }
    for (const Action *action = frame_actions; action->name; action++)
        if (action->motion && event_is(event, action->keys))
            return pane->move(pane->widget, action->motion);
    return false;
}

static void press(Tui *tui, const char *key)
{
    void *state;
    const Action *action = actions_find(tui, key, &state);
    if (action)
        actions_run(tui, action, state);
    for (guint tab = 0; !action && views[tab]; tab++)
        if (key[0] == views[tab]->key)
            frame_show_tab(tui, tab);
}

static bool is_double_click(Tui *tui, const Event *click)
{
    gint64 now_us = g_get_monotonic_time();
    bool second = click->x == tui->last_click.x && click->y == tui->last_click.y &&
                  now_us - tui->last_click_at_us < DOUBLE_CLICK_US;
    tui->last_click = *click;
    tui->last_click_at_us = second ? 0 : now_us;
    return second;
}

static void point(Tui *tui, const Event *event)
{
    for (guint i = 0; i < tui->canvas->panes->len; i++) {
        Pane *pane = tui->canvas->panes->pdata[i];
        if (!area_contains(pane->area, event->x, event->y) || actions_move(pane, event))
            continue;
        tui_focus(tui, pane);
        if (pane->click && pane->click(pane->widget, event->x, event->y) &&
            is_double_click(tui, event))
            press(tui, "Enter");
        return;
    }
}

/* A click on a button is its key. */
static Event resolve_button(const Canvas *canvas, const Event *event)
{
    for (guint i = 0; event->kind == EVENT_CLICK && i < canvas->buttons->len; i++) {
        const Button *button = &g_array_index(canvas->buttons, Button, i);
        if (area_contains(button->area, event->x, event->y))
            return key_event(button->key);
    }
    return *event;
}

void actions_handle(Tui *tui, const Event *given)
{
    Event event = resolve_button(tui->canvas, given);
    if (tui->dialogs->len && !event_is(&event, "C-z C-l")) {
        Dialog top = g_array_index(tui->dialogs, Dialog, tui->dialogs->len - 1);
        if (event_is(&event, "C-c"))
            event = key_event("Esc");
        top.handle(top.data, &event);
    } else if (event.kind == EVENT_KEY) {
        press(tui, event.key);
    } else {
        point(tui, &event);
    }
}
