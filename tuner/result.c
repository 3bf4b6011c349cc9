#include "tuner/result.h"

static const char *const status_names[] = {
    "ok", "wrong", "fault", "timeout", "compile_error", "unsupported", NULL};
static const char *const purpose_names[] = {"run", "candidate", "winner", NULL};

const char *status_name(Status status)
{
    return status_names[status];
}

const char *purpose_name(Purpose purpose)
{
    return purpose_names[purpose];
}

static int name_number(const char *const *names, const char *name)
{
    int number = 0;
    while (names[number + 1] && !g_str_equal(names[number], name))
        number++;
    return number;
}

void result_clear(Result *result)
{
    *result = (Result){.verdict.worst_ulps = NAN,
                       .time_us = {NAN, NAN, NAN},
                       .floor_us = NAN,
                       .flop = NAN,
                       .bytes = NAN};
}

/* Appends to an array of fixed capacity, dropping the oldest members if need be. */
static void append_latest(void *array, int *count, int capacity, const void *items, int added,
                          size_t size)
{
    int kept = MIN(*count, capacity - added);
    memmove(array, (char *)array + (size_t)(*count - kept) * size, (size_t)kept * size);
    memcpy((char *)array + (size_t)kept * size, items, (size_t)added * size);
    *count = kept + added;
}

void result_add_samples(Result *result, const double *samples_us, int count,
                        const Telemetry *telemetry)
{
    Moment moment = {stats_median(samples_us, count).median, *telemetry};
    append_latest(result->samples_us, &result->sample_count, MAX_SAMPLES, samples_us, count,
                  sizeof(double));
    append_latest(result->moments, &result->moment_count, MAX_MOMENTS, &moment, 1, sizeof moment);
    result->time_us = stats_median(result->samples_us, result->sample_count);
    result->shared_gpu |= telemetry->processes > 1;
}

Estimate result_speedup(const Result *baseline, const Result *result)
{
    int pairs = MIN(baseline->sample_count, result->sample_count);
    return stats_speedup(baseline->samples_us + baseline->sample_count - pairs,
                         result->samples_us + result->sample_count - pairs, pairs);
}

double result_tflops(const Result *result)
{
    return result->flop / result->time_us.median / 1e6;
}

double result_gbps(const Result *result)
{
    return result->bytes / result->time_us.median / 1e3;
}

double result_floor_share(const Result *result)
{
    return result->floor_us / result->time_us.median;
}

Telemetry result_telemetry(const Result *result)
{
    return result->moment_count ? result->moments[result->moment_count - 1].telemetry
                                : telemetry_missing();
}

static json_t *kernels_to_json(const Result *result)
{
    json_t *list = json_array();
    for (const KernelUse *use = result->kernels; use < result->kernels + result->kernel_count;
         use++)
        json_array_append_new(list, json_pack("{so so so so}", "name", json_text(use->name),
                                              "registers", json_measure(use->registers),
                                              "shared_bytes", json_measure(use->shared_bytes),
                                              "spill_bytes", json_measure(use->spill_bytes)));
    return list;
}

void result_read_kernels(Result *result, const json_t *list)
{
    result->kernel_count = (int)MIN(json_array_size(list), MAX_KERNELS);
    for (int i = 0; i < result->kernel_count; i++) {
        const json_t *item = json_array_get(list, (size_t)i);
        KernelUse *use = &result->kernels[i];
        g_strlcpy(use->name, json_get_text(item, "name"), sizeof use->name);
        use->registers = json_get_measure(item, "registers");
        use->shared_bytes = json_get_measure(item, "shared_bytes");
        use->spill_bytes = json_get_measure(item, "spill_bytes");
    }
}

/* "T=16,dtype=f16" as {"T": 16, "dtype": "f16"}, which needs no family: that may have been a
 * user's. */
static json_t *shape_object(const char *text)
{
    json_t *object = json_object();
    g_auto(GStrv) words = g_strsplit_set(text, ",=", -1);
    for (char **word = words; word[0] && word[1]; word += 2) {
        gint64 size = 0;
        bool is_size = g_ascii_string_to_signed(word[1], 10, 0, G_MAXINT64, &size, NULL);
        json_object_set_new(object, word[0], is_size ? json_integer(size) : json_text(word[1]));
    }
    return object;
}

json_t *result_summary_json(const Result *result)
{
    Telemetry telemetry = result_telemetry(result);
    json_t *json =
        json_pack("{so so so so ss so}", "family", json_text(result->family), "shape",
                  shape_object(result->fields), "device", device_to_json(&result->device), "config",
                  json_text(result->config), "status", status_name(result->status), "message",
                  json_text(result->message));
    json_object_del(json_object_get(json, "device"), "telemetry");
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"time_us", json_measure(result->time_us.median)},
        {"time_low_us", json_measure(result->time_us.low)},
        {"time_high_us", json_measure(result->time_us.high)},
        {"floor_us", json_measure(result->floor_us)},
        {"tflops", json_measure(result_tflops(result))},
        {"gbps", json_measure(result_gbps(result))},
        {"flop", json_measure(result->flop)},
        {"bytes", json_measure(result->bytes)},
        {"compute_bound", json_boolean(result->compute_bound)},
        {"converged", json_boolean(result->converged)},
        {"shared_gpu", json_boolean(result->shared_gpu)},
        {"cache", json_string(result->hot_cache ? "hot" : "cold")},
        {"seed", json_integer((json_int_t)result->seed)},
        {"verdict", verdict_to_json(&result->verdict)},
        {"kernels", kernels_to_json(result)},
        {"telemetry", telemetry_to_json(&telemetry)},
        {"purpose", json_string(purpose_name(result->purpose))},
        {"when", json_integer(result->when)},
        {"kdeck_version", json_text(result->kdeck_version)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(json, members[i].key, members[i].value);
    return json;
}

json_t *result_to_json(const Result *result)
{
    json_t *samples = json_array();
    for (int i = 0; i < result->sample_count; i++)
        json_array_append_new(samples, json_measure(result->samples_us[i]));
    json_t *moments = json_array();
    for (int i = 0; i < result->moment_count; i++) {
        json_t *moment = telemetry_to_json(&result->moments[i].telemetry);
        json_object_set_new(moment, "time_us", json_measure(result->moments[i].time_us));
        json_array_append_new(moments, moment);
    }
    json_t *json = result_summary_json(result);
    json_object_del(json, "telemetry");
    json_object_update_new(json,
                           json_pack("{so so ss so so}", "shape_text", json_text(result->shape),
                                     "fields_text", json_text(result->fields), "plan_hash",
                                     result->plan_hash, "samples_us", samples, "moments", moments));
    return json;
}

static void read_series(const json_t *json, Result *result)
{
    const json_t *samples = json_object_get(json, "samples_us");
    result->sample_count = (int)MIN(json_array_size(samples), MAX_SAMPLES);
    for (int i = 0; i < result->sample_count; i++)
        result->samples_us[i] = json_number_value(json_array_get(samples, (size_t)i));
    const json_t *moments = json_object_get(json, "moments");
    result->moment_count = (int)MIN(json_array_size(moments), MAX_MOMENTS);
    for (int i = 0; i < result->moment_count; i++) {
        const json_t *moment = json_array_get(moments, (size_t)i);
        result->moments[i] =
            (Moment){json_get_measure(moment, "time_us"), telemetry_from_json(moment)};
    }
}

#define READ_TEXT(member, key)                                                                     \
    g_strlcpy(result->member, json_get_text(json, key), sizeof result->member)

void result_from_json(const json_t *json, Result *result)
{
    *result = (Result){
        .when = json_get_integer(json, "when"),
        .purpose = (Purpose)name_number(purpose_names, json_get_text(json, "purpose")),
        .device = device_from_json(json_object_get(json, "device")),
        .seed = (uint64_t)json_get_integer(json, "seed"),
        .hot_cache = g_str_equal(json_get_text(json, "cache"), "hot"),
        .status = (Status)name_number(status_names, json_get_text(json, "status")),
        .verdict = verdict_from_json(json_object_get(json, "verdict")),
        .time_us = {json_get_measure(json, "time_us"), json_get_measure(json, "time_low_us"),
                    json_get_measure(json, "time_high_us")},
        .converged = json_get_flag(json, "converged"),
        .shared_gpu = json_get_flag(json, "shared_gpu"),
        .floor_us = json_get_measure(json, "floor_us"),
        .compute_bound = json_get_flag(json, "compute_bound"),
        .flop = json_get_measure(json, "flop"),
        .bytes = json_get_measure(json, "bytes"),
    };
    READ_TEXT(family, "family");
    READ_TEXT(shape, "shape_text");
    READ_TEXT(config, "config");
    READ_TEXT(plan_hash, "plan_hash");
    READ_TEXT(kdeck_version, "kdeck_version");
    READ_TEXT(message, "message");
    READ_TEXT(fields, "fields_text");
    result_read_kernels(result, json_object_get(json, "kernels"));
    read_series(json, result);
}
