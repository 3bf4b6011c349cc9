/* How many copies of the buffers a timed graph goes through, so that each launch finds a cold
 * cache. */
#pragma once

#include "kernels/family.h"

typedef struct {
    int copies;
    int launches; /* in one graph, a multiple of the copies */
    int64_t
        evict_bytes; /* read before each sample, when the copies alone do not outgrow the cache */
} Rotation;

typedef struct {
    double touched_bytes; /* by one launch */
    double compute_us;    /* the least that its arithmetic takes */
    int64_t image_bytes;
    double spare_bytes; /* what the device can give to copies */
    int64_t cache_bytes;
    bool hot_cache;
    bool simulated;
} RotationNeeds;

Rotation rotation_for(const RotationNeeds *needs);
