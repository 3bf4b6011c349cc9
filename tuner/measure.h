/* Verifying and timing configs. */
#pragma once

#include "tuner/session.h"

typedef enum {
    MEASURE_ONCE, /* until the times are known well enough */
    MEASURE_LIVE, /* until cancelled, which is then no error; on_result comes ten times a second */
} MeasureMode;

/*
 * Verifies each config on the host, times those that pass interleaved with each other and the
 * floor, and saves the results. A config that fails has that in its Result; false means that
 * nothing could be run, as for a shape too large for the device.
 */
bool measure(Session *session, const Workload *workload, const Config *configs, int count,
             MeasureMode mode, const Watcher *watcher, Result *results, GError **error);
