#include "app/tui/appearance.h"

#include "app/tui/dialog.h"
#include "app/tui/settings.h"
#include "base/paths.h"

#include <string.h>

#define DEFAULT_THEME "dark"
#define THEME_SUFFIX ".ini"

typedef struct {
    char *name;
    Theme theme;   /* plain, if the file is broken */
    GError *error; /* why it is */
} Choice;

struct Appearance {
    Tui *tui;
    Choice *choices;
    int count;
    int chosen, previewed; /* -1 for none */
    Theme plain;
};

static int find_theme(const Appearance *appearance, const char *name)
{
    for (int i = 0; i < appearance->count; i++)
        if (g_ascii_strcasecmp(appearance->choices[i].name, name) == 0)
            return i;
    return -1;
}

static void load_themes(Appearance *appearance, int colours)
{
    g_auto(GStrv) paths = paths_data_files("themes", THEME_SUFFIX);
    appearance->count = (int)g_strv_length(paths);
    appearance->choices = g_new0(Choice, appearance->count);
    for (int i = 0; i < appearance->count; i++) {
        Choice *choice = &appearance->choices[i];
        choice->name = g_path_get_basename(paths[i]);
        choice->name[strlen(choice->name) - strlen(THEME_SUFFIX)] = '\0';
        if (!theme_load(&choice->theme, paths[i], colours, &choice->error))
            choice->theme = theme_plain();
    }
}

static bool choose_by_name(Appearance *appearance, const char *name, GError **error)
{
    int index = find_theme(appearance, name);
    if (index < 0) {
        g_autoptr(GString) known = g_string_new(NULL);
        for (int i = 0; i < appearance->count; i++)
            g_string_append_printf(known, "%s%s", i ? ", " : "", appearance->choices[i].name);
        return fail(error, "there is no theme \"%s\"; the themes are %s", name, known->str);
    }
    if (appearance->choices[index].error)
        return fail(error, "%s", appearance->choices[index].error->message);
    appearance->chosen = index;
    return true;
}

Appearance *appearance_new(Tui *tui, int colours, GError **error)
{
    Appearance *appearance = g_new(Appearance, 1);
    *appearance = (Appearance){.tui = tui, .previewed = -1, .plain = theme_plain()};
    load_themes(appearance, colours);
    appearance->chosen = find_theme(appearance, DEFAULT_THEME);
    const char *named = tui_options(tui)->theme;
    if (named && !choose_by_name(appearance, named, error)) {
        appearance_free(appearance);
        return NULL;
    }
    g_autofree char *remembered = settings_read("theme");
    g_autoptr(GError) problem = NULL;
    if (!named && !choose_by_name(appearance, remembered ? remembered : DEFAULT_THEME, &problem))
        tui_check(tui, problem);
    return appearance;
}

void appearance_free(Appearance *appearance)
{
    for (int i = 0; i < appearance->count; i++) {
        g_free(appearance->choices[i].name);
        g_clear_error(&appearance->choices[i].error);
    }
    g_free(appearance->choices);
    g_free(appearance);
}

const Theme *appearance_theme(const Appearance *appearance)
{
    int index = appearance->previewed >= 0 ? appearance->previewed : appearance->chosen;
    return index >= 0 ? &appearance->choices[index].theme : &appearance->plain;
}

static void preview(void *owner, int index)
{
    Appearance *appearance = owner;
    appearance->previewed = index;
}

static void choose(void *owner, int index)
{
    Appearance *appearance = owner;
    appearance->previewed = -1;
    if (!tui_check(appearance->tui, appearance->choices[index].error))
        return;
    appearance->chosen = index;
    settings_write(appearance->tui, "theme", appearance->choices[index].name);
}

void appearance_pick(Appearance *appearance)
{
    Picker *picker = dialog_picker(appearance->tui, "Theme", choose, appearance);
    picker_preview(picker, preview);
    for (int i = 0; i < appearance->count; i++) {
        const Choice *choice = &appearance->choices[i];
        picker_add(picker, choice->name, choice->error ? "✗ broken" : "", i == appearance->chosen);
    }
}
