#include "store/tables/prose.h"

#include <stdbool.h>
#include <string.h>

#define MESSAGE_WIDTH 72

void prose_append(GString *out, const char *lead, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    size_t indent = strlen(lead), column = indent;
    g_string_append(out, lead);
    for (char **word = words; *word; word++) {
        bool breaks = word > words && column + 1 + strlen(*word) > MESSAGE_WIDTH;
        if (breaks)
            g_string_append_printf(out, "\n%*s", (int)indent, "");
        else if (word > words)
            g_string_append_c(out, ' ');
        column = (breaks ? indent : column + (word > words)) + strlen(*word);
        g_string_append(out, *word);
    }
    g_string_append_c(out, '\n');
}
