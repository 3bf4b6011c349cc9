/* A config on a rig. What goes wrong with it ends up in its result; only other failures are errors.
 */
#pragma once

#include "tuner/rig.h"

typedef struct {
    Config config;
    Program *program; /* NULL if the config does not apply */
    Result *result;
} Contender;

/* Says what the result is of; nothing is verified or measured yet. */
void result_begin(Result *result, const Device *device, const Workload *workload,
                  const Config *config, Purpose purpose);

/* Fills in `result`, which stays the caller's, and starts compiling. */
Contender contender_enter(Rig *rig, const Config *config, Purpose purpose, Result *result);
void contender_clear(Contender *contender);

/* An array of Contender that clears its members. */
GArray *contenders_new(void);

static inline bool contender_is_ok(const Contender *contender)
{
    return contender->result->status == STATUS_OK;
}

bool contenders_any_ok(const Contender *contenders, int count);

typedef enum {
    VERIFY_ON_DEVICE, /* and on the host only to explain a failure */
    VERIFY_ON_HOST,
} VerifyDepth;

bool contender_verify(Rig *rig, Contender *contender, VerifyDepth depth, const Watcher *watcher,
                      GError **error);

/* Adds samples to each contender that is still ok, and updates its time. Returns how many those
 * are, or -1. */
int contenders_time(Rig *rig, Contender *const *contenders, int count, int rounds,
                    const Watcher *watcher, GError **error);
