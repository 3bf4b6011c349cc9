/* One workload set up on a device: it runs, checks and times programs. */
#pragma once

#include "tuner/fixture.h"
#include "tuner/program.h"
#include "tuner/worker_link.h"

typedef struct Rig Rig;

/* The session's rig for the workload: the last one if that fits, else one that is starting up. */
Rig *session_rig(Session *session, const Workload *workload, const Watcher *watcher,
                 GError **error);

/* Returns as soon as the buffers' places are known, so that kernels compile while the reference
 * works. */
Rig *rig_start(WorkerLink *link, Compilers *compilers, Child *reference, const Workload *workload,
               const Cancel *cancel, GError **error);
void rig_free(Rig *rig);

Fixture *rig_fixture(const Rig *rig);
const Device *rig_device(const Rig *rig);

/* NULL, with the reason, if the config does not apply. */
Program *rig_program(Rig *rig, const Config *config, GError **error);

/* Has the reference on a live worker. Call it before the calls below; a failure is no program's
 * fault. */
bool rig_load(Rig *rig, const Watcher *watcher, GError **error);

/* Hands programs to the worker, which forgets any others. Replies with each one's kernels. */
json_t *rig_install(Rig *rig, const Program *const *programs, int count, const Cancel *cancel,
                    GError **error);

typedef struct {
    int64_t wrong;
    int64_t changed_bytes; /* outside the outputs */
    int64_t first_changed;
} DeviceCheck;

/* Runs an installed program on fresh buffers and compares on the device. */
bool rig_check(Rig *rig, const Program *program, DeviceCheck *check, const Cancel *cancel,
               GError **error);

/* Brings the outputs of the last check to the fixture. */
bool rig_download(Rig *rig, const Cancel *cancel, GError **error);

/* Times installed programs in shuffled rounds. `samples_us` is [count][rounds]. */
bool rig_time(Rig *rig, const Program *const *programs, int count, int rounds, double *samples_us,
              Telemetry *telemetry, const Cancel *cancel, GError **error);

/* The fastest way to stream the workload's bytes, found on first use. */
const Program *rig_floor(Rig *rig, const Watcher *watcher, GError **error);

/* Whether the cache is flushed before each sample. Known once the rig is loaded. */
bool rig_flushes_cache(const Rig *rig);

/* The time of its FLOP at the device's matrix peak, or 0. */
double rig_compute_floor_us(const Rig *rig);

void watcher_stage(const Watcher *watcher, const char *stage, double fraction);
void watcher_result(const Watcher *watcher, int index, const Result *result);
