#include "tuner/energy.h"

#include "tuner/contender.h"

#define BATCH_S 0.1
#define FIRST_ROUNDS 3
#define LEAST_SETTLED_S 0.5

Energy energy_missing(void)
{
    return (Energy){.call_j = NAN, .power_w = NAN};
}

Energy energy_of_stretch(const EnergyBatch *batches, int count)
{
    double seconds = 0, joules = 0, calls = 0;
    for (int i = 0; i < count; i++) {
        const Moment *moment = &batches[i].moment;
        if (moment->telemetry.processes > 1)
            return energy_missing();
        double length_s = batches[i].end_s - fmax(i ? batches[i - 1].end_s : 0, ENERGY_SETTLING_S);
        if (length_s <= 0 || isnan(moment->telemetry.power_w))
            continue;
        seconds += length_s;
        joules += length_s * moment->telemetry.power_w;
        calls += length_s * G_USEC_PER_SEC / moment->time_us;
    }
    if (seconds < LEAST_SETTLED_S)
        return energy_missing();
    return (Energy){.call_j = joules / calls, .power_w = joules / seconds};
}

static bool run_stretch(Rig *rig, Contender *contender, int index, int count,
                        const Watcher *watcher, Energy *energy, GError **error)
{
    const Result *result = contender->result;
    g_autoptr(GArray) batches = g_array_new(FALSE, FALSE, sizeof(EnergyBatch));
    g_autoptr(GTimer) timer = NULL;
    double start_s = 0;
    for (int rounds = FIRST_ROUNDS; start_s < ENERGY_STRETCH_S;) {
        watcher_stage(watcher, "measuring energy", (index + start_s / ENERGY_STRETCH_S) / count);
        int survivors = contenders_time(rig, &contender, 1, rounds, watcher, error);
        if (survivors <= 0)
            return survivors == 0;
        /* The first batch also builds the graph, while the GPU idles. */
        if (!timer) {
            timer = g_timer_new();
            continue;
        }
        EnergyBatch batch = {g_timer_elapsed(timer, NULL),
                             result->moments[result->moment_count - 1]};
        g_array_append_val(batches, batch);
        watcher_result(watcher, index, result);
        rounds = (int)CLAMP(rounds * BATCH_S / (batch.end_s - start_s), 1, MAX_SAMPLES);
        start_s = batch.end_s;
    }
    *energy = energy_of_stretch((const EnergyBatch *)batches->data, (int)batches->len);
    energy->hot_cache = rig_fixture(rig)->workload.hot_cache;
    return true;
}

/* A small shape is kept cold by flushing the cache, which would draw more than the kernel does. */
static Rig *open_rig(Session *session, Workload workload, const Watcher *watcher, GError **error)
{
    Rig *rig = session_rig(session, &workload, watcher, error);
    if (!rig || !rig_load(rig, watcher, error))
        return NULL;
    workload.hot_cache |= rig_flushes_cache(rig);
    return session_rig(session, &workload, watcher, error);
}

bool energy_measure(Session *session, const Workload *workload, const Config *configs, int count,
                    const Watcher *watcher, Energy *energies, GError **error)
{
    Rig *rig = open_rig(session, *workload, watcher, error);
    g_autofree Result *result = g_new(Result, 1);
    bool ok = rig != NULL;
    for (int i = 0; ok && i < count; i++) {
        energies[i] = energy_missing();
        Contender contender = contender_enter(rig, &configs[i], PURPOSE_CANDIDATE, result);
        ok = contender_verify(rig, &contender, VERIFY_ON_DEVICE, watcher, error) &&
             run_stretch(rig, &contender, i, count, watcher, &energies[i], error);
        contender_clear(&contender);
    }
    return ok;
}
