/* The help screen and the palette, both made from the tables of actions. */
#include "app/tui/dialog.h"
#include "app/tui/frame.h"

static void add_group(Pager *pager, const ActionGroup *group)
{
    if (group->title)
        pager_add(pager, STYLE_HEADING, "\n%s", group->title);
    for (const Action *action = group->actions; action->name; action++)
        pager_add_entry(pager, action->keys, STYLE_TEXT, "%s", action->help);
}

void help_open(void *tui)
{
    Pager *pager = dialog_pager(tui, "Help");
    pager_add(pager, STYLE_TEXT, "%s", frame_page(tui)->view->about);
    ActionGroup groups[ACTION_GROUPS];
    actions_list(tui, groups);
    for (int i = 1; i <= ACTION_GROUPS; i++)
        add_group(pager, &groups[i % ACTION_GROUPS]);
    for (const View *const *view = views; *view; view++)
        pager_add_entry(pager, (const char[]){(*view)->key, '\0'}, STYLE_TEXT, "Go to %s",
                        (*view)->name);
    pager_add_entry(pager, "Mouse", STYLE_TEXT,
                    "Click a tab, a row, a heading or the key bar; double-click for Enter. "
                    "Hold Shift to select text");
}

/* Lists in `picker` the actions that could run, or runs the one that it listed at `chosen`. */
static void walk_palette(Tui *tui, Picker *picker, int chosen)
{
    ActionGroup groups[ACTION_GROUPS];
    actions_list(tui, groups);
    int index = 0;
    for (const ActionGroup *group = groups; group < groups + ACTION_GROUPS; group++)
        for (const Action *action = group->actions; action->name; action++) {
            if (!action->run)
                continue;
            if (picker)
                picker_add(picker, action->name, action->help, false);
            else if (index++ != chosen)
                continue;
            else if (action->applies && !action->applies(group->state))
                tui_say(tui, STYLE_WARNING, "%s does not apply now", action->name);
            else
                actions_run(tui, action, group->state);
        }
}

static void run_chosen(void *tui, int index)
{
    walk_palette(tui, NULL, index);
}

void help_open_palette(void *tui)
{
    walk_palette(tui, dialog_picker(tui, "Actions", run_chosen, tui), -1);
}
