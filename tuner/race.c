#include "tuner/race.h"

#define FIRST_ROUNDS 3
#define LIVE_BATCH_S 0.1
#define ONCE_BATCH_S 0.03
#define ENOUGH_SAMPLES 15
#define ENOUGH_SPREAD 0.003
/* Long enough for the sensors to be read under load. */
#define SHORTEST_S 0.11
#define LONGEST_S 1.0
#define LONGEST_SIMULATED_S 0.05

static bool is_converged(const Result *result)
{
    return result->sample_count >= ENOUGH_SAMPLES && stats_spread(result->time_us) <= ENOUGH_SPREAD;
}

/* Returns whether every time is known well enough. */
static bool report(Rig *rig, Contender *contenders, int count, const Result *floor,
                   const Watcher *watcher)
{
    bool converged = true;
    double compute_us = rig_compute_floor_us(rig);
    for (int i = 0; i < count; i++) {
        Result *result = contenders[i].result;
        if (contender_is_ok(&contenders[i])) {
            result->compute_bound = compute_us > floor->time_us.median;
            result->floor_us = result->compute_bound ? compute_us : floor->time_us.median;
            result->converged = is_converged(result);
            converged &= result->converged;
        }
        watcher_result(watcher, i, result);
    }
    return converged;
}

bool race(Rig *rig, Contender *contenders, int count, MeasureMode mode, const Watcher *watcher,
          GError **error)
{
    if (!contenders_any_ok(contenders, count))
        return true;
    g_autofree Result *floor_result = g_new(Result, 1);
    result_clear(floor_result);
    Contender floor = {.program = (Program *)rig_floor(rig, watcher, error),
                       .result = floor_result};
    if (!floor.program)
        return false;
    g_autofree Contender **field = g_new(Contender *, count + 1);
    for (int i = 0; i <= count; i++)
        field[i] = i < count ? &contenders[i] : &floor;

    bool simulated = rig_device(rig)->target.simulated;
    double batch_s = mode == MEASURE_LIVE ? LIVE_BATCH_S : ONCE_BATCH_S;
    int rounds = simulated ? 1 : FIRST_ROUNDS;
    g_autoptr(GTimer) timer = g_timer_new();
    while (contenders_any_ok(contenders, count)) {
        double start_s = g_timer_elapsed(timer, NULL);
        if (contenders_time(rig, field, count + 1, rounds, watcher, error) < 0)
            return false;
        double end_s = g_timer_elapsed(timer, NULL);
        bool converged = report(rig, contenders, count, floor_result, watcher);
        if (mode == MEASURE_ONCE && ((converged && end_s >= SHORTEST_S) ||
                                     end_s >= (simulated ? LONGEST_SIMULATED_S : LONGEST_S)))
            break;
        if (mode == MEASURE_LIVE && rounds == MAX_SAMPLES && end_s - start_s < batch_s)
            g_usleep((gulong)((batch_s - (end_s - start_s)) * G_USEC_PER_SEC));
        rounds = (int)CLAMP(rounds * batch_s / (end_s - start_s), 1, MAX_SAMPLES);
    }
    return true;
}
