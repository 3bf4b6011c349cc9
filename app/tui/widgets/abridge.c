#include "app/tui/widgets/abridge.h"

char *abridge(const char *text)
{
    GString *brief = g_string_new(NULL);
    gsize word_start = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '=')
            g_string_truncate(brief, word_start);
        else
            g_string_append_c(brief, *at);
        if (!g_ascii_isalnum(*at) && *at != '_')
            word_start = brief->len;
    }
    return g_string_free(brief, FALSE);
}

char *abridge_to_fit(const char *text, int width)
{
    return canvas_measure(text) <= width ? g_strdup(text) : abridge(text);
}
