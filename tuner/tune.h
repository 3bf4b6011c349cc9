/* Finding the fastest right config for a shape. */
#pragma once

#include "tuner/session.h"

typedef struct {
    const Variant *variant; /* NULL for all of the family's but its peers */
    bool built_in_only;
    bool afresh;    /* time again the configs that an earlier tuning saved */
    int candidates; /* how many to try where variants estimate their times; 0 for the usual 32 */
} TuneOptions;

typedef struct {
    int configs;
    int reused; /* from an earlier tuning */
    int by_status[STATUS_UNSUPPORTED + 1];
    bool has_winner; /* false if no config was right */
    Result winner;
    char still_best[192]; /* an earlier winner of another variant that is faster, and so stays */
    double default_us;    /* the untuned default, timed beside the winner; NaN if it failed */
    double seconds;
} Tuning;

/*
 * Every config is reported through on_result, rejected ones too, and a finalist again with its
 * better estimate. Each result is saved as it comes, so a tuning that is cut off resumes.
 */
bool tune(Session *session, const Workload *workload, const TuneOptions *options,
          const Watcher *watcher, Tuning *tuning, GError **error);
