#include "tuner/telemetry.h"

#include <stddef.h>

#include "base/json.h"

static const struct {
    const char *key;
    size_t offset;
    gboolean whole;
} fields[] = {
    {"power_w", offsetof(Telemetry, power_w), FALSE},
    {"power_cap_w", offsetof(Telemetry, power_cap_w), FALSE},
    {"temperature_c", offsetof(Telemetry, temperature_c), FALSE},
    {"clock_mhz", offsetof(Telemetry, clock_mhz), FALSE},
    {"memory_clock_mhz", offsetof(Telemetry, memory_clock_mhz), FALSE},
    {"busy_percent", offsetof(Telemetry, busy_percent), FALSE},
    {"memory_used_bytes", offsetof(Telemetry, memory_used_bytes), TRUE},
    {"memory_total_bytes", offsetof(Telemetry, memory_total_bytes), TRUE},
    {"throttle", offsetof(Telemetry, throttle), TRUE},
    {"processes", offsetof(Telemetry, processes), TRUE},
};
G_STATIC_ASSERT(G_N_ELEMENTS(fields) == sizeof(Telemetry) / sizeof(double));

Telemetry telemetry_missing(void)
{
    return telemetry_from_json(NULL);
}

json_t *telemetry_to_json(const Telemetry *telemetry)
{
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        double value = G_STRUCT_MEMBER(double, telemetry, fields[i].offset);
        gboolean whole = fields[i].whole && isfinite(value);
        json_object_set_new(object, fields[i].key,
                            whole ? json_integer(llround(value)) : json_measure(value));
    }
    return object;
}

Telemetry telemetry_from_json(const json_t *object)
{
    Telemetry telemetry = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        G_STRUCT_MEMBER(double, &telemetry, fields[i].offset) =
            json_get_measure(object, fields[i].key);
    return telemetry;
}

const char *telemetry_throttle_text(const Telemetry *telemetry)
{
    if (isnan(telemetry->throttle))
        return "throttling unknown";
    long reasons = lround(telemetry->throttle);
    if (reasons & THROTTLE_POWER)
        return reasons & THROTTLE_HEAT ? "throttled by power and heat" : "throttled by power";
    if (reasons & THROTTLE_HEAT)
        return "throttled by heat";
    return reasons ? "throttled" : "not throttled";
}
