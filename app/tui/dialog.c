#include "app/tui/dialog.h"

#include "app/tui/frame.h"
#include "app/tui/widgets/editor.h"

enum { QUESTION_WIDTH = 72, PAGER_WIDTH = 110 };

/* A prompt, or without an editor a confirmation. */
typedef struct {
    Tui *tui;
    char *title, *hint;
    Editor editor;
    GError *error;
    bool (*accept)(void *owner, const char *text, GError **error);
    void (*agree)(void *owner);
    void *owner;
    GDestroyNotify release;
} Question;

static int count_rows(const char *text, int width)
{
    g_auto(GStrv) lines = canvas_wrap(text, width);
    return (int)g_strv_length(lines);
}

static void draw_question(void *data, Area body, Area key_bar)
{
    Question *question = data;
    int width = MIN(QUESTION_WIDTH, body.width);
    g_autofree char *problem =
        question->error ? g_strconcat("✗ ", question->error->message, NULL) : NULL;
    int rows = 2 + count_rows(question->hint, width - 4) + (question->accept ? 2 : 0) +
               (problem ? count_rows(problem, width - 4) : 0);
    Area box = area_centre(body, width, rows);
    Area inside = box_draw(box, STYLE_FOCUS, question->title);
    draw_paragraph(&inside, question->accept ? STYLE_MUTED : STYLE_TEXT, "%s", question->hint);
    if (!question->accept) {
        box_footnote(box, STYLE_KEY, "y / n");
        chrome_draw_keys(&key_bar, (const char *[]){"y", "yes", "n", "no", NULL});
        return;
    }
    area_cut_top(&inside, 1);
    Area line = area_cut_top(&inside, 1);
    draw_text(&line, STYLE_KEY, "▸ ");
    editor_draw(&question->editor, line);
    if (problem)
        draw_paragraph(&inside, STYLE_BAD, "%s", problem);
    chrome_draw_keys(&key_bar,
                     (const char *[]){"Enter", "accept", "C-u", "clear", "Esc", "cancel", NULL});
}

static void handle_prompt(void *data, const Event *event)
{
    Question *question = data;
    g_clear_error(&question->error);
    editor_handle(&question->editor, event);
    g_autofree char *text = g_strstrip(g_strdup(question->editor.text->str));
    if (event_is(event, "Esc") ||
        (event_is(event, "Enter") && question->accept(question->owner, text, &question->error)))
        frame_close_dialog(question->tui, question);
}

static void handle_confirmation(void *data, const Event *event)
{
    Question *question = data;
    if (event_is(event, "y Y"))
        question->agree(question->owner);
    if (event_is(event, "y Y n N q Esc"))
        frame_close_dialog(question->tui, question);
}

static void free_question(void *data)
{
    Question *question = data;
    if (question->release)
        question->release(question->owner);
    g_free(question->title);
    g_free(question->hint);
    editor_clear(&question->editor);
    g_clear_error(&question->error);
    g_free(question);
}

static Question *ask(Tui *tui, const char *title, const char *hint, void *owner,
                     void (*handle)(void *data, const Event *event))
{
    Question *question = g_new(Question, 1);
    *question =
        (Question){.tui = tui, .title = g_strdup(title), .hint = g_strdup(hint), .owner = owner};
    frame_open_dialog(tui, (Dialog){question, draw_question, handle, free_question});
    return question;
}

void dialog_prompt(Tui *tui, const Prompt *prompt)
{
    Question *question = ask(tui, prompt->title, prompt->hint, prompt->owner, handle_prompt);
    question->accept = prompt->accept;
    question->release = prompt->release;
    editor_set(&question->editor, prompt->text ? prompt->text : "");
}

void dialog_confirm(Tui *tui, const char *question, void (*agree)(void *owner), void *owner)
{
    ask(tui, "Are you sure?", question, owner, handle_confirmation)->agree = agree;
}

typedef struct {
    Tui *tui;
    char *title;
    Pager *pager;
} Reader;

static void draw_reader(void *data, Area body, Area key_bar)
{
    Reader *reader = data;
    int width = MIN(PAGER_WIDTH, body.width);
    body.canvas->focus = &reader->pager->pane;
    pager_draw(reader->pager, area_centre(body, width, MAX(pager_height(reader->pager, width), 3)),
               reader->title);
    chrome_draw_keys(&key_bar, (const char *[]){"Esc", "close", "Down", "scroll", "Space",
                                                "next page", "/", "filter", NULL});
}

static void handle_reader(void *data, const Event *event)
{
    Reader *reader = data;
    Pane *pane = &reader->pager->pane;
    if (event_is(event, "Esc q Enter ?"))
        frame_close_dialog(reader->tui, reader);
    else if (event_is(event, "/"))
        dialog_filter(reader->tui, pane);
    else if (event_is(event, "Space"))
        pane->move(pane->widget, MOTION_PAGE_DOWN);
    else
        actions_move(pane, event);
}

static void free_reader(void *data)
{
    Reader *reader = data;
    pager_free(reader->pager);
    g_free(reader->title);
    g_free(reader);
}

Pager *dialog_pager(Tui *tui, const char *title)
{
    Reader *reader = g_new(Reader, 1);
    *reader = (Reader){tui, g_strdup(title), pager_new()};
    frame_open_dialog(tui, (Dialog){reader, draw_reader, handle_reader, free_reader});
    return reader->pager;
}

typedef struct {
    Tui *tui;
    Pane *pane;
    Editor editor;
} Filter;

static void draw_filter(void *data, G_GNUC_UNUSED Area body, Area key_bar)
{
    Filter *filter = data;
    Area keys = area_cut_right(&key_bar, 23);
    chrome_draw_keys(&keys, (const char *[]){"Enter", "keep", "Esc", "clear", NULL});
    draw_text(&key_bar, STYLE_KEY, " filter: ");
    editor_draw(&filter->editor, key_bar);
}

static void handle_filter(void *data, const Event *event)
{
    Filter *filter = data;
    if (!editor_handle(&filter->editor, event))
        actions_move(filter->pane, event);
    pane_set_filter(filter->pane, event_is(event, "Esc") ? "" : filter->editor.text->str);
    if (event_is(event, "Enter Esc") || event->kind == EVENT_CLICK)
        frame_close_dialog(filter->tui, filter);
}

static void free_filter(void *data)
{
    Filter *filter = data;
    editor_clear(&filter->editor);
    g_free(filter);
}

void dialog_filter(Tui *tui, Pane *pane)
{
    Filter *filter = g_new(Filter, 1);
    *filter = (Filter){.tui = tui, .pane = pane};
    editor_set(&filter->editor, pane->filter);
    frame_open_dialog(tui, (Dialog){filter, draw_filter, handle_filter, free_filter});
}
