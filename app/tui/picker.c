#include "app/tui/dialog.h"
#include "app/tui/frame.h"
#include "app/tui/widgets/editor.h"
#include "app/tui/widgets/listing.h"

enum { LEAST_WIDTH = 44, BOX_COLUMNS = 10, BOX_ROWS = 3 };

struct Picker {
    Tui *tui;
    char *title;
    GPtrArray *names, *details;
    int current;
    int name_width, detail_width;
    Listing listing;
    Editor editor;
    void (*choose)(void *owner, int index);
    void (*preview)(void *owner, int index);
    void *owner;
    GDestroyNotify release;
};

enum { COLUMN_NAME, COLUMN_DETAIL };
static const ListingColumn columns[] = {
    {.title = "", .least = 24}, {.title = "", .least = 10}, {0}};

static void fill(void *owner, int row, int column, ListingCell *cell)
{
    const Picker *picker = owner;
    if (column == COLUMN_NAME)
        listing_put(cell, STYLE_TEXT, "%s%s", (char *)picker->names->pdata[row],
                    row == picker->current ? " ●" : "");
    else
        listing_put(cell, STYLE_MUTED, "%s", (char *)picker->details->pdata[row]);
}

static void draw(void *data, Area body, Area key_bar)
{
    Picker *picker = data;
    int width = MAX(picker->name_width + picker->detail_width + BOX_COLUMNS, LEAST_WIDTH);
    Area box = area_centre(body, width, MAX((int)picker->names->len, 2) + BOX_ROWS);
    body.canvas->focus = &picker->listing.pane;
    listing_draw(&picker->listing, box, picker->title);
    /* The search takes the place of the column headings. */
    Area line = area_inset(area_row(box, 1), 2, 0);
    draw_fill(line, STYLE_TEXT, ' ');
    if (picker->editor.text->len)
        editor_draw(&picker->editor, line);
    else
        draw_text(&line, STYLE_MUTED, "Type to narrow the list");
    chrome_draw_keys(&key_bar,
                     (const char *[]){"Enter", "choose", "Down", "next", "Esc", "cancel", NULL});
}

static void preview(Picker *picker, int index)
{
    if (picker->preview)
        picker->preview(picker->owner, index);
}

static void handle(void *data, const Event *event)
{
    Picker *picker = data;
    Pane *pane = &picker->listing.pane;
    bool clicked = event->kind == EVENT_CLICK;
    if (event_is(event, "Esc") || (clicked && !area_contains(pane->area, event->x, event->y))) {
        preview(picker, -1);
        frame_close_dialog(picker->tui, picker);
        return;
    }
    bool chosen = clicked
                      ? event->y > pane->area.y + 1 && pane->click(pane->widget, event->x, event->y)
                      : event_is(event, "Enter");
    if (chosen && listing_row(&picker->listing) >= 0) {
        picker->choose(picker->owner, listing_row(&picker->listing));
        frame_close_dialog(picker->tui, picker);
        return;
    }
    bool types = event->character && (picker->editor.text->len || !event_is(event, "j k"));
    if (types || !actions_move(pane, event))
        editor_handle(&picker->editor, event);
    pane_set_filter(pane, picker->editor.text->str);
    preview(picker, listing_row(&picker->listing));
}

static void free_picker(void *data)
{
    Picker *picker = data;
    if (picker->release)
        picker->release(picker->owner);
    g_free(picker->title);
    g_ptr_array_unref(picker->names);
    g_ptr_array_unref(picker->details);
    listing_clear(&picker->listing);
    editor_clear(&picker->editor);
    g_free(picker);
}

Picker *dialog_picker(Tui *tui, const char *title, void (*choose)(void *owner, int index),
                      void *owner)
{
    Picker *picker = g_new(Picker, 1);
    *picker = (Picker){.tui = tui,
                       .title = g_strdup(title),
                       .names = g_ptr_array_new_with_free_func(g_free),
                       .details = g_ptr_array_new_with_free_func(g_free),
                       .current = -1,
                       .choose = choose,
                       .owner = owner};
    listing_init(&picker->listing, columns, fill, picker);
    editor_set(&picker->editor, "");
    frame_open_dialog(tui, (Dialog){picker, draw, handle, free_picker});
    return picker;
}

void picker_add(Picker *picker, const char *name, const char *detail, bool current)
{
    int index = (int)picker->names->len;
    g_ptr_array_add(picker->names, g_strdup(name));
    g_ptr_array_add(picker->details, g_strdup(detail));
    picker->name_width = MAX(picker->name_width, canvas_measure(name));
    picker->detail_width = MAX(picker->detail_width, canvas_measure(detail));
    listing_set_rows(&picker->listing, index + 1);
    if (current) {
        picker->current = index;
        listing_select(&picker->listing, index);
    }
}

void picker_own(Picker *picker, GDestroyNotify release)
{
    picker->release = release;
}

void picker_preview(Picker *picker, void (*show)(void *owner, int index))
{
    picker->preview = show;
}
