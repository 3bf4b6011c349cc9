/* Text from files and child processes, made safe to show. */
#pragma once

#include <glib.h>

/* Valid UTF-8 with every control character but the newline replaced, so no escape gets through. */
char *text_printable(const char *text);

/* The number of terminal cells that valid UTF-8 takes. */
int text_width(const char *text);
