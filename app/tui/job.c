#include "app/tui/job.h"

struct Lane {
    GThreadPool *thread;
    GAsyncQueue *posts;
    GSource *wakeup;
    GPtrArray *jobs; /* started and not yet finished */
    void (*changed)(void *data);
    void *changed_data;
};

struct Job {
    Lane *lane;
    const JobKind *kind;
    void *data;
    GError *error;
    Cancel cancel;
};

typedef struct {
    Job *job;
    void (*deliver)(void *data, void *news); /* NULL marks the end of the job */
    void *news;
    GDestroyNotify free;
} Post;

static void free_post(void *data)
{
    Post *post = data;
    if (post->free)
        post->free(post->news);
    g_free(post);
}

static void free_job(void *data)
{
    Job *job = data;
    if (job->kind->free)
        job->kind->free(job->data);
    g_clear_error(&job->error);
    g_free(job);
}

void job_post(Job *job, void (*deliver)(void *data, void *news), void *news, GDestroyNotify free)
{
    Lane *lane = job->lane;
    Post post = {job, deliver, news, free};
    g_async_queue_push(lane->posts, g_memdup2(&post, sizeof post));
    g_source_set_ready_time(lane->wakeup, 0);
}

static void run_job(void *data, G_GNUC_UNUSED void *unused)
{
    Job *job = data;
    job->kind->work(job, job->data, &job->error);
    job_post(job, NULL, NULL, NULL);
}

static void finish_job(Job *job)
{
    if (job->kind->finish)
        job->kind->finish(job->data, job->error);
    g_ptr_array_remove(job->lane->jobs, job);
}

static gboolean deliver_posts(void *data)
{
    Lane *lane = data;
    g_source_set_ready_time(lane->wakeup, -1);
    /* Only those that are there now, so that a talkative job cannot keep keys waiting. */
    for (int left = g_async_queue_length(lane->posts); left > 0; left--) {
        Post *post = g_async_queue_pop(lane->posts);
        if (post->deliver)
            post->deliver(post->job->data, post->news);
        else
            finish_job(post->job);
        free_post(post);
    }
    lane->changed(lane->changed_data);
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch(G_GNUC_UNUSED GSource *source, GSourceFunc callback, void *data)
{
    return callback(data);
}

Lane *lane_new(void (*changed)(void *data), void *data)
{
    static GSourceFuncs wakeup_functions = {.dispatch = dispatch};
    Lane *lane = g_new(Lane, 1);
    /* An exclusive thread lives as long as the lane, and so do the processes that it starts. */
    *lane = (Lane){.thread = g_thread_pool_new(run_job, NULL, 1, TRUE, NULL),
                   .posts = g_async_queue_new_full(free_post),
                   .wakeup = g_source_new(&wakeup_functions, sizeof(GSource)),
                   .jobs = g_ptr_array_new_with_free_func(free_job),
                   .changed = changed,
                   .changed_data = data};
    g_source_set_callback(lane->wakeup, deliver_posts, lane, NULL);
    g_source_attach(lane->wakeup, NULL);
    return lane;
}

void lane_cancel(Lane *lane)
{
    for (guint i = 0; i < lane->jobs->len; i++)
        job_cancel(lane->jobs->pdata[i]);
}

void lane_free(Lane *lane)
{
    g_thread_pool_free(lane->thread, FALSE, TRUE);
    g_source_destroy(lane->wakeup);
    g_source_unref(lane->wakeup);
    g_async_queue_unref(lane->posts);
    g_ptr_array_unref(lane->jobs);
    g_free(lane);
}

Job *job_start(Lane *lane, const JobKind *kind, void *data)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.lane = lane, .kind = kind, .data = data};
    g_ptr_array_add(lane->jobs, job);
    g_thread_pool_push(lane->thread, job, NULL);
    return job;
}

void job_cancel(Job *job)
{
    job->cancel.requested = true;
}

const Cancel *job_cancellation(const Job *job)
{
    return &job->cancel;
}
