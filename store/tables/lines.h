/* The lines of some bytes: for (TextLine line = {0}; line_next(bytes, &line);) { ... } */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *text; /* not terminated */
    size_t size;      /* with the line feed, if there is one */
    int number;
} TextLine;

/* NULL bytes have no lines. */
static inline bool line_next(GBytes *bytes, TextLine *line)
{
    gsize size = 0;
    const char *all = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    size_t start = line->text ? (size_t)(line->text - all) + line->size : 0;
    if (!all || start >= size)
        return false;
    const char *feed = memchr(all + start, '\n', size - start);
    line->text = all + start;
    line->size = feed ? (size_t)(feed - line->text) + 1 : size - start;
    line->number++;
    return true;
}
