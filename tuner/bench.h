/* kdeck's tuned kernel against its rivals: the peers, and the user's own variants. */
#pragma once

#include "tuner/session.h"

/*
 * Tunes kdeck and each of the rivals, which are Variants, and then times the best of each
 * interleaved. Gives {"shape", "text", "floor_us", "shared_gpu", "kdeck": side, "rivals": {name:
 * side}}. A side has "config", "status" and "message"; if it is right, "time_us" and "floor_share";
 * and if kdeck is right too, kdeck's "speedup" over it and whether that "differs" from 1.
 */
json_t *bench_shape(Session *session, const Workload *workload, const GPtrArray *rivals,
                    bool afresh, const Watcher *watcher, GError **error);

/*
 * Geometric means for each "group" of such rows: [{"name", "shapes", "kdeck", "rivals": {name:
 * mean}, "best_rival": mean}]. A mean covers only the "shapes" on which both sides were right.
 */
json_t *bench_summarise(const json_t *rows);
