#include "tuner/rotation.h"

#include <glib.h>

#define CACHE_MULTIPLE 3
#define MAX_COPIES 256
/* Long enough that the few microseconds between two graphs stay under 1% of a sample. */
#define SAMPLE_US 500
/* A launch's length is guessed, not measured, so that every contender gets the same graph. */
#define GUESSED_LAUNCH_US 1.5
#define GUESSED_BYTES_PER_US 3e6

Rotation rotation_for(const RotationNeeds *needs)
{
    if (needs->simulated)
        return (Rotation){.copies = 1, .launches = 1};
    double launch_us =
        GUESSED_LAUNCH_US + fmax(needs->touched_bytes / GUESSED_BYTES_PER_US, needs->compute_us);
    double launches = ceil(SAMPLE_US / launch_us);
    if (needs->hot_cache)
        return (Rotation){.copies = 1, .launches = (int)launches};

    int64_t cold_bytes = CACHE_MULTIPLE * needs->cache_bytes;
    double wanted = ceil((double)cold_bytes / needs->touched_bytes);
    double affordable = floor(needs->spare_bytes / (double)needs->image_bytes);
    double copies = CLAMP(MAX(wanted, 2), 1, CLAMP(affordable, 1, MAX_COPIES));
    if (copies < wanted)
        return (Rotation){
            .copies = (int)copies, .launches = (int)copies, .evict_bytes = cold_bytes};
    return (Rotation){.copies = (int)copies, .launches = (int)(ceil(launches / copies) * copies)};
}
