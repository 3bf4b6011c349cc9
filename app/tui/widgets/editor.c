#include "app/tui/widgets/editor.h"

#include <string.h>

enum { MAX_BYTES = 4096 };

void editor_set(Editor *editor, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    editor_clear(editor);
    editor->text = g_string_new(valid);
    editor->cursor = (int)editor->text->len;
}

void editor_clear(Editor *editor)
{
    if (editor->text)
        g_string_free(editor->text, TRUE);
    *editor = (Editor){0};
}

static void erase(Editor *editor, int from, int to)
{
    g_string_erase(editor->text, from, to - from);
    editor->cursor = from;
}

static int find_word_start(const char *text, int at)
{
    static const char separators[] = " ,:=/";
    while (at && strchr(separators, text[at - 1]))
        at--;
    while (at && !strchr(separators, text[at - 1]))
        at--;
    return at;
}

bool editor_handle(Editor *editor, const Event *event)
{
    const char *text = editor->text->str;
    int length = (int)editor->text->len;
    int at = editor->cursor;
    int before = at ? (int)(g_utf8_prev_char(text + at) - text) : 0;
    int after = at < length ? (int)(g_utf8_next_char(text + at) - text) : length;
    if (event->character && length < MAX_BYTES) {
        g_string_insert_unichar(editor->text, at, event->character);
        editor->cursor += (int)editor->text->len - length;
    } else if (event_is(event, "Left C-b"))
        editor->cursor = before;
    else if (event_is(event, "Right C-f"))
        editor->cursor = after;
    else if (event_is(event, "Home C-a"))
        editor->cursor = 0;
    else if (event_is(event, "End C-e"))
        editor->cursor = length;
    else if (event_is(event, "Backspace"))
        erase(editor, before, at);
    else if (event_is(event, "Del C-d"))
        erase(editor, at, after);
    else if (event_is(event, "C-w"))
        erase(editor, find_word_start(text, at), at);
    else if (event_is(event, "C-u"))
        erase(editor, 0, at);
    else if (event_is(event, "C-k"))
        erase(editor, at, length);
    else
        return event->character;
    return true;
}

void editor_draw(const Editor *editor, Area line)
{
    g_autofree char *typed = g_strndup(editor->text->str, editor->cursor);
    const char *shown =
        g_utf8_offset_to_pointer(typed, MAX(0, g_utf8_strlen(typed, -1) - line.width));
    while (*shown && canvas_measure(shown) >= line.width)
        shown = g_utf8_next_char(shown);
    draw_text(&line, STYLE_STRONG, "%s", shown);
    const char *rest = editor->text->str + editor->cursor;
    const char *after = *rest ? g_utf8_next_char(rest) : rest;
    draw_text(&line, STYLE_TAB, "%.*s", MAX((int)(after - rest), 1), *rest ? rest : " ");
    draw_text(&line, STYLE_STRONG, "%s", after);
}
