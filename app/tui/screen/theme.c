#include "app/tui/screen/theme.h"

#include <string.h>

#define STYLE_ROW(name, key, plain) {key, plain},
static const struct {
    const char *key;
    unsigned plain;
} styles[] = {STYLES(STYLE_ROW)};

static const char *const colour_names[] = {"black",   "red",  "green", "yellow", "blue",
                                           "magenta", "cyan", "white", NULL};
static const char *const attribute_names[] = {"bold", "dim", "underline", "reverse", NULL};

Theme theme_plain(void)
{
    Theme theme;
    for (int style = 0; style < STYLE_COUNT; style++)
        theme.looks[style] = (Look){COLOUR_UNSET, COLOUR_UNSET, styles[style].plain};
    return theme;
}

static int find_word(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (g_ascii_strcasecmp(words[i], word) == 0)
            return i;
    return -1;
}

static int parse_colour(const char *word)
{
    guint64 number;
    return g_ascii_string_to_unsigned(word, 10, 0, 255, &number, NULL)
               ? (int)number
               : find_word(colour_names, word);
}

static bool parse_look(const char *text, Look *look, GError **error)
{
    *look = (Look){COLOUR_UNSET, COLOUR_UNSET, 0};
    int *colour = &look->foreground;
    g_auto(GStrv) words = g_strsplit_set(text, " \t", -1);
    for (char **word = words; *word; word++) {
        int attribute = find_word(attribute_names, *word);
        if (attribute >= 0)
            look->attributes |= 1U << attribute;
        else if (g_ascii_strcasecmp(*word, "on") == 0)
            colour = &look->background;
        else if (parse_colour(*word) >= 0)
            *colour = parse_colour(*word);
        else if (**word && g_ascii_strcasecmp(*word, "plain") != 0)
            return fail(error, "\"%s\" is no colour (a name, or 0 to 255) or attribute", *word);
    }
    return true;
}

static bool load_style(Theme *theme, GKeyFile *file, const char *key, int colours, GError **error)
{
    int style = 0;
    while (style < STYLE_COUNT && g_ascii_strcasecmp(styles[style].key, key) != 0)
        style++;
    if (style == STYLE_COUNT)
        return fail(error, "there is no such style");
    g_auto(GStrv) choices = g_key_file_get_string_list(file, "theme", key, NULL, error);
    if (!choices)
        return false;
    for (int i = (int)g_strv_length(choices) - 1; i >= 0; i--) {
        Look look;
        if (!parse_look(choices[i], &look, error))
            return false;
        if (MAX(look.foreground, look.background) < colours)
            theme->looks[style] = look;
    }
    return true;
}

bool theme_load(Theme *theme, const char *path, int colours, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_auto(GStrv) keys = NULL;
    if (g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        keys = g_key_file_get_keys(file, "theme", NULL, error);
    if (!keys) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    *theme = theme_plain();
    for (char **key = keys; *key; key++)
        if (!load_style(theme, file, *key, colours, error)) {
            g_prefix_error(error, "%s: %s: ", path, *key);
            return false;
        }
    return true;
}

static Look overlay(Look under, Look over)
{
    return (Look){over.foreground == COLOUR_UNSET ? under.foreground : over.foreground,
                  over.background == COLOUR_UNSET ? under.background : over.background,
                  under.attributes | over.attributes};
}

Look theme_look(const Theme *theme, Style style, Style highlight)
{
    if (style == STYLE_MUTED && highlight == STYLE_CURSOR)
        style = STYLE_TEXT; /* it would be too faint to read */
    Look look = overlay(theme->looks[STYLE_TEXT], theme->looks[style]);
    bool has_own_ground = style != STYLE_TEXT && theme->looks[style].background != COLOUR_UNSET;
    return highlight == STYLE_TEXT || has_own_ground ? look
                                                     : overlay(look, theme->looks[highlight]);
}
