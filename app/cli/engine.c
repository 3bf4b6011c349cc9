#include "app/cli/engine.h"

#include "app/cli/output.h"

WorkloadOptions workload_options = {.seed = DEFAULT_SEED};

bool engine_open(Engine *engine, const Invocation *invocation, GError **error)
{
    engine->db = database_open(invocation->db_path, error);
    engine->session = engine->db ? session_open(invocation->device, engine->db, NULL, error) : NULL;
    if (engine->session && database_is_transient(engine->db))
        output_message("the database is inside this container and will vanish with it; "
                       "use --db or KDECK_DB to put it on a mounted volume");
    return engine->session != NULL;
}

void engine_clear(Engine *engine)
{
    session_close(engine->session);
    database_close(engine->db);
}

bool workload_apply_options(Workload *workload, GError **error)
{
    const char *cache = workload_options.cache ? workload_options.cache : "cold";
    workload->seed = (uint64_t)workload_options.seed;
    workload->hot_cache = g_ascii_strcasecmp(cache, "hot") == 0;
    return workload->hot_cache || g_ascii_strcasecmp(cache, "cold") == 0 ||
           fail(error, "--cache takes cold or hot, not '%s'", cache);
}

char *device_title(const Device *device)
{
    if (device->target.simulated)
        return g_strdup_printf("%s (%s; simulated)", device->id, device->name);
    return g_strdup_printf("%s (%s, %s, %d CUs)", device->id, device->name, device->target.arch,
                           device->target.cu_count);
}

const char *reading(const char *format, double value)
{
    static char texts[12][32];
    static size_t next;
    if (isnan(value))
        return "-";
    char *text = texts[next++ % G_N_ELEMENTS(texts)];
    g_snprintf(text, sizeof texts[0], format, value);
    return text;
}

char *telemetry_line(const Telemetry *telemetry)
{
    return g_strdup_printf(
        "power %s of %s, heat %s, clock %s, busy %s, memory %s, %s",
        reading("%.0f W", telemetry->power_w), reading("%.0f W", telemetry->power_cap_w),
        reading("%.0f C", telemetry->temperature_c), reading("%.0f MHz", telemetry->clock_mhz),
        reading("%.0f%%", telemetry->busy_percent),
        reading("%.1f GB", telemetry->memory_used_bytes / 1e9), telemetry_throttle_text(telemetry));
}

void warn_about(const Result *result)
{
    if (result->shared_gpu)
        output_message(
            "another process was using the GPU, so this time is flagged and will not be exported");
}
