/* A write meets a fault at each of its system calls in turn. This program's versions of them win.
 */
#include "store/db/journal.h"
#include "store/tables/change.h"
#include "tests/unit/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILES 3
#define OLD "header\nrow 1\nrow 2\n"
#define NEW "header\nrow 2\n"
#define MEDDLED "header\nrow 1\nrow 2\nrow 3\n"

typedef enum { FAULT_KILL, FAULT_FULL_DISK, FAULT_MEDDLE } Fault;
enum { WROTE, REFUSED, NO_FAULT_MET, KILLED };

static Fault fault;
static int calls_left = -1; /* until the fault; negative in the parent */
static bool fault_met;
static char *paths[FILES], *db_path;

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    fputs(text, file);
    fclose(file);
}

static bool holds(const char *path, const char *text)
{
    g_autofree char *contents = NULL;
    return g_file_get_contents(path, &contents, NULL, NULL) && g_str_equal(contents, text);
}

/* True if the call is to fail. */
static bool meets_fault(void)
{
    if (!fault_met && (calls_left < 0 || calls_left-- > 0))
        return false;
    if (fault == FAULT_KILL)
        raise(SIGKILL);
    if (fault == FAULT_MEDDLE && !fault_met)
        put(paths[FILES - 1], MEDDLED);
    fault_met = true;
    errno = ENOSPC;
    return fault == FAULT_FULL_DISK;
}

/* Half at a time, so that a fault also meets a file that is partly written. */
ssize_t write(int fd, const void *buf, size_t n)
{
    return meets_fault() ? -1 : syscall(SYS_write, fd, buf, calls_left < 0 ? n : (n + 1) / 2);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return meets_fault() ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}

/* A killed process loses nothing that the kernel has, so there is no need to wait for the disk. */
int fsync(G_GNUC_UNUSED int fd)
{
    return meets_fault() ? -1 : 0;
}

int fdatasync(int fildes)
{
    return fsync(fildes);
}

/* No check can see an edit that comes between it and the rename. */
int rename(const char *old, const char *new)
{
    return fault != FAULT_MEDDLE && meets_fault() ? -1 : renameat(AT_FDCWD, old, AT_FDCWD, new);
}

static int write_in_child(int calls)
{
    g_autoptr(GBytes) before = g_bytes_new_static(OLD, strlen(OLD));
    g_autoptr(GBytes) after = g_bytes_new_static(NEW, strlen(NEW));
    g_autoptr(Change) change = change_new();
    for (int i = 0; i < FILES; i++) {
        put(paths[i], OLD);
        change_set(change, paths[i], paths[i], before, after);
    }
    g_unlink(db_path);
    database_close(database_open(db_path, NULL));
    pid_t child = fork();
    if (child == 0) {
        Database *db = database_open(db_path, NULL);
        calls_left = calls;
        bool ok = change_write(change, db, "test", NULL);
        _exit(!fault_met ? NO_FAULT_MET : ok ? WROTE : REFUSED);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFEXITED(status) || WTERMSIG(status) == SIGKILL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED;
}

static void undo_all(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Database) db = database_open(db_path, &error);
    assert_no_error(error);
    g_autoptr(GPtrArray) entries = journal_entries(db, NULL, NULL);
    EACH (const JournalEntry, entry, entries)
        assert_true(change_undo(db, entry->id, NULL));
}

static void survives(Fault kind)
{
    fault = kind;
    int calls = 0, half_done = 0;
    for (int outcome; (outcome = write_in_child(calls)) != NO_FAULT_MET; calls++) {
        int written = 0;
        for (int i = 0; i < FILES; i++) {
            assert_true(holds(paths[i], OLD) || holds(paths[i], NEW));
            written += holds(paths[i], NEW);
        }
        assert_true(outcome != WROTE || written == FILES);
        half_done += written > 0 && written < FILES;
        undo_all();
        for (int i = 0; i < FILES; i++)
            assert_true(holds(paths[i], OLD));
    }
    assert_true(calls > 5 * FILES && half_done > 0);
}

TEST(a_kill_leaves_each_file_whole_and_can_be_undone)
{
    survives(FAULT_KILL);
}

TEST(a_full_disk_leaves_each_file_whole_and_can_be_undone)
{
    survives(FAULT_FULL_DISK);
}

TEST(an_edit_during_the_write_is_never_overwritten)
{
    fault = FAULT_MEDDLE;
    int refusals = 0;
    for (int calls = 0, outcome; (outcome = write_in_child(calls)) != NO_FAULT_MET; calls++) {
        assert_true(holds(paths[FILES - 1], MEDDLED));
        refusals += outcome == REFUSED;
    }
    assert_true(refusals > 5 * FILES);
}

TEST(nothing_is_deleted_once_the_file_of_the_kept_row_has_changed)
{
    g_autoptr(GBytes) before = g_bytes_new_static(OLD, strlen(OLD));
    g_autoptr(GBytes) after = g_bytes_new_static(NEW, strlen(NEW));
    g_autoptr(Change) change = change_new();
    change_set(change, "loser", paths[0], before, after);
    change_set(change, "winner", paths[1], before, before);
    put(paths[0], OLD);
    put(paths[1], NEW);
    g_autoptr(GError) error = NULL;
    assert_false(change_write(change, NULL, NULL, &error));
    assert_error_says(&error, "winner changed on disk");
    assert_true(holds(paths[0], OLD));
}

int main(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    db_path = g_build_filename(folder, "kdeck.db", NULL);
    for (int i = 0; i < FILES; i++)
        paths[i] = g_strdup_printf("%s/%d.csv", folder, i);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kill_leaves_each_file_whole_and_can_be_undone),
        cmocka_unit_test(a_full_disk_leaves_each_file_whole_and_can_be_undone),
        cmocka_unit_test(an_edit_during_the_write_is_never_overwritten),
        cmocka_unit_test(nothing_is_deleted_once_the_file_of_the_kept_row_has_changed),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (int i = 0; i < FILES; i++)
        g_unlink(paths[i]);
    g_unlink(db_path);
    g_rmdir(folder);
    return failures;
}
