#include "tuner/measure.h"

#include "tuner/history.h"
#include "tuner/race.h"

bool measure(Session *session, const Workload *workload, const Config *configs, int count,
             MeasureMode mode, const Watcher *watcher, Result *results, GError **error)
{
    Rig *rig = session_rig(session, workload, watcher, error);
    if (!rig)
        return false;
    g_autoptr(GArray) entries = contenders_new();
    for (int i = 0; i < count; i++) {
        Contender contender = contender_enter(rig, &configs[i], PURPOSE_RUN, &results[i]);
        g_array_append_val(entries, contender);
    }
    Contender *contenders = (Contender *)entries->data;
    if (!rig_load(rig, watcher, error))
        return false;
    for (int i = 0; i < count; i++) {
        watcher_stage(watcher, "compiling and verifying", NAN);
        if (!contender_verify(rig, &contenders[i], VERIFY_ON_HOST, watcher, error))
            return false;
        watcher_result(watcher, i, &results[i]);
    }

    watcher_stage(watcher, "timing", NAN);
    g_autoptr(GError) stop = NULL;
    if (!race(rig, contenders, count, mode, watcher, &stop) &&
        !(mode == MEASURE_LIVE && g_error_matches(stop, KDECK_ERROR, KDECK_ERROR_CANCELLED))) {
        g_propagate_error(error, g_steal_pointer(&stop));
        return false;
    }
    for (int i = 0; i < count; i++)
        if ((results[i].status != STATUS_OK || results[i].sample_count > 0) &&
            !history_save(session_database(session), &results[i], error))
            return false;
    return true;
}
