/* What surrounds a view: the tabs above, the key bar below, dialogs and messages on top. */
#include "app/tui/frame.h"
#include "app/tui/panels.h"
#include "app/tui/workbench.h"

#include <string.h>

enum { LEAST_WIDTH = 60, LEAST_HEIGHT = 18, MESSAGE_ROWS = 5 };

static void draw_tab(Tui *tui, Area *line, guint tab)
{
    const Page *top = tui->tabs->pdata[tab];
    const Page *page = top;
    while (page->under)
        page = page->under;
    bool current = tab == tui->tab;
    const char key[] = {page->view->key, '\0'};
    int badge = page->view->badge ? page->view->badge(page->state) : 0;
    Area start = *line;
    draw_text(line, current ? STYLE_TAB : STYLE_KEY, current ? "[%s" : " %s", key);
    Style style = current ? STYLE_TAB : STYLE_TEXT;
    draw_text(line, style, " %s", page->view->name);
    if (badge)
        draw_text(line, current ? STYLE_TAB : STYLE_WARNING, "(%d)", badge);
    if (current && top != page)
        draw_text(line, style, " ▸ %s", top->view->name);
    draw_text(line, style, current ? "]" : " ");
    canvas_add_button(area_cut_left(&start, start.width - line->width), key);
}

/* As much as fits, the most important first. */
static void draw_device(const Workbench *bench, Area line)
{
    const char *activity = workbench_activity(bench);
    g_autofree char *details = bench->has_device ? panel_device_text(&bench->device) : g_strdup("");
    const char *id = bench->has_device ? bench->device.id : activity ? "" : "no device";
    Label doing = label_printf(activity ? "● %s  " : "%s", activity ? activity : "");
    int spare = line.width - canvas_measure(id) - 1;
    bool shows_activity = canvas_measure(doing.text) <= spare;
    Area start = line;
    area_cut_right(&line, 1);
    if (canvas_measure(doing.text) + canvas_measure(details) + 1 <= spare)
        draw_right(&line, STYLE_MUTED, " %s", details);
    draw_right(&line, STYLE_STRONG, "%s", id);
    canvas_add_button(area_cut_right(&start, start.width - line.width), "D");
    if (shows_activity)
        draw_right(&line, STYLE_GOOD, "%s", doing.text);
}

static void draw_header(Tui *tui, Area line)
{
    draw_text(&line, STYLE_FOCUS, " kdeck ");
    for (guint tab = 0; tab < tui->tabs->len; tab++)
        draw_tab(tui, &line, tab);
    draw_device(tui->bench, line);
}

static int key_width(const char *key, const char *label)
{
    return canvas_measure(key) + canvas_measure(label) + 3;
}

static void draw_key(Area *line, const char *key, const char *label)
{
    if (key_width(key, label) > line->width)
        return;
    Area button = area_cut_left(line, key_width(key, label));
    canvas_add_button(button, key);
    draw_text(&button, STYLE_KEY, " %s", key);
    draw_text(&button, STYLE_TEXT, " %s", label);
}

void chrome_draw_keys(Area *line, const char *const *pairs)
{
    for (; *pairs; pairs += 2)
        draw_key(line, pairs[0], pairs[1]);
}

static void draw_key_bar(Tui *tui, Area line)
{
    const char *leave = frame_page(tui)->under ? "back" : "quit";
    Area end = area_cut_right(&line, key_width("?", "help") + key_width("q", leave));
    chrome_draw_keys(&end, (const char *[]){"?", "help", "q", leave, NULL});
    ActionGroup groups[ACTION_GROUPS];
    actions_list(tui, groups);
    for (const ActionGroup *group = groups; group < groups + ACTION_GROUPS; group++)
        for (const Action *action = group->actions; action->name; action++) {
            g_autofree char *key = g_strndup(action->keys, strcspn(action->keys, " "));
            void *state;
            if (action->label && actions_find(tui, key, &state) == action)
                draw_key(&line, key, action->label);
        }
}

static void draw_message(const Tui *tui, Area body)
{
    Style style = tui->message_style;
    const char *sign = style == STYLE_BAD       ? "✗ "
                       : style == STYLE_WARNING ? "! "
                       : style == STYLE_GOOD    ? "✓ "
                                                : "";
    g_autofree char *text = g_strconcat(sign, tui->message, NULL);
    g_auto(GStrv) lines = canvas_wrap(text, body.width - 4);
    int rows = MIN((int)g_strv_length(lines), MESSAGE_ROWS);
    Area inside = box_draw(area_cut_bottom(&body, rows + 2), style, "");
    draw_paragraph(&inside, style, "%s", text);
}

static void draw_page(Tui *tui, Area body)
{
    Page *page = frame_page(tui);
    Canvas *canvas = body.canvas;
    canvas->focus = page->focus;
    page->view->draw(page->state, body);
    if (!canvas->panes->len || g_ptr_array_find(canvas->panes, page->focus, NULL))
        return;
    /* The focused pane is not in this layout, so the first one takes over. */
    page->focus = canvas->panes->pdata[0];
    canvas->focus = page->focus;
    canvas_begin(canvas, canvas->width, canvas->height);
    page->view->draw(page->state, body);
}

void chrome_draw(Tui *tui, Area screen)
{
    if (screen.width < LEAST_WIDTH || screen.height < LEAST_HEIGHT) {
        draw_centred(screen, STYLE_WARNING,
                     "The terminal is too small. Make it 80x24, or press q.");
        return;
    }
    Area header = area_cut_top(&screen, 1);
    Area key_bar = area_cut_bottom(&screen, 1);
    draw_page(tui, screen);
    draw_header(tui, header);
    draw_key_bar(tui, key_bar);
    for (guint i = 0; i < tui->dialogs->len; i++) {
        const Dialog *dialog = &g_array_index(tui->dialogs, Dialog, i);
        g_array_set_size(screen.canvas->buttons, 0);
        draw_fill(key_bar, STYLE_TEXT, ' ');
        dialog->draw(dialog->data, screen, key_bar);
    }
    draw_highlight(header, STYLE_BAND);
    draw_highlight(key_bar, STYLE_BAND);
    if (tui->message)
        draw_message(tui, screen);
}
