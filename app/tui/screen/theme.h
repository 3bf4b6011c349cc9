/* Drawing names a style; a theme says how each style looks. */
#pragma once

#include "base/error.h"

/* The style, its key in a theme file, and its look without colour. */
#define STYLES(X)                                                                                  \
    X(TEXT, "text", 0)                                                                             \
    X(MUTED, "muted", 0)                                                                           \
    X(STRONG, "strong", LOOK_BOLD)                                                                 \
    X(BORDER, "border", 0)                                                                         \
    X(FOCUS, "focus", LOOK_BOLD)                                                                   \
    X(HEADING, "heading", LOOK_BOLD)                                                               \
    X(KEY, "key", LOOK_BOLD)                                                                       \
    X(TAB, "tab", LOOK_BOLD | LOOK_REVERSE)                                                        \
    X(GOOD, "good", 0)                                                                             \
    X(WARNING, "warning", LOOK_BOLD)                                                               \
    X(BAD, "bad", LOOK_BOLD)                                                                       \
    X(GRAPH_1, "graph1", 0)                                                                        \
    X(GRAPH_2, "graph2", 0)                                                                        \
    X(GRAPH_3, "graph3", 0)                                                                        \
    X(GRAPH_4, "graph4", 0)                                                                        \
    X(BAND, "band", 0)                                                                             \
    X(CURSOR, "cursor", LOOK_REVERSE)                                                              \
    X(MARKED, "marked", LOOK_BOLD)

#define STYLE_NAME(name, key, plain) STYLE_##name,
typedef enum { STYLES(STYLE_NAME) STYLE_COUNT } Style;

enum { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_UNDERLINE = 4, LOOK_REVERSE = 8 };
enum { COLOUR_UNSET = -1 };

typedef struct {
    int foreground, background; /* a terminal colour, or COLOUR_UNSET */
    unsigned attributes;
} Look;

typedef struct {
    Look looks[STYLE_COUNT];
} Theme;

Theme theme_plain(void);

/* Of each style's alternatives, takes the first that a terminal with so many colours can show. */
bool theme_load(Theme *theme, const char *path, int colours, GError **error);

/* The look of `style` on a highlight such as STYLE_CURSOR; STYLE_TEXT for none. */
Look theme_look(const Theme *theme, Style style, Style highlight);
