#include "tuner/compilers.h"

#include "base/paths.h"
#include "kernels/user/launch_unit.h"
#include "tuner/child.h"

#include <errno.h>
#include <unistd.h>

#define COMPILE_LIMIT_S 300
#define MAX_PROCESSES 32
#define WAKE_US 10000

typedef enum { BUILD_IDLE, BUILD_QUEUED, BUILD_RUNNING, BUILD_DONE } BuildState;

struct Build {
    char *key;
    char *path;
    json_t *request; /* until it is done */
    BuildState state;
    GError *failure;
};

struct Compilers {
    char *program;
    char *arch;
    char *version;
    char *folder;
    GThreadPool *threads;
    GAsyncQueue *idle; /* of Child */
    Cancel closing;
    GMutex lock; /* guards the builds' states */
    GCond finished;
    GHashTable *builds;
};

static void build_free(gpointer data)
{
    Build *build = data;
    g_free(build->key);
    g_free(build->path);
    json_decref(build->request);
    g_clear_error(&build->failure);
    g_free(build);
}

static void compile(Compilers *compilers, Build *build)
{
    g_autoptr(Child) child = g_async_queue_try_pop(compilers->idle);
    if (!child_is_alive(child)) {
        child_stop(child);
        child = child_start("the compiler", (const char *[]){compilers->program, NULL},
                            &build->failure);
    }
    if (!child)
        return;
    json_decref(child_call(child, g_steal_pointer(&build->request), COMPILE_LIMIT_S,
                           &compilers->closing, &build->failure));
    g_async_queue_push(compilers->idle, g_steal_pointer(&child));
}

static void run_build(gpointer item, gpointer pool)
{
    Compilers *compilers = pool;
    Build *build = item;
    g_mutex_lock(&compilers->lock);
    if (build->state == BUILD_QUEUED) {
        build->state = BUILD_RUNNING;
        g_mutex_unlock(&compilers->lock);
        compile(compilers, build);
        g_mutex_lock(&compilers->lock);
        build->state = BUILD_DONE;
        g_cond_broadcast(&compilers->finished);
    }
    g_mutex_unlock(&compilers->lock);
}

Compilers *compilers_new(const char *backend, const char *arch, const char *version, GError **error)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "kdeck", arch, NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0 || access(folder, W_OK) != 0)
        return fail_null(
            error, "cannot write compiled kernels to %s: %s; set XDG_CACHE_HOME to another folder",
            folder, g_strerror(errno));
    g_autofree char *program = g_strdup_printf("kdeck-%s-compiler", backend);
    /* One core stays free for the process that is timing. */
    int processes = CLAMP((int)g_get_num_processors() - 1, 2, MAX_PROCESSES);

    Compilers *compilers = g_new0(Compilers, 1);
    compilers->program = paths_helper(program);
    compilers->arch = g_strdup(arch);
    compilers->version = g_strdup(version);
    compilers->folder = g_steal_pointer(&folder);
    compilers->idle = g_async_queue_new_full((GDestroyNotify)child_stop);
    compilers->builds = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, build_free);
    compilers->threads = g_thread_pool_new(run_build, compilers, processes, FALSE, NULL);
    g_mutex_init(&compilers->lock);
    g_cond_init(&compilers->finished);
    return compilers;
}

void compilers_free(Compilers *compilers)
{
    if (!compilers)
        return;
    compilers->closing.requested = true;
    g_thread_pool_free(compilers->threads, TRUE, TRUE);
    g_async_queue_unref(compilers->idle);
    g_hash_table_unref(compilers->builds);
    g_mutex_clear(&compilers->lock);
    g_cond_clear(&compilers->finished);
    g_free(compilers->program);
    g_free(compilers->arch);
    g_free(compilers->version);
    g_free(compilers->folder);
    g_free(compilers);
}

/* Called with the lock held. */
static void enqueue(Compilers *compilers, Build *build)
{
    if (build->state != BUILD_IDLE)
        return;
    build->state = BUILD_QUEUED;
    g_thread_pool_push(compilers->threads, build, NULL);
}

Build *compilers_submit(Compilers *compilers, const json_t *launch, GError **error)
{
    const char *source = json_get_text(launch, "source");
    const char *entry = json_get_text(launch, "entry");
    g_autofree char *text = launch_unit(launch, error);
    if (!text)
        return NULL;
    g_autofree char *identity =
        g_strjoin("\n", KDECK_VERSION, compilers->version, entry, text, NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, identity, -1);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&compilers->lock);
    Build *build = g_hash_table_lookup(compilers->builds, key);
    if (!build) {
        build = g_new0(Build, 1);
        build->key = g_steal_pointer(&key);
        build->path = g_build_filename(compilers->folder, build->key, NULL);
        g_hash_table_insert(compilers->builds, build->key, build);
    }
    bool cached = g_file_test(build->path, G_FILE_TEST_EXISTS);
    /* A cache that was emptied meanwhile is filled again; a source that failed is not retried. */
    if (build->state != BUILD_RUNNING && !build->request && !build->failure) {
        build->state = cached ? BUILD_DONE : BUILD_IDLE;
        if (!cached)
            build->request =
                json_pack("{ss ss ss ss so sb}", "op", "compile", "text", text, "entry", entry,
                          "arch", compilers->arch, "output", json_text(build->path), "built_in",
                          !g_path_is_absolute(source));
    }
    enqueue(compilers, build);
    return build;
}

void compilers_drop_queue(Compilers *compilers)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&compilers->lock);
    GHashTableIter all;
    gpointer build = NULL;
    g_hash_table_iter_init(&all, compilers->builds);
    while (g_hash_table_iter_next(&all, NULL, &build))
        if (((Build *)build)->state == BUILD_QUEUED)
            ((Build *)build)->state = BUILD_IDLE;
}

bool compilers_wait(Compilers *compilers, Build *build, const Cancel *cancel, GError **error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&compilers->lock);
    enqueue(compilers, build);
    g_thread_pool_move_to_front(compilers->threads, build);
    while (build->state != BUILD_DONE) {
        if (!cancel_check(cancel, error))
            return false;
        g_cond_wait_until(&compilers->finished, &compilers->lock, g_get_monotonic_time() + WAKE_US);
    }
    return !build->failure || fail(error, "%s", build->failure->message);
}

const char *build_key(const Build *build)
{
    return build->key;
}

const char *build_path(const Build *build)
{
    return build->path;
}
