/* The entry point of a worker library. */
#pragma once

#include <stdint.h>

/* python/kdeck_host.py repeats these three types. */
typedef enum {
    HOST_WARM_UP, /* prepare, compile and run for the first time on this copy */
    HOST_RUN,     /* enqueue, as it is to be timed */
    HOST_DELIVER, /* enqueue, and also bring results that it makes elsewhere to the outputs */
    HOST_RELEASE, /* no graph needs the call's memory any more */
} HostAction;

typedef enum { HOST_DONE, HOST_UNSUPPORTED, HOST_COMPILE_ERROR, HOST_RAISED } HostOutcome;

typedef struct {
    HostAction action;
    int copy;
    const char *call;       /* JSON; its address tells calls apart until their release */
    uint8_t *const *spaces; /* where each Space starts */
    void *stream;
    double hang_limit_s;
    const char *message; /* set by a host that fails, and valid until its next step */
} HostStep;

/* How a host runs a plan's callback step. */
typedef HostOutcome (*HostCallback)(HostStep *step);

/* Serves kdeck on the standard streams. `callback` is NULL for a host that has none. */
int kdeck_worker_serve(HostCallback callback);
