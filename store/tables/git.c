/* Running git, and the snapshots that come from it. */
#include "store/tables/git.h"

#include "store/tables/snapshot.h"

#include <string.h>

char *git_output(const char *folder, Names arguments, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "git", "-C", folder, "-c", "core.quotePath=false", NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint,
                      &status, error))
        return NULL;
    if (!g_spawn_check_wait_status(status, NULL))
        return fail_null(error, "git %s in %s: %s", arguments[0], folder, g_strchomp(complaint));
    return g_steal_pointer(&output);
}

static char *blob_id(GBytes *bytes)
{
    gsize size = 0;
    const guchar *data = g_bytes_get_data(bytes, &size);
    g_autofree char *head = g_strdup_printf("blob %zu", size);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
    g_checksum_update(checksum, (const guchar *)head, (gssize)strlen(head) + 1);
    g_checksum_update(checksum, data, (gssize)size);
    return g_strdup(g_checksum_get_string(checksum));
}

/* Most files are as they were, and hashing one is cheaper than starting git for it. */
static GBytes *read_blob(const char *folder, const char *id, const Source *current, GError **error)
{
    g_autofree char *current_id = current && current->bytes ? blob_id(current->bytes) : NULL;
    if (current_id && g_str_equal(current_id, id))
        return g_bytes_ref(current->bytes);
    char *text = git_output(folder, NAMES("cat-file", "blob", id), error);
    return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

/* `entry` is a file of `folder`, or "." for all below it. */
static bool add_entries(Snapshot *past, const Snapshot *now, const char *folder, const char *entry,
                        const char *revision, GError **error)
{
    g_autofree char *listing =
        git_output(folder, NAMES("ls-tree", "-r", revision, "--", entry), error);
    if (!listing)
        return false;
    bool whole_folder = g_str_equal(entry, ".");
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit_set(*line, " \t", 4); /* mode, type, id, name */
        if (g_strv_length(words) < 4 || !g_str_has_prefix(words[0], "100") ||
            (whole_folder &&
             (!g_str_has_suffix(words[3], ".csv") || (!now->is_aiter && strchr(words[3], '/')))))
            continue;
        g_autofree char *path = g_build_filename(folder, words[3], NULL);
        Source *source = snapshot_put(past, path, NULL);
        if (!whole_folder)
            source->place = SOURCE_LOOSE;
        if (source_is_needed(source) &&
            !(source->bytes = read_blob(folder, words[2], snapshot_find(now, path), error)))
            return false;
    }
    return true;
}

Snapshot *snapshot_at_revision(const Snapshot *snapshot, const char *revision, GError **error)
{
    if (*revision == '-')
        return fail_null(error, "%s is not a git revision", revision);
    g_autoptr(Snapshot) past = snapshot_new(snapshot);
    if (snapshot->has_folder)
        return add_entries(past, snapshot, snapshot->root, ".", revision, error)
                   ? g_steal_pointer(&past)
                   : NULL;
    EACH (const Source, source, snapshot->sources) {
        g_autofree char *folder = g_path_get_dirname(source->path);
        if (!add_entries(past, snapshot, folder, source_file_name(source), revision, error))
            return NULL;
    }
    return g_steal_pointer(&past);
}

Snapshot *snapshot_at_fork(const Snapshot *snapshot, const char *revision, GError **error)
{
    g_autofree char *folder =
        snapshot->has_folder || !snapshot->sources->len
            ? g_strdup(snapshot->root)
            : g_path_get_dirname(((const Source *)snapshot->sources->pdata[0])->path);
    /* During a merge the working tree descends from both heads. A shallow clone has no fork. */
    g_autofree char *fork =
        git_output(folder, NAMES("merge-base", "--", revision, "HEAD", "MERGE_HEAD"), NULL);
    if (!fork)
        fork = git_output(folder, NAMES("merge-base", "--", revision, "HEAD"), NULL);
    return snapshot_at_revision(snapshot, fork ? g_strchomp(fork) : revision, error);
}
