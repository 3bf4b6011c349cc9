#include "tuner/worker/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static gpointer end_with_parent(gpointer descriptor)
{
    /* With no events asked for, only the closing of the pipe wakes it. */
    while (poll(&(struct pollfd){.fd = GPOINTER_TO_INT(descriptor)}, 1, -1) <= 0)
        continue;
    _exit(0);
}

static json_t *answer(const Operation *operations, const char *line, GError **error)
{
    g_autoptr(json_t) request = json_loads(line, 0, NULL);
    for (const Operation *operation = operations; operation->name; operation++)
        if (g_str_equal(operation->name, json_get_text(request, "op")))
            return operation->answer(request, error);
    return fail_null(error, "not a request: %.100s", line);
}

int serve(const Operation *operations)
{
    /* Kernels and libraries may print and read; none of that may mix with the protocol. */
    FILE *requests = fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r");
    FILE *replies = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!requests || !replies || !freopen("/dev/null", "r", stdin) ||
        dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return 1;
    /* A faulting candidate is routine, and its core would be as large as the buffers. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    g_thread_unref(g_thread_new("parent", end_with_parent, GINT_TO_POINTER(fileno(requests))));

    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, requests) > 0) {
        g_autoptr(GError) error = NULL;
        g_autoptr(json_t) reply = answer(operations, line, &error);
        if (!reply)
            reply = json_pack("{so si}", "error", json_text(error->message), "code",
                              error->domain == KDECK_ERROR ? error->code : KDECK_ERROR_FAILED);
        json_dumpf(reply, replies, JSON_COMPACT);
        fputc('\n', replies);
        fflush(replies);
    }
    _exit(0);
}

uint8_t *serve_map(const char *path, int64_t bytes, GError **error)
{
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    void *memory = descriptor < 0 ? MAP_FAILED
                                  : mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
                                         descriptor, 0);
    if (memory == MAP_FAILED)
        (void)fail(error, "cannot map the shared memory %s: %s", path, g_strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return memory == MAP_FAILED ? NULL : memory;
}
