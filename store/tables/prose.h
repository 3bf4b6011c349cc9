/* The paragraphs of a commit message. */
#pragma once

#include <glib.h>

/* Appends `lead` and then `text`, wrapped at git's width and indented as far as the lead. */
void prose_append(GString *out, const char *lead, const char *text);
