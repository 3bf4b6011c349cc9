/* Slow work, on a thread of its own, so that no key waits for it. */
#pragma once

#include "tuner/cancel.h"

typedef struct Job Job;

/* A thread that does its jobs one after another. */
typedef struct Lane Lane;

typedef struct {
    /* On the lane's thread. It may use `data`, and nothing that the main thread changes. */
    bool (*work)(Job *job, void *data, GError **error);
    /* On the main thread, after all that the job posted; also when it was cancelled. Optional. */
    void (*finish)(void *data, const GError *error);
    GDestroyNotify free;
} JobKind;

/* `changed` is called on the main thread after each post and each finish. */
Lane *lane_new(void (*changed)(void *data), void *data);

/* Asks the lane's jobs to stop. Jobs that never look, such as a write, still run to their end. */
void lane_cancel(Lane *lane);

/* Waits for the jobs. What they posted and was not yet delivered is dropped. */
void lane_free(Lane *lane);

/* The job stays valid until its `finish` returns. */
Job *job_start(Lane *lane, const JobKind *kind, void *data);
void job_cancel(Job *job);
const Cancel *job_cancellation(const Job *job);

/* From `work`: calls `deliver` on the main thread with the job's data, then frees the news. */
void job_post(Job *job, void (*deliver)(void *data, void *news), void *news, GDestroyNotify free);
