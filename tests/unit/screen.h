/* Assertions on what was drawn on a canvas. */
#pragma once

#include "tests/unit/unit.h"

#include "app/tui/screen/canvas.h"

/* The rows, less their trailing spaces, each ended by a newline. */
static inline char *screen_text(const Canvas *canvas)
{
    GString *text = g_string_new(NULL);
    for (int y = 0; y < canvas->height; y++) {
        for (int x = 0; x < canvas->width; x++)
            if (canvas_cell(canvas, x, y)->character)
                g_string_append_unichar(text, canvas_cell(canvas, x, y)->character);
        while (g_str_has_suffix(text->str, " "))
            g_string_truncate(text, text->len - 1);
        g_string_append_c(text, '\n');
    }
    return g_string_free(text, FALSE);
}

static inline void assert_screen(const Canvas *canvas, const char *expected)
{
    g_autofree char *text = screen_text(canvas);
    if (!g_str_equal(text, expected))
        fail_msg("expected:\n%sgot:\n%s", expected, text);
}

static inline void assert_screen_shows(const Canvas *canvas, const char *words)
{
    g_autofree char *text = screen_text(canvas);
    if (!strstr(text, words))
        fail_msg("expected \"%s\" in:\n%s", words, text);
}
