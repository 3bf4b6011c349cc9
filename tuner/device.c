#include "tuner/device.h"

#include "kernels/target.h"
#include "tuner/backend.h"

DeviceList *devices_list(void)
{
    DeviceList *list = g_new(DeviceList, 1);
    list->devices = g_array_new(FALSE, FALSE, sizeof(Device));
    g_autoptr(GStrvBuilder) notes = g_strv_builder_new();
    for (const Backend *backend = backends; backend->name; backend++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Child) worker = backend_start_worker(backend, &error);
        if (!worker || !backend_devices(backend, worker, list->devices, notes, NULL, &error)) {
            g_prefix_error(&error, "%s: ", backend->name);
            g_strv_builder_add(notes, error->message);
        }
    }
    list->notes = g_strv_builder_end(notes);
    return list;
}

void devices_free(DeviceList *list)
{
    if (!list)
        return;
    g_array_unref(list->devices);
    g_strfreev(list->notes);
    g_free(list);
}

bool device_is_idle(const Device *device)
{
    return !(device->telemetry.processes > 0 || device->telemetry.busy_percent > 5);
}

json_t *device_to_json(const Device *device)
{
    json_t *json = json_pack("{ss so}", "id", device->id, "name", json_text(device->name));
    json_object_update_new(json, target_to_json(&device->target));
    json_object_update_new(
        json, json_pack("{sb sI sI so so}", "simulated", device->target.simulated, "memory_bytes",
                        (json_int_t)device->memory_bytes, "cache_bytes",
                        (json_int_t)device->cache_bytes, "versions", json_text(device->versions),
                        "telemetry", telemetry_to_json(&device->telemetry)));
    return json;
}

Device device_from_json(const json_t *json)
{
    Device device = {.target = target_from_json(json),
                     .memory_bytes = json_get_integer(json, "memory_bytes"),
                     .cache_bytes = json_get_integer(json, "cache_bytes"),
                     .telemetry = telemetry_from_json(json_object_get(json, "telemetry"))};
    device.target.simulated |= json_get_flag(json, "simulated");
    g_strlcpy(device.id, json_get_text(json, "id"), sizeof device.id);
    g_strlcpy(device.name, json_get_text(json, "name"), sizeof device.name);
    g_strlcpy(device.versions, json_get_text(json, "versions"), sizeof device.versions);
    return device;
}
