/* A device's worker as kdeck sees it. One that has died is started again by the next call. */
#pragma once

#include "tuner/child.h"
#include "tuner/device.h"

typedef struct WorkerLink WorkerLink;

/* A NULL id means the first idle GPU, else the first GPU, else the CPU. */
WorkerLink *worker_link_open(const char *device_id, const Cancel *cancel, GError **error);
void worker_link_close(WorkerLink *link);

const Device *worker_link_device(const WorkerLink *link);
const char *worker_link_backend(const WorkerLink *link);

/* Starts a worker if there is none. Each one has a number of its own; 0 on failure. */
int worker_link_ensure(WorkerLink *link, const Cancel *cancel, GError **error);

/* Has the next worker, and later ones, run inside Python. */
void worker_link_use_python(WorkerLink *link);

/* For a worker whose GPU context a fault has spoiled. */
void worker_link_discard(WorkerLink *link);

json_t *worker_link_call(WorkerLink *link, json_t *request, double limit_s, const Cancel *cancel,
                         GError **error);

/* Takes no GPU context, so that watching a GPU does not count as using it. */
Telemetry worker_link_telemetry(WorkerLink *link);
