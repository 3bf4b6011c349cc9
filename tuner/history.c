#include "tuner/history.h"

#include "kernels/shape.h"

static RunKey key_for(const char *family, const char *shape, const Device *device, bool hot_cache)
{
    return (RunKey){family,   shape, device->name, device->target.arch, device->target.cu_count,
                    hot_cache};
}

bool history_save(Database *db, Result *result, GError **error)
{
    g_autoptr(json_t) document = result_to_json(result);
    RunRow row = {.key = key_for(result->family, result->shape, &result->device, result->hot_cache),
                  .purpose = purpose_name(result->purpose),
                  .config = result->config,
                  .plan_hash = result->plan_hash,
                  .status = status_name(result->status),
                  .time_us = result->time_us.median,
                  .shared_gpu = result->shared_gpu,
                  .document = document};
    return runs_add(db, &row, &result->id, error);
}

bool history_load(Database *db, int64_t id, Result *result, GError **error)
{
    g_autoptr(json_t) document = runs_document(db, id, error);
    if (!document)
        return false;
    result_from_json(document, result);
    result->id = id;
    return true;
}

bool history_winner(Database *db, const Device *device, const Workload *workload, Config *config,
                    Result *result)
{
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    RunKey key = key_for(workload->family->name, shape, device, workload->hot_cache);
    int64_t id = runs_latest(db, &key, purpose_name(PURPOSE_WINNER), NULL);
    g_autofree Result *winner = g_new(Result, 1);
    if (!id || runs_refutation(db, id) || !history_load(db, id, winner, NULL) ||
        !config_parse(workload->family, &workload->shape, &device->target, winner->config, config,
                      NULL))
        return false;
    if (result)
        *result = *winner;
    return true;
}

bool history_winner_stands(Database *db, int64_t id, const Result *winner, GError **error)
{
    return !runs_refutation(db, id) ||
           fail(
               error,
               "the winner of %s %s, %s, gave a wrong result in a later run; tune that shape again",
               winner->family, winner->shape, winner->config);
}

bool history_best_config(Database *db, const Device *device, const Workload *workload,
                         Config *config, GError **error)
{
    return history_winner(db, device, workload, config, NULL) ||
           config_preferred(workload->family, &workload->shape, &device->target, config, error);
}

bool history_recall(Database *db, Result *result)
{
    RunKey key = key_for(result->family, result->shape, &result->device, result->hot_cache);
    int64_t id = runs_latest(db, &key, purpose_name(PURPOSE_CANDIDATE), result->plan_hash);
    int64_t refutation = runs_refutation(db, id);
    g_autofree Result *earlier = g_new(Result, 1);
    /* Wrong with one seed is wrong. A timing on a shared GPU says little, and a compiler may have
     * failed for want of disk or memory. */
    if (!id || !history_load(db, refutation ? refutation : id, earlier, NULL) ||
        (earlier->status != STATUS_WRONG && earlier->seed != result->seed) || earlier->shared_gpu ||
        earlier->status == STATUS_COMPILE_ERROR || earlier->status == STATUS_UNSUPPORTED)
        return false;
    g_strlcpy(earlier->config, result->config, sizeof earlier->config);
    earlier->purpose = result->purpose;
    *result = *earlier;
    return true;
}
