#include "store/tables/snapshot.h"

#include "store/tables/kind.h"

#include <string.h>
#include <sys/stat.h>

static void source_free(gpointer data)
{
    Source *source = data;
    g_free(source->name);
    g_free(source->path);
    g_bytes_unref(source->bytes);
    g_free(source);
}

Snapshot *snapshot_new(const Snapshot *like)
{
    Snapshot *snapshot = g_new0(Snapshot, 1);
    snapshot->origin = like ? g_strdup(like->origin) : g_get_current_dir();
    snapshot->root = g_strdup(like ? like->root : snapshot->origin);
    snapshot->has_folder = like && like->has_folder;
    snapshot->is_aiter = like && like->is_aiter;
    snapshot->sources = g_ptr_array_new_with_free_func(source_free);
    return snapshot;
}

Snapshot *snapshot_copy(const Snapshot *snapshot)
{
    Snapshot *copy = snapshot_new(snapshot);
    EACH (const Source, source, snapshot->sources)
        snapshot_put(copy, source->path, source->bytes)->place = source->place;
    return copy;
}

void snapshot_free(Snapshot *snapshot)
{
    if (!snapshot)
        return;
    g_free(snapshot->origin);
    g_free(snapshot->root);
    g_ptr_array_unref(snapshot->sources);
    g_free(snapshot);
}

/* The rest of `path` below `folder`, or NULL. */
static const char *below(const char *folder, const char *path)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

const char *snapshot_name(const Snapshot *snapshot, const char *path)
{
    const char *relative = below(snapshot->origin, path);
    return relative ? relative : path;
}

static SourcePlace place_of(const Snapshot *snapshot, const char *path)
{
    const char *relative = below(snapshot->root, path);
    if (!relative || !snapshot->is_aiter)
        return SOURCE_LOOSE;
    if (!strchr(relative, '/'))
        return SOURCE_TOP;
    const char *model = below("model_configs", relative);
    return model && !strchr(model, '/') ? SOURCE_MODEL : SOURCE_DEEPER;
}

Source *snapshot_find(const Snapshot *snapshot, const char *path)
{
    EACH (Source, source, snapshot->sources)
        if (g_str_equal(source->path, path))
            return source;
    return NULL;
}

Source *snapshot_put(Snapshot *snapshot, const char *path, GBytes *bytes)
{
    Source *source = snapshot_find(snapshot, path);
    if (!source) {
        source = g_new0(Source, 1);
        source->name = g_strdup(snapshot_name(snapshot, path));
        source->path = g_strdup(path);
        source->place = place_of(snapshot, path);
        g_ptr_array_add(snapshot->sources, source);
    }
    g_autoptr(GBytes) old = source->bytes;
    source->bytes = bytes ? g_bytes_ref(bytes) : NULL;
    return source;
}

void snapshot_put_text(Snapshot *snapshot, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(snapshot->origin, name, NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    snapshot_put(snapshot, path, bytes);
}

static bool is_same_entry(const char *a, const char *b)
{
    struct stat left, right;
    return stat(a, &left) == 0 && stat(b, &right) == 0 && left.st_dev == right.st_dev &&
           left.st_ino == right.st_ino;
}

bool snapshot_spares(const Snapshot *snapshot, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *models = g_build_filename(snapshot->root, "model_configs", NULL);
    bool touches = snapshot->has_folder &&
                   (is_same_entry(folder, snapshot->root) || is_same_entry(folder, models));
    EACH (const Source, source, snapshot->sources)
        touches |= is_same_entry(source->path, path);
    return !touches ||
           fail(error, "%s holds the tables that are being read; name another folder", folder);
}

const char *source_file_name(const Source *source)
{
    return strrchr(source->path, '/') + 1;
}

bool source_is_untuned(const Source *source)
{
    return strstr(source_file_name(source), "untuned") != NULL;
}

bool source_is_needed(const Source *source)
{
    if (source->place == SOURCE_LOOSE)
        return true;
    return g_str_has_suffix(source->path, ".csv") && source->place != SOURCE_DEEPER &&
           (source->place == SOURCE_TOP || !source_is_untuned(source));
}

static bool has_entry(const char *folder, const char *relative, GFileTest test)
{
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    return g_file_test(path, test);
}

static bool looks_like_aiter(const char *folder)
{
    for (const TableKind *kind = table_kinds; kind->name; kind++) {
        g_autofree char *untuned = kind_untuned_name(kind->name);
        g_autofree char *file_name = g_strconcat(untuned, ".csv", NULL);
        if (has_entry(folder, file_name, G_FILE_TEST_IS_REGULAR))
            return true;
    }
    return has_entry(folder, "model_configs", G_FILE_TEST_IS_DIR);
}

static void set_folder(Snapshot *snapshot, const char *folder)
{
    const char *inner = has_entry(folder, "aiter/configs", G_FILE_TEST_IS_DIR) ? "aiter/configs"
                        : has_entry(folder, "configs/model_configs", G_FILE_TEST_IS_DIR) ? "configs"
                                                                                         : ".";
    g_free(snapshot->origin);
    g_free(snapshot->root);
    snapshot->origin = g_canonicalize_filename(folder, NULL);
    snapshot->root = g_canonicalize_filename(inner, snapshot->origin);
    snapshot->has_folder = true;
    snapshot->is_aiter = *inner != '.' || looks_like_aiter(snapshot->root);
}

bool snapshot_is_aiter(const char *folder)
{
    g_autoptr(Snapshot) snapshot = snapshot_new(NULL);
    set_folder(snapshot, folder);
    return snapshot->is_aiter;
}

static void stamp_path(GString *stamp, const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    g_string_append_printf(stamp, "%jd.%ld %jd\n", (intmax_t)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec, (intmax_t)status.st_size);
}

char *snapshot_stamp(const Snapshot *snapshot)
{
    GString *stamp = g_string_new(NULL);
    g_autofree char *models = g_build_filename(snapshot->root, "model_configs", NULL);
    for (Names folder = NAMES(snapshot->root, models); snapshot->has_folder && *folder; folder++)
        stamp_path(stamp, *folder);
    EACH (const Source, source, snapshot->sources)
        stamp_path(stamp, source->path);
    return g_string_free(stamp, FALSE);
}

static const char *first_unmatched(const Snapshot *snapshot, const Snapshot *other)
{
    EACH (const Source, source, snapshot->sources) {
        const Source *match = snapshot_find(other, source->path);
        if (!match ||
            (source->bytes && match->bytes && !g_bytes_equal(source->bytes, match->bytes)))
            return source->name;
    }
    return NULL;
}

const char *snapshot_difference(const Snapshot *a, const Snapshot *b)
{
    const char *name = first_unmatched(a, b);
    return name ? name : first_unmatched(b, a);
}

/* Only model_configs may be a link, so no loop of links is followed. */
static bool is_subfolder(const Snapshot *snapshot, const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR) &&
           (g_strcmp0(below(snapshot->root, path), "model_configs") == 0 ||
            !g_file_test(path, G_FILE_TEST_IS_SYMLINK));
}

static bool list_folder(Snapshot *snapshot, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(snapshot->root));
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GDir) dir = g_dir_open(folders->pdata[i], 0, error);
        if (!dir)
            return false;
        for (const char *name; (name = g_dir_read_name(dir));) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            const char *extension = strrchr(name, '.');
            if (extension && g_ascii_strcasecmp(extension, ".csv") == 0 &&
                g_file_test(path, G_FILE_TEST_IS_REGULAR))
                snapshot_put(snapshot, path, NULL);
            else if (snapshot->is_aiter && *name != '.' && is_subfolder(snapshot, path))
                g_ptr_array_add(folders, g_steal_pointer(&path));
        }
    }
    return true;
}

Snapshot *snapshot_read(const char *const *paths, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_new(NULL);
    for (const char *const *path = paths; *path; path++) {
        if (!g_file_test(*path, G_FILE_TEST_IS_DIR))
            continue;
        if (snapshot->has_folder)
            return fail_null(error, "%s is a second folder; name one checkout or folder", *path);
        set_folder(snapshot, *path);
        if (!list_folder(snapshot, error))
            return NULL;
    }
    for (const char *const *path = paths; *path; path++) {
        g_autofree char *absolute = g_canonicalize_filename(*path, NULL);
        if (!g_file_test(*path, G_FILE_TEST_IS_DIR) && !snapshot_find(snapshot, absolute))
            snapshot_put(snapshot, absolute, NULL)->place = SOURCE_LOOSE;
    }
    EACH (Source, source, snapshot->sources)
        if (source_is_needed(source) && !(source->bytes = sheet_read_bytes(source->path, error)))
            return NULL;
    return g_steal_pointer(&snapshot);
}
