#include "app/tui/own_files.h"

#include "app/tui/screen/terminal.h"
#include "kernels/catalog.h"
#include "kernels/source.h"
#include "kernels/user/own_kernel.h"
#include "kernels/user/python_file.h"
#include "tuner/own_family.h"

/* Files are polled, since inotify hears nothing of what another host writes over NFS. */
enum { POLL_US = 80000, SETTLE_US = 25000 };

static void add_modules(GPtrArray *parts, const char *folder, const char *line)
{
    g_auto(GStrv) words = g_strsplit_set(line, " \t\r,()", -1);
    for (char **word = words; *word; word++) {
        g_autofree char *path =
            g_strconcat(folder, "/", g_strdelimit(*word, ".", '/'), ".py", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            !g_ptr_array_find_with_equal_func(parts, path, g_str_equal, NULL))
            g_ptr_array_add(parts, g_steal_pointer(&path));
    }
}

static GStrv list_modules(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    GPtrArray *parts = g_ptr_array_new();
    g_ptr_array_add(parts, g_strdup(path));
    for (guint i = 0; i < parts->len; i++) {
        g_autofree char *text = source_read(parts->pdata[i], NULL);
        g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
        for (char **line = lines; *line; line++)
            if (g_str_has_prefix(g_strchug(*line), "import ") || g_str_has_prefix(*line, "from "))
                add_modules(parts, folder, *line);
    }
    g_ptr_array_add(parts, NULL);
    return (GStrv)g_ptr_array_free(parts, FALSE);
}

static GStrv list_parts(const OwnFile *file)
{
    return file->kind == OWN_PYTHON ? list_modules(file->path) : source_files(file->path);
}

/* Of the contents, as times can be too coarse, and names are followed afresh, as after a rename. */
static char *take_fingerprint(const OwnFile *file)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_auto(GStrv) parts = list_parts(file);
    for (char **part = parts; *part; part++) {
        /* Opening a folder has NFS check the names that it has cached for it. */
        g_autofree char *folder = g_path_get_dirname(*part);
        G_GNUC_UNUSED g_autoptr(GDir) opened = g_dir_open(folder, 0, NULL);
        g_autofree char *text = source_read(*part, NULL);
        g_checksum_update(sum, (const guchar *)(text ? text : "missing"), -1);
    }
    /* A family that is read again starts with no variants, so their files must follow. */
    return g_strdup_printf("%s %p", g_checksum_get_string(sum),
                           file->kind == OWN_FAMILY ? NULL : (const void *)catalog_families());
}

typedef struct {
    GStrv parts;
    bool saved;
    GError *error;
} Reading;

static void free_reading(void *data)
{
    Reading *reading = data;
    g_strfreev(reading->parts);
    g_clear_error(&reading->error);
    g_free(reading);
}

static void take_reading(void *data, void *news)
{
    OwnFile *file = data;
    Reading *reading = news;
    g_strfreev(file->parts);
    file->parts = g_steal_pointer(&reading->parts);
    if (!reading->saved)
        return;
    g_free(file->problem);
    file->problem = reading->error ? g_strdup(reading->error->message) : NULL;
    file->saves++;
    workbench_use_code(file->bench, file);
}

static void read_file(Job *job, const OwnFile *file, bool saved)
{
    Reading reading = {.parts = list_parts(file), .saved = saved};
    if (saved && file->kind == OWN_FAMILY)
        own_family_load(file->path, &reading.error);
    else if (saved)
        (file->kind == OWN_PYTHON ? python_file_load : own_kernel_load)(file->path, NULL,
                                                                        &reading.error);
    job_post(job, take_reading, g_memdup2(&reading, sizeof reading), free_reading);
}

/* An editor saves in steps, so a change counts once two looks in a row agree on it. */
static bool keep_watch(Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    const OwnFile *file = data;
    g_autofree char *loaded = take_fingerprint(file);
    g_autofree char *seen = g_strdup(loaded);
    read_file(job, file, false);
    while (!cancel_requested(job_cancellation(job))) {
        g_usleep(g_str_equal(seen, loaded) ? POLL_US : SETTLE_US);
        g_autofree char *before = seen;
        seen = take_fingerprint(file);
        if (g_str_equal(seen, before) && !g_str_equal(seen, loaded)) {
            g_free(loaded);
            loaded = g_strdup(seen);
            read_file(job, file, true);
        }
    }
    return true;
}

static OwnFile *find_file(const Workbench *bench, const char *path)
{
    for (guint i = 0; i < bench->own_files->len; i++) {
        OwnFile *file = bench->own_files->pdata[i];
        if (g_str_equal(file->path, path))
            return file;
    }
    return NULL;
}

OwnFile *own_file_watch(Workbench *bench, OwnKind kind, const char *path)
{
    static const JobKind watching = {.work = keep_watch};
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    OwnFile *file = find_file(bench, absolute);
    if (file)
        return file;
    file = g_new(OwnFile, 1);
    *file = (OwnFile){.bench = bench, .kind = kind, .path = g_steal_pointer(&absolute)};
    g_ptr_array_add(bench->own_files, file);
    job_start(tui_add_lane(bench->tui), &watching, file);
    return file;
}

void own_file_free(void *data)
{
    OwnFile *file = data;
    g_free(file->path);
    g_strfreev(file->parts);
    g_free(file->problem);
    g_free(file);
}

const OwnFile *own_file_of(const Workbench *bench, const Variant *variant)
{
    return variant->users_own ? find_file(bench, variant->source) : NULL;
}

static const Variant *find_variant(const OwnFile *file, const Family *family)
{
    const Variant *const *variant = catalog_variants(family);
    while (*variant && g_strcmp0((*variant)->source, file->path) != 0)
        variant++;
    return *variant;
}

const Variant *own_file_variant(const OwnFile *file, const Family **family)
{
    const Variant *variant = find_variant(file, *family);
    for (const Family *const *other = catalog_families(); !variant && *other; other++)
        if ((variant = find_variant(file, *other)))
            *family = *other;
    return variant;
}

typedef struct {
    const char *path;
    int line;         /* 0 if the message names none */
    const char *text; /* where the message begins to speak of it */
} Place;

/* Compilers write "file:12" or "file(12)". The first error goes before any warning or note. */
static Place find_place(const OwnFile *file, const char *message)
{
    Place place = {.path = file->path, .text = message};
    for (const char *row = message; row && *row; row += strcspn(row, "\n"), row += *row != '\0') {
        g_autofree char *text = g_strndup(row, strcspn(row, "\n"));
        for (char **part = file->parts; part && *part; part++) {
            const char *after = strstr(text, *part) ? strstr(text, *part) + strlen(*part) : "";
            int line =
                *after && strchr(":(", *after) ? (int)g_ascii_strtoll(after + 1, NULL, 10) : 0;
            if (line > 0 && strstr(after, "error"))
                return (Place){*part, line, row};
            if (line > 0 && !place.line)
                place = (Place){*part, line, message};
        }
    }
    return place;
}

char *own_file_shorten(const OwnFile *file, const char *message)
{
    g_autofree char *folder = g_strndup(file->path, strrchr(file->path, '/') + 1 - file->path);
    GString *text = g_string_new(find_place(file, message).text);
    if (folder[1])
        g_string_replace(text, folder, "", 0);
    return g_string_free(text, FALSE);
}

typedef struct {
    Place place;
    GError *error;
} Editing;

/* The shell splits the editor's own words, and gets the file as an argument. */
static void run_editor(void *data)
{
    Editing *editing = data;
    Label line = label_printf("+%d", editing->place.line);
    const char *argv[] = {"/bin/sh", "-c",      "${VISUAL:-${EDITOR:-vi}} \"$@\"",
                          "kdeck",   line.text, editing->place.path,
                          NULL};
    if (!editing->place.line) {
        argv[4] = editing->place.path;
        argv[5] = NULL;
    }
    int status = 0;
    if (g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL,
                     NULL, &status, &editing->error))
        g_spawn_check_wait_status(status, &editing->error);
}

void own_file_edit(const OwnFile *file, const char *message)
{
    Editing editing = {.place = find_place(file, message)};
    workbench_rest(file->bench);
    terminal_lend(run_editor, &editing);
    if (editing.error)
        tui_say(file->bench->tui, STYLE_WARNING,
                "The editor failed (%s). Set EDITOR, or edit %s in another window: it runs "
                "whenever it is saved.",
                editing.error->message, editing.place.path);
    g_clear_error(&editing.error);
}
