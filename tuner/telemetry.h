/* One reading of a device's sensors. */
#pragma once

#include <jansson.h>

enum { THROTTLE_POWER = 1, THROTTLE_HEAT = 2, THROTTLE_OTHER = 4 };

/* A field is NaN where the device lacks the reading. */
typedef struct {
    double power_w, power_cap_w, temperature_c, clock_mhz, memory_clock_mhz, busy_percent;
    double memory_used_bytes, memory_total_bytes;
    double throttle;  /* a set of THROTTLE_ bits */
    double processes; /* how many hold this GPU for compute, ours included */
} Telemetry;

Telemetry telemetry_missing(void);

/* An object keyed by the field names, with null for a missing reading. */
json_t *telemetry_to_json(const Telemetry *telemetry);
Telemetry telemetry_from_json(const json_t *object);

/* "not throttled", or a phrase such as "throttled by power"; "throttling unknown" if missing. */
const char *telemetry_throttle_text(const Telemetry *telemetry);
