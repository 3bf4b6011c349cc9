/*
 * A session is one device with the child processes that serve it. Every call that takes one blocks
 * until it is done or cancelled, and one thread at a time may use it.
 */
#pragma once

#include "kernels/config.h"
#include "store/db/database.h"
#include "tuner/result.h"

#define DEFAULT_SEED 1

typedef struct Session Session;

/* A shape of a family, with the inputs and the cache state to run it on. */
typedef struct {
    const Family *family;
    Shape shape;
    uint64_t seed;
    bool hot_cache;
} Workload;

/* How the caller follows and stops a piece of work. Each member is optional, the whole is not. */
typedef struct {
    const Cancel *cancel;
    /* What is being done, such as "compiling", and how much of the whole is done (NaN if unknown).
     */
    void (*on_stage)(const char *stage, double fraction, void *data);
    /* A result that is new or has changed. `index` tells the configs of one call apart. */
    void (*on_result)(int index, const Result *result, void *data);
    void *data;
} Watcher;

/* A NULL id means the first idle GPU, else the first GPU, else the CPU. Results are saved in `db`.
 */
Session *session_open(const char *device_id, Database *db, const Cancel *cancel, GError **error);
void session_close(Session *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Session, session_close)

const Device *session_device(const Session *session);
Database *session_database(const Session *session);

/* A fresh reading, for when nothing runs. */
Telemetry session_telemetry(Session *session);
