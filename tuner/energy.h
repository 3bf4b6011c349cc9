/*
 * Energy per call. The power sensor covers the whole GPU and lags by up to a second, so it says
 * nothing of contenders that are interleaved. Each gets the GPU to itself until the sensor settles.
 */
#pragma once

#include "tuner/session.h"

#define ENERGY_SETTLING_S 1.2
#define ENERGY_STRETCH_S 2.0

/* One batch of calls, made back to back. */
typedef struct {
    double end_s; /* since the stretch began */
    Moment moment;
} EnergyBatch;

/* Of the whole GPU, its idle draw included. Both figures are NaN if they are not known. */
typedef struct {
    double call_j;
    double power_w;
    bool hot_cache;
} Energy;

Energy energy_missing(void);

/* Missing if the stretch is too short, lacks power readings, or shared the GPU. */
Energy energy_of_stretch(const EnergyBatch *batches, int count);

/*
 * Verifies each config and gives it a stretch; one that fails has its energy missing. The readings
 * come through on_result, as a candidate's. Nothing is saved.
 */
bool energy_measure(Session *session, const Workload *workload, const Config *configs, int count,
                    const Watcher *watcher, Energy *energies, GError **error);
