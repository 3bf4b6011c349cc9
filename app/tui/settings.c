#include "app/tui/settings.h"

#define GROUP "workbench"

typedef struct {
    Tui *tui;
    char *key, *value;
} Change;

static char *settings_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "kdeck", "settings.ini", NULL);
}

static GKeyFile *load(GError **error)
{
    g_autofree char *path = settings_path();
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, error))
        return NULL;
    return g_steal_pointer(&file);
}

char *settings_read(const char *key)
{
    g_autoptr(GKeyFile) file = load(NULL);
    return file ? g_key_file_get_string(file, GROUP, key, NULL) : NULL;
}

static bool save(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    const Change *change = data;
    g_autofree char *path = settings_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GKeyFile) file = load(error);
    if (!file)
        return false;
    g_key_file_set_string(file, GROUP, change->key, change->value);
    g_mkdir_with_parents(folder, 0777);
    return g_key_file_save_to_file(file, path, error);
}

static void report(void *data, const GError *error)
{
    const Change *change = data;
    g_autofree char *path = settings_path();
    if (error)
        tui_say(change->tui, STYLE_WARNING, "cannot remember the %s in %s: %s", change->key, path,
                error->message);
}

static void free_change(void *data)
{
    Change *change = data;
    g_free(change->key);
    g_free(change->value);
    g_free(change);
}

void settings_write(Tui *tui, const char *key, const char *value)
{
    static const JobKind saving = {.work = save, .finish = report, .free = free_change};
    Change change = {tui, g_strdup(key), g_strdup(value)};
    job_start(tui_disk_lane(tui), &saving, g_memdup2(&change, sizeof change));
}
