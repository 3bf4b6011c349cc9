#include "tuner/child.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define POLL_MS 10
/* A child that answers this soon after a cancellation is kept, which saves starting another. */
#define CANCEL_GRACE_US 250000
#define LAST_WORDS_BYTES 1200
#define LOG_TAIL_BYTES 16384
/* A child that finds itself hung says where, and exits with this. */
#define HUNG_STATUS 124

struct Child {
    char *role;
    GPid pid; /* 0 once it is gone */
    FILE *requests;
    int replies;
    int log; /* what it wrote to standard error since the latest request */
};

/* Keeps the terminal's signals and output away from the child. */
static void detach(G_GNUC_UNUSED gpointer unused)
{
    setsid();
}

Child *child_start(const char *role, const char *const *argv, GError **error)
{
    g_autoptr(Child) child = g_new0(Child, 1);
    child->role = g_strdup(role);
    child->replies = -1;
    child->log = memfd_create("kdeck-log", MFD_CLOEXEC);
    fcntl(child->log, F_SETFL, O_APPEND);

    /* OpenMP threads that spin while idle would take cores from the compilers. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "OMP_WAIT_POLICY", "passive", FALSE);
    /* References call the BLAS from threads of their own. */
    environment = g_environ_setenv(environment, "OPENBLAS_NUM_THREADS", "1", TRUE);
    int requests = -1;
    if (!g_spawn_async_with_pipes_and_fds(NULL, argv, (const char *const *)environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                                              G_SPAWN_CLOEXEC_PIPES,
                                          detach, NULL, -1, -1, child->log, NULL, NULL, 0,
                                          &child->pid, &requests, &child->replies, NULL, error))
        return NULL;
    child->requests = fdopen(requests, "w");
    return g_steal_pointer(&child);
}

/* Returns its wait status. */
static int reap(Child *child)
{
    int status = 0;
    kill(-child->pid, SIGKILL);
    waitpid(child->pid, &status, 0);
    child->pid = 0;
    return status;
}

void child_stop(Child *child)
{
    if (!child)
        return;
    if (child->pid)
        reap(child);
    if (child->requests)
        fclose(child->requests);
    if (child->replies >= 0)
        close(child->replies);
    close(child->log);
    g_free(child->role);
    g_free(child);
}

bool child_is_alive(const Child *child)
{
    return child && child->pid && poll(&(struct pollfd){.fd = child->replies}, 1, 0) == 0;
}

void child_send(Child *child, json_t *request)
{
    if (ftruncate(child->log, 0) == 0 && json_dumpf(request, child->requests, JSON_COMPACT) == 0) {
        fputc('\n', child->requests);
        fflush(child->requests);
    }
    json_decref(request);
}

static char *last_words(const Child *child)
{
    char tail[LOG_TAIL_BYTES + 1] = "";
    off_t size = lseek(child->log, 0, SEEK_END);
    if (pread(child->log, tail, LOG_TAIL_BYTES, MAX(size - LOG_TAIL_BYTES, 0)) <= 0)
        return g_strdup("");
    /* Python ends the trace of a crash with a list that would crowd it out. */
    char *list = g_strrstr(tail, "\nExtension modules:");
    if (list)
        *list = '\0';
    size_t length = strlen(tail);
    return g_strstrip(g_strdup(tail + length - MIN(length, LAST_WORDS_BYTES)));
}

static void report_death(Child *child, GError **error)
{
    /* Its pipe can close a moment before it has an exit status. */
    siginfo_t ended = {0};
    for (int tries = 0; tries < 100 && !ended.si_pid; tries++)
        if (waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            !ended.si_pid)
            g_usleep(POLL_MS * 1000UL);
    int status = reap(child);

    g_autofree char *words = last_words(child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == HUNG_STATUS) {
        g_set_error(error, KDECK_ERROR, KDECK_ERROR_TIMEOUT, "%s hung: %s", child->role, words);
        return;
    }
    g_autofree char *how = WIFSIGNALED(status)
                               ? g_strdup_printf("crashed (%s)", g_strsignal(WTERMSIG(status)))
                               : g_strdup_printf("exited with status %d", WEXITSTATUS(status));
    g_set_error(error, KDECK_ERROR, KDECK_ERROR_CRASHED, "%s %s%s%s", child->role, how,
                *words ? ": " : "", words);
}

static bool read_line(Child *child, GString *line, double limit_s, const Cancel *cancel,
                      GError **error)
{
    gint64 deadline = g_get_monotonic_time() + (gint64)(limit_s * G_USEC_PER_SEC);
    while (line->len == 0 || line->str[line->len - 1] != '\n') {
        if (poll(&(struct pollfd){.fd = child->replies, .events = POLLIN}, 1, POLL_MS) > 0) {
            char chunk[16384];
            ssize_t count = read(child->replies, chunk, sizeof chunk);
            if (count <= 0) {
                report_death(child, error);
                return false;
            }
            g_string_append_len(line, chunk, count);
            continue;
        }
        if (cancel_requested(cancel))
            deadline = MIN(deadline, g_get_monotonic_time() + CANCEL_GRACE_US);
        if (g_get_monotonic_time() > deadline) {
            reap(child);
            if (cancel_check(cancel, error))
                g_set_error(error, KDECK_ERROR, KDECK_ERROR_TIMEOUT,
                            "%s hung: no answer within %.3g s", child->role, limit_s);
            return false;
        }
    }
    return true;
}

json_t *child_receive(Child *child, double limit_s, const Cancel *cancel, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (!read_line(child, line, limit_s, cancel, error))
        return NULL;
    g_autoptr(json_t) reply = json_loads(line->str, 0, NULL);
    if (!reply) {
        reap(child);
        return fail_null(error, "%s answered with something other than JSON: %.200s", child->role,
                         line->str);
    }
    if (json_object_get(reply, "error")) {
        g_set_error_literal(error, KDECK_ERROR, (int)json_get_integer(reply, "code"),
                            json_get_text(reply, "error"));
        return NULL;
    }
    return g_steal_pointer(&reply);
}

json_t *child_call(Child *child, json_t *request, double limit_s, const Cancel *cancel,
                   GError **error)
{
    child_send(child, request);
    return child_receive(child, limit_s, cancel, error);
}
