/* What the commands that run kernels share: options, the session, and how results are printed. */
#pragma once

#include "app/cli/command.h"
#include "tuner/session.h"

typedef struct {
    Database *db;
    Session *session;
} Engine;

bool engine_open(Engine *engine, const Invocation *invocation, GError **error);
void engine_clear(Engine *engine);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Engine, engine_clear)

typedef struct {
    char *cache;
    gint64 seed;
} WorkloadOptions;

extern WorkloadOptions workload_options;

#define WORKLOAD_OPTIONS                                                                           \
    {"cache",                                                                                      \
     0,                                                                                            \
     0,                                                                                            \
     G_OPTION_ARG_STRING,                                                                          \
     &workload_options.cache,                                                                      \
     "cold (the default), or hot to reuse one set of buffers",                                     \
     "STATE"},                                                                                     \
    {                                                                                              \
        "seed", 0, 0, G_OPTION_ARG_INT64, &workload_options.seed,                                  \
            "For the random inputs (default: 1)", "N"                                              \
    }

/* Sets the seed and the cache state from the options. */
bool workload_apply_options(Workload *workload, GError **error);

/* "cuda:0 (NVIDIA H100, sm_90a, 132 CUs)" */
char *device_title(const Device *device);

/* A reading with its unit, or a dash if it is missing. The text lasts until a dozen more are made.
 */
const char *reading(const char *format, double value) G_GNUC_FORMAT(1);

char *telemetry_line(const Telemetry *telemetry);

/* Says so on standard error if a result was taken on a shared GPU. */
void warn_about(const Result *result);
