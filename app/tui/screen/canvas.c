#include "app/tui/screen/canvas.h"

#include "base/text.h"

#include <string.h>

Canvas *canvas_new(void)
{
    Canvas *canvas = g_new0(Canvas, 1);
    canvas->panes = g_ptr_array_new();
    canvas->buttons = g_array_new(FALSE, FALSE, sizeof(Button));
    return canvas;
}

void canvas_free(Canvas *canvas)
{
    g_ptr_array_unref(canvas->panes);
    g_array_unref(canvas->buttons);
    g_free(canvas->cells);
    g_free(canvas);
}

Area canvas_begin(Canvas *canvas, int width, int height)
{
    canvas->width = width;
    canvas->height = height;
    canvas->cells = g_renew(CanvasCell, canvas->cells, (size_t)width * height);
    for (int i = 0; i < width * height; i++)
        canvas->cells[i] = (CanvasCell){.character = ' '};
    g_ptr_array_set_size(canvas->panes, 0);
    g_array_set_size(canvas->buttons, 0);
    return (Area){.canvas = canvas, .width = width, .height = height};
}

CanvasCell *canvas_cell(const Canvas *canvas, int x, int y)
{
    return &canvas->cells[y * canvas->width + x];
}

void canvas_add_button(Area area, const char *key)
{
    Button button = {.area = area};
    g_strlcpy(button.key, key, sizeof button.key);
    g_array_append_val(area.canvas->buttons, button);
}

char canvas_ascii(gunichar character)
{
    static const struct {
        char plain;
        const char *fancy;
    } stand_ins[] = {
        {'-', "─–—┄▄"}, {'|', "│┤"},     {'+', "╭╮╰╯┌┐└┘├✓±"}, {'#', "█▉▊▋▌▇┃"}, {'=', "━▅▆▓"},
        {'_', "▁▂"},    {'.', "·˙▃▍▎▏"}, {':', "░"},           {'>', "▸→▶≥"},    {'<', "←≤"},
        {'^', "↑▲"},    {'v', "↓▼"},     {'x', "✗×"},          {'~', "…≈▒"},     {'u', "µ"},
        {'*', "●★"},    {'o', "○"},      {'@', "◆■"},          {' ', "°"},       {'"', "“”"},
    };
    if (character < 0x80)
        return character ? (char)character : '?';
    for (size_t i = 0; i < G_N_ELEMENTS(stand_ins); i++)
        if (g_utf8_strchr(stand_ins[i].fancy, -1, character))
            return stand_ins[i].plain;
    return '?';
}

void draw_character(Area area, int x, int y, Style style, gunichar character)
{
    if (!area_contains(area, area.x + x, area.y + y))
        return;
    CanvasCell *cell = canvas_cell(area.canvas, area.x + x, area.y + y);
    /* Half of a wide character cannot stay. */
    if (!cell->character && area.x + x > 0)
        cell[-1].character = ' ';
    if (area.x + x + 1 < area.canvas->width && !cell[1].character)
        cell[1].character = ' ';
    *cell = (CanvasCell){.character = character, .style = style};
}

void draw_fill(Area area, Style style, gunichar character)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            draw_character(area, x, y, style, character);
}

void draw_highlight(Area area, Style highlight)
{
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            canvas_cell(area.canvas, area.x + x, area.y + y)->highlight = highlight;
}

static int character_width(gunichar character)
{
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

int canvas_measure(const char *text)
{
    g_autofree char *printable = text_printable(text);
    return text_width(printable);
}

static void write_line(Area *line, Style style, const char *text)
{
    g_autofree char *printable = g_strdelimit(text_printable(text), "\n", ' ');
    bool fits = text_width(printable) <= line->width;
    int room = fits ? line->width : line->width - 1;
    int x = 0;
    for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        int width = character_width(character);
        if (x + width > room)
            break;
        for (int half = 0; half < width; half++)
            draw_character(*line, x++, 0, style, half ? 0 : character);
    }
    if (!fits)
        draw_character(*line, x++, 0, style, U'…');
    area_cut_left(line, fits ? x : line->width);
}

void draw_text(Area *line, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    write_line(line, style, text);
}

void draw_right(Area *line, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    Area end = area_cut_right(line, canvas_measure(text));
    write_line(&end, style, text);
}

bool draw_whole(Area *line, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    bool fits = canvas_measure(text) <= line->width;
    if (fits)
        write_line(line, style, text);
    return fits;
}

/* Where the line that starts at `text` ends. It holds at least one character. */
static const char *find_break(const char *text, int width)
{
    const char *space = NULL;
    const char *at = text;
    for (int used = 0; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (*at == ' ' && at > text && at[-1] != ' ')
            space = at;
        used += character_width(g_utf8_get_char(at));
        if (used > width && at > text)
            return space ? space : at;
    }
    return at;
}

GStrv canvas_wrap(const char *text, int width)
{
    g_autofree char *printable = text_printable(text);
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    const char *at = printable;
    do {
        const char *end = find_break(at, width);
        g_autofree char *line = g_strndup(at, end - at);
        g_strv_builder_add(lines, line);
        at = end + (*end == '\n' ? 1 : strspn(end, " "));
    } while (*at);
    return g_strv_builder_end(lines);
}

void draw_paragraph(Area *area, Style style, const char *format, ...)
{
    g_autofree char *text = FORMATTED(format);
    g_auto(GStrv) lines = canvas_wrap(text, area->width);
    for (char **line = lines; *line && area->height; line++) {
        Area row = area_cut_top(area, 1);
        draw_text(&row, style, "%s%s", *line, line[1] && !area->height ? " …" : "");
    }
}

void draw_centred(Area area, Style style, const char *text)
{
    g_auto(GStrv) lines = canvas_wrap(text, area.width);
    Area block = area_centre(area, area.width, MIN((int)g_strv_length(lines), area.height));
    for (char **line = lines; *line; line++) {
        Area row = area_centre(area_cut_top(&block, 1), text_width(*line), 1);
        write_line(&row, style, *line);
    }
}
