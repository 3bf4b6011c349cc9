/* The worker's operations. It knows buffers and plans, and nothing of families. */
#include "tuner/worker/worker.h"

#include "tuner/worker/device/sensors.h"
#include "tuner/worker/executor.h"
#include "tuner/worker/sampler.h"
#include "tuner/worker/serve.h"
#include "tuner/worker/stopwatch.h"

#include <sys/mman.h>

static Stage stage;
static GHashTable *executables; /* by key */
static uint8_t *shared;
static int64_t reference_bytes;

static json_t *describe_device(const GpuFacts *facts, GError **sensor_failure)
{
    g_autoptr(Sensors) sensors = *facts->pci_bus_id && !*sensor_failure
                                     ? sensors_open(facts->pci_bus_id, sensor_failure)
                                     : NULL;
    Telemetry telemetry = sensors ? sensors_read(sensors) : telemetry_missing();
    return json_pack("{ss so ss si si si sI sI so so}", "id", facts->id, "name",
                     json_text(facts->name), "gfx", facts->arch, "lanes", facts->lanes, "cu_num",
                     facts->cu_count, "shared_bytes", facts->shared_bytes, "memory_bytes",
                     (json_int_t)facts->memory_bytes, "cache_bytes", (json_int_t)facts->cache_bytes,
                     "versions", json_text(facts->versions), "telemetry",
                     telemetry_to_json(&telemetry));
}

static json_t *answer_devices(G_GNUC_UNUSED const json_t *request, GError **error)
{
    int count = gpu_count(error);
    g_autoptr(json_t) devices = json_array();
    g_autoptr(GError) sensor_failure = NULL;
    for (int i = 0; i < count; i++) {
        GpuFacts facts;
        if (!gpu_describe(i, &facts, error))
            return NULL;
        json_array_append_new(devices, describe_device(&facts, &sensor_failure));
    }
    g_prefix_error(&sensor_failure, "no telemetry: ");
    return count ? json_pack("{sO so*}", "devices", devices, "note",
                             sensor_failure ? json_text(sensor_failure->message) : NULL)
                 : NULL;
}

static bool watch_device(const json_t *request, GError **error)
{
    static GpuFacts facts;
    if (!*facts.id &&
        !(gpu_count(error) && gpu_describe((int)json_get_integer(request, "index"), &facts, error)))
        return false;
    sampler_start(facts.pci_bus_id);
    return true;
}

static json_t *answer_telemetry(const json_t *request, GError **error)
{
    if (!watch_device(request, error))
        return NULL;
    Telemetry telemetry = sampler_latest();
    return telemetry_to_json(&telemetry);
}

static json_t *answer_open(const json_t *request, GError **error)
{
    return gpu_count(error) && gpu_open((int)json_get_integer(request, "index"), error) &&
                   watch_device(request, error)
               ? json_object()
               : NULL;
}

static void unload(void)
{
    g_hash_table_remove_all(executables);
    g_clear_pointer(&stage.reference, gpu_free);
    g_clear_pointer(&stage.copies, gpu_free);
    if (shared)
        munmap(g_steal_pointer(&shared), (size_t)(reference_bytes + stage.image_bytes));
}

static json_t *answer_unload(G_GNUC_UNUSED const json_t *request, GError **error)
{
    unload();
    int64_t bytes = 0;
    return gpu_free_bytes(&bytes, error) ? json_pack("{sI}", "free_bytes", (json_int_t)bytes)
                                         : NULL;
}

static json_t *answer_load(const json_t *request, GError **error)
{
    unload();
    reference_bytes = json_get_integer(request, "reference_bytes");
    stage.image_bytes = json_get_integer(request, "image_bytes");
    stage.copy_count = (int)json_get_integer(request, "copies");
    stage.launches = (int)json_get_integer(request, "launches");
    bool ok = (shared = serve_map(json_get_text(request, "memory"),
                                  reference_bytes + stage.image_bytes, error)) &&
              (stage.reference = gpu_allocate(reference_bytes, error)) &&
              (stage.copies = gpu_allocate(stage.copy_count * stage.image_bytes, error)) &&
              gpu_upload(stage.reference, shared, reference_bytes, error);
    for (int i = 0; ok && i < stage.copy_count; i++)
        ok = gpu_copy(stage.copies + i * stage.image_bytes, stage.reference, stage.image_bytes,
                      error);
    return ok ? json_object() : NULL;
}

static gboolean is_unwanted(gpointer key, G_GNUC_UNUSED gpointer executable, gpointer programs)
{
    for (size_t i = 0; i < json_array_size(programs); i++)
        if (g_str_equal(key, json_get_text(json_array_get(programs, i), "key")))
            return FALSE;
    return TRUE;
}

static json_t *answer_install(const json_t *request, GError **error)
{
    json_t *programs = json_object_get(request, "programs");
    stage.hang_limit_s = json_get_measure(request, "hang_limit_s");
    g_hash_table_foreach_remove(executables, is_unwanted, programs);
    g_autoptr(json_t) kernels = json_array();
    size_t index = 0;
    json_t *program = NULL;
    json_array_foreach (programs, index, program) {
        const char *key = json_get_text(program, "key");
        Executable *executable = g_hash_table_lookup(executables, key);
        if (!executable && (executable = executable_new(program, &stage, error)))
            g_hash_table_insert(executables, g_strdup(key), executable);
        if (!executable)
            return NULL;
        json_array_append_new(kernels, executable_kernels(executable));
    }
    return json_pack("{sO}", "kernels", kernels);
}

static Executable *installed(const json_t *key, GError **error)
{
    Executable *executable = g_hash_table_lookup(executables, json_string_value(key));
    return executable ? executable
                      : fail_null(error, "the worker was restarted and lost its programs");
}

static json_t *answer_check(const json_t *request, GError **error)
{
    int64_t count = json_get_integer(request, "counts");
    g_autofree int64_t *counts = g_new(int64_t, count);
    Executable *program = installed(json_object_get(request, "program"), error);
    Executable *checker = program ? installed(json_object_get(request, "checker"), error) : NULL;
    if (!checker || !executable_run_fresh(program, error) ||
        !executable_enqueue(checker, 0, error) ||
        !gpu_download(counts, executable_work_space(checker), count * (int64_t)sizeof(int64_t),
                      error))
        return NULL;
    json_t *list = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer(counts[i]));
    return json_pack("{so}", "counts", list);
}

static json_t *answer_download(const json_t *request, GError **error)
{
    int64_t from = json_get_integer(request, "from");
    return gpu_download(shared + reference_bytes + from, stage.copies + from,
                        stage.image_bytes - from, error)
               ? json_object()
               : NULL;
}

static GpuGraph *graph_of(const json_t *key, int launches, GError **error)
{
    Executable *executable = installed(key, error);
    return executable ? executable_graph(executable, launches, error) : NULL;
}

static json_t *answer_time(const json_t *request, GError **error)
{
    const json_t *keys = json_object_get(request, "programs");
    const json_t *evictor = json_object_get(request, "evictor");
    g_autofree GpuGraph **graphs = g_new(GpuGraph *, json_array_size(keys));
    Heat heat = {.graphs = graphs,
                 .count = (int)json_array_size(keys),
                 .rounds = (int)json_get_integer(request, "rounds"),
                 .warm_up = json_get_flag(request, "warm_up")};
    if (evictor && !(heat.evictor = graph_of(evictor, 1, error)))
        return NULL;
    for (int i = 0; i < heat.count; i++)
        if (!(graphs[i] = graph_of(json_array_get(keys, (size_t)i), stage.launches, error)))
            return NULL;

    g_autofree double *times_us = g_new(double, (size_t)heat.count *heat.rounds);
    if (!stopwatch_run(&heat, times_us, error))
        return NULL;
    json_t *samples = json_array();
    for (int i = 0; i < heat.count * heat.rounds; i++)
        json_array_append_new(samples, json_measure(times_us[i] / stage.launches));
    Telemetry telemetry = sampler_latest();
    return json_pack("{so so}", "samples_us", samples, "telemetry", telemetry_to_json(&telemetry));
}

int kdeck_worker_serve(HostCallback callback)
{
    static const Operation operations[] = {
        {"devices", answer_devices}, {"telemetry", answer_telemetry},
        {"open", answer_open},       {"unload", answer_unload},
        {"load", answer_load},       {"install", answer_install},
        {"check", answer_check},     {"download", answer_download},
        {"time", answer_time},       {0},
    };
    stage.callback = callback;
    executables =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)executable_free);
    return serve(operations);
}
