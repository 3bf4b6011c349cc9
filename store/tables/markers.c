#include "store/tables/markers.h"

#include "store/tables/lines.h"

#include <string.h>

#define MARKER_LENGTH 7

/* The character that the line's marker is made of, or 0. */
static char marker_of(const TextLine *line)
{
    if (line->size < MARKER_LENGTH || !strchr("<|=>", line->text[0]) ||
        memcmp(line->text, line->text + 1, MARKER_LENGTH - 1) != 0)
        return '\0';
    bool ends = line->size == MARKER_LENGTH || g_ascii_isspace(line->text[MARKER_LENGTH]);
    return ends ? line->text[0] : (char)'\0';
}

GArray *markers_find(GBytes *bytes)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
    for (TextLine line = {0}; line_next(bytes, &line);)
        if (marker_of(&line))
            g_array_append_val(numbers, line.number);
    return numbers;
}

bool markers_are_paired(GBytes *bytes, bool *have_base)
{
    g_autoptr(GString) order = g_string_new(NULL);
    for (TextLine line = {0}; line_next(bytes, &line);)
        if (marker_of(&line))
            g_string_append_c(order, marker_of(&line));
    g_string_replace(order, "<|=>", "", 0);
    *have_base = order->len == 0;
    g_string_replace(order, "<=>", "", 0);
    return order->len == 0;
}

GBytes *markers_side(GBytes *bytes, MarkedSide side, bool keep_numbers)
{
    static const char openers[] = {[SIDE_OURS] = '<', [SIDE_BASE] = '|', [SIDE_THEIRS] = '='};
    GString *out = g_string_new(NULL);
    char section = '>';
    for (TextLine line = {0}; line_next(bytes, &line);) {
        char marker = marker_of(&line);
        if (marker)
            section = marker;
        if (!marker && (section == '>' || section == openers[side]))
            g_string_append_len(out, line.text, (gssize)line.size);
        else if (keep_numbers)
            g_string_append_c(out, '\n');
    }
    return g_string_free_to_bytes(out);
}
