#include "tuner/bench.h"

#include "kernels/shape.h"
#include "tuner/measure.h"
#include "tuner/tune.h"

/* The tuned config; or the default if none is right, so that measuring it shows why. */
static bool find_best(Session *session, const Workload *workload, const Variant *rival, bool afresh,
                      const Watcher *watcher, Config *config, GError **error)
{
    const Family *family = workload->family;
    const Target *target = &session_device(session)->target;
    if (rival)
        *config = config_default(family, rival, &workload->shape, target);
    else if (!config_preferred(family, &workload->shape, target, config, error))
        return false;
    if (rival && variant_param_count(rival) == 0)
        return true;
    TuneOptions options = {.variant = rival, .built_in_only = true, .afresh = afresh};
    g_autofree Tuning *tuning = g_new(Tuning, 1);
    return tune(session, workload, &options, watcher, tuning, error) &&
           (!tuning->has_winner ||
            config_parse(family, &workload->shape, target, tuning->winner.config, config, error));
}

static json_t *side_to_json(const Result *side, const Result *kdeck)
{
    json_t *json = json_pack("{so ss so}", "config", json_text(side->config), "status",
                             status_name(side->status), "message", json_text(side->message));
    if (side->status != STATUS_OK)
        return json;
    json_object_set_new(json, "time_us", json_measure(side->time_us.median));
    json_object_set_new(json, "floor_share", json_measure(result_floor_share(side)));
    if (side != kdeck && kdeck->status == STATUS_OK) {
        Estimate speedup = result_speedup(side, kdeck);
        json_object_update_new(
            json, json_pack("{so so so sb}", "speedup", json_measure(speedup.median), "speedup_low",
                            json_measure(speedup.low), "speedup_high", json_measure(speedup.high),
                            "differs", stats_differs(speedup)));
    }
    return json;
}

json_t *bench_shape(Session *session, const Workload *workload, const GPtrArray *rivals,
                    bool afresh, const Watcher *watcher, GError **error)
{
    /* kdeck comes last, so that the winner on record is its own. */
    int count = (int)rivals->len + 1;
    g_autofree Config *configs = g_new(Config, count);
    g_autofree Result *results = g_new(Result, count);
    for (int i = 0; i < count; i++)
        if (!find_best(session, workload, i < count - 1 ? rivals->pdata[i] : NULL, afresh, watcher,
                       &configs[i], error))
            return NULL;
    if (!measure(session, workload, configs, count, MEASURE_ONCE, watcher, results, error))
        return NULL;

    const Result *kdeck = &results[count - 1];
    json_t *sides = json_object();
    for (int i = 0; i < count - 1; i++)
        json_object_set_new(sides, configs[i].variant->name, side_to_json(&results[i], kdeck));
    return json_pack("{so ss so sb so so}", "shape",
                     shape_to_json(workload->family, &workload->shape), "text", kdeck->shape,
                     "floor_us", json_measure(kdeck->floor_us), "shared_gpu", kdeck->shared_gpu,
                     "kdeck", side_to_json(kdeck, kdeck), "rivals", sides);
}

/* Takes a side into a running geometric mean. */
static void accumulate(json_t *mean, const json_t *side)
{
    static const char *const figures[] = {"speedup", "floor_share"};
    double count = (double)json_get_integer(mean, "shapes") + 1;
    json_object_set_new(mean, "shapes", json_integer((json_int_t)count));
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        double value = json_get_measure(side, figures[i]);
        double before = count > 1 ? json_get_measure(mean, figures[i]) : value;
        if (!isnan(value))
            json_object_set_new(mean, figures[i],
                                json_measure(before * pow(value / before, 1 / count)));
    }
}

static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static void add_row(json_t *group, const json_t *row)
{
    json_object_set_new(group, "shapes", json_integer(json_get_integer(group, "shapes") + 1));
    const json_t *kdeck = json_object_get(row, "kdeck");
    if (json_object_get(kdeck, "time_us"))
        accumulate(member(group, "kdeck"), kdeck);
    const json_t *best = NULL;
    const char *name = NULL;
    json_t *side = NULL;
    json_object_foreach (json_object_get(row, "rivals"), name, side) {
        if (!json_object_get(side, "speedup"))
            continue;
        accumulate(member(member(group, "rivals"), name), side);
        if (!best || json_get_measure(side, "speedup") < json_get_measure(best, "speedup"))
            best = side;
    }
    if (best)
        accumulate(member(group, "best_rival"), best);
}

json_t *bench_summarise(const json_t *rows)
{
    g_autoptr(json_t) by_name = json_object();
    json_t *groups = json_array();
    size_t index = 0;
    json_t *row = NULL;
    json_array_foreach (rows, index, row) {
        json_t *group = member(by_name, json_get_text(row, "group"));
        if (json_object_size(group) == 0) {
            json_object_set(group, "name", json_object_get(row, "group"));
            json_array_append(groups, group);
        }
        add_row(group, row);
    }
    return groups;
}
