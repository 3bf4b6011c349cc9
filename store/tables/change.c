#include "store/tables/change.h"

#include "store/db/journal.h"
#include "store/tables/sheet.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not ending in .csv, so aiter never reads what a killed write leaves behind. */
#define STAGED_FORMAT "%s/.%s.kdeck-new"

/* A file's new contents, complete on the disk beside it. */
typedef struct {
    const FileChange *file;
    char *target; /* behind any symbolic link */
    char *folder;
    char *staged;
} Staging;

static void file_change_free(gpointer data)
{
    FileChange *file = data;
    g_free(file->name);
    g_free(file->path);
    g_bytes_unref(file->before);
    g_bytes_unref(file->after);
    g_free(file);
}

Change *change_new(void)
{
    Change *change = g_new(Change, 1);
    change->files = g_ptr_array_new_with_free_func(file_change_free);
    return change;
}

void change_free(Change *change)
{
    if (change)
        g_ptr_array_unref(change->files);
    g_free(change);
}

void change_set(Change *change, const char *name, const char *path, GBytes *before, GBytes *after)
{
    FileChange *file = NULL;
    EACH (FileChange, known, change->files)
        if (g_str_equal(known->path, path))
            file = known;
    if (!file) {
        file = g_new(FileChange, 1);
        *file = (FileChange){.name = g_strdup(name),
                             .path = g_strdup(path),
                             .before = before ? g_bytes_ref(before) : NULL};
        g_ptr_array_add(change->files, file);
    }
    g_autoptr(GBytes) replaced = file->after;
    file->after = after ? g_bytes_ref(after) : NULL;
}

static bool read_if_present(const char *path, GBytes **bytes, GError **error)
{
    return !g_file_test(path, G_FILE_TEST_EXISTS) || (*bytes = sheet_read_bytes(path, error));
}

bool change_overwrite(Change *change, const char *path, GBytes *after, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GBytes) before = NULL;
    if (!read_if_present(absolute, &before, error))
        return false;
    change_set(change, path, absolute, before, after);
    return true;
}

static bool same_bytes(GBytes *a, GBytes *b)
{
    return a == b || (a && b && g_bytes_equal(a, b));
}

bool file_change_is_edit(const FileChange *file)
{
    return !same_bytes(file->before, file->after);
}

int change_count_edits(const Change *change)
{
    int count = 0;
    EACH (const FileChange, file, change->files)
        count += file_change_is_edit(file);
    return count;
}

static bool is_unchanged(const FileChange *file, GError **error)
{
    g_autoptr(GBytes) now = NULL;
    return read_if_present(file->path, &now, error) &&
           (same_bytes(now, file->before) ||
            fail(error, "%s changed on disk since it was read, and was left alone", file->name));
}

static bool all_unchanged(const Change *change, GError **error)
{
    EACH (const FileChange, file, change->files)
        if (!is_unchanged(file, error))
            return false;
    return true;
}

static bool cannot_write(const Staging *staging, GError **error)
{
    return fail(error, "cannot write %s: %s", staging->file->name, g_strerror(errno));
}

static bool write_all(int fd, GBytes *bytes)
{
    gsize left = 0;
    const char *at = g_bytes_get_data(bytes, &left);
    while (left > 0) {
        ssize_t written = write(fd, at, left);
        if (written < 0 && errno != EINTR)
            return false;
        at += MAX(written, 0);
        left -= (gsize)MAX(written, 0);
    }
    return fsync(fd) == 0;
}

/* A new file goes to the folder's owner where it can, as root in a container would want. */
static bool copy_ownership(int fd, const Staging *staging, GError **error)
{
    struct stat old;
    bool exists = staging->file->before != NULL;
    if (stat(exists ? staging->target : staging->folder, &old) != 0 ||
        (exists && access(staging->target, W_OK) != 0))
        return cannot_write(staging, error);
    if ((exists || geteuid() == 0) && fchown(fd, old.st_uid, old.st_gid) != 0 && exists)
        return fail(error, "cannot replace %s and keep its owner: %s", staging->file->name,
                    g_strerror(errno));
    return !exists || fchmod(fd, old.st_mode & ALLPERMS) == 0 || cannot_write(staging, error);
}

/* g_file_set_contents would replace one file before the next is known to fit, and lose the owner.
 */
static bool stage(Staging *staging, GError **error)
{
    if (!staging->file->after)
        return true;
    g_autofree char *file_name = g_path_get_basename(staging->target);
    staging->staged = g_strdup_printf(STAGED_FORMAT, staging->folder, file_name);
    g_unlink(staging->staged);
    int fd = open(staging->staged, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return cannot_write(staging, error);
    bool ok = copy_ownership(fd, staging, error) &&
              (write_all(fd, staging->file->after) || cannot_write(staging, error));
    return (close(fd) == 0 || (ok && cannot_write(staging, error))) && ok;
}

static bool put_in_place(Staging *staging, GError **error)
{
    if (!is_unchanged(staging->file, error))
        return false;
    if ((staging->staged ? g_rename(staging->staged, staging->target) : g_unlink(staging->target)))
        return cannot_write(staging, error);
    g_clear_pointer(&staging->staged, g_free);
    int folder = open(staging->folder, O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

static void staging_free(gpointer data)
{
    Staging *staging = data;
    if (staging->staged)
        g_unlink(staging->staged);
    g_free(staging->staged);
    g_free(staging->folder);
    g_free(staging->target);
    g_free(staging);
}

static GPtrArray *plan_stagings(const Change *change)
{
    GPtrArray *stagings = g_ptr_array_new_with_free_func(staging_free);
    EACH (const FileChange, file, change->files) {
        if (!file_change_is_edit(file))
            continue;
        Staging *staging = g_new0(Staging, 1);
        char *real = realpath(file->path, NULL);
        staging->file = file;
        staging->target = real ? real : g_strdup(file->path);
        staging->folder = g_path_get_dirname(staging->target);
        g_mkdir_with_parents(staging->folder, 0777);
        g_ptr_array_add(stagings, staging);
    }
    return stagings;
}

/* Keeps other kdecks out of the tree, where the file system can lock a folder. */
static int lock_tree(const Staging *staging)
{
    bool is_model = g_str_has_suffix(staging->folder, "/model_configs");
    g_autofree char *top = g_canonicalize_filename(is_model ? ".." : ".", staging->folder);
    int fd = open(top, O_RDONLY | O_CLOEXEC);
    if (fd >= 0)
        flock(fd, LOCK_EX);
    return fd;
}

static bool enter_in_journal(const GPtrArray *stagings, Database *db, const char *message,
                             int64_t *entry_id, GError **error)
{
    if (!database_begin(db, error))
        return false;
    bool ok = journal_add_entry(db, message, entry_id, error);
    EACH (const Staging, staging, stagings) {
        const FileChange *file = staging->file;
        ok = ok && journal_add_file(db, *entry_id, file->path, file->before, file->after, error);
    }
    return database_end(db, ok, error);
}

static bool write_locked(const Change *change, const GPtrArray *stagings, Database *db,
                         const char *message, GError **error)
{
    if (!all_unchanged(change, error))
        return false;
    EACH (Staging, staging, stagings)
        if (!stage(staging, error))
            return false;
    int64_t entry_id = 0;
    if (db && !enter_in_journal(stagings, db, message, &entry_id, error))
        return false;
    /* The journal may have waited long for another process. */
    guint written = 0;
    if (all_unchanged(change, error))
        while (written < stagings->len && put_in_place(stagings->pdata[written], error))
            written++;
    if (db && written == 0)
        journal_remove(db, entry_id, NULL);
    else if (db && written < stagings->len)
        g_prefix_error(error,
                       "stopped after %u of %u files, which `kdeck undo` restores: ", written,
                       stagings->len);
    return written == stagings->len;
}

bool change_write(const Change *change, Database *db, const char *message, GError **error)
{
    GPtrArray *stagings = plan_stagings(change);
    int lock = stagings->len ? lock_tree(stagings->pdata[0]) : -1;
    bool ok = !stagings->len || write_locked(change, stagings, db, message, error);
    g_ptr_array_unref(stagings);
    if (lock >= 0)
        close(lock);
    return ok;
}

bool change_undo(Database *db, int64_t entry_id, GError **error)
{
    g_autoptr(GPtrArray) files = journal_files(db, entry_id, error);
    if (!files)
        return false;
    g_autoptr(Change) reverse = change_new();
    for (guint i = files->len; i-- > 0;) {
        const JournalFile *file = files->pdata[i];
        g_autoptr(GBytes) now = NULL;
        if (!read_if_present(file->path, &now, error))
            return false;
        /* A write or an undo that was cut short leaves some files as they were. */
        if (!same_bytes(now, file->after) && !same_bytes(now, file->before))
            return fail(error,
                        "%s has changed since kdeck wrote it, and undoing would lose that; "
                        "nothing was restored",
                        file->path);
        change_set(reverse, file->path, file->path, now, file->before);
    }
    return change_write(reverse, NULL, NULL, error) && journal_remove(db, entry_id, error);
}
