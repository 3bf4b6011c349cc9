/* The devices of this machine. */
#pragma once

#include "kernels/family.h"
#include "tuner/cancel.h"
#include "tuner/telemetry.h"

typedef struct {
    char id[24]; /* hip:0, cuda:1, cpu, cpu:wave32 */
    char name[96];
    char versions[192]; /* of the runtime, the driver and the compiler */
    Target target;
    int64_t memory_bytes;
    int64_t cache_bytes; /* of the last level */
    Telemetry telemetry; /* when it was listed */
} Device;

typedef struct {
    GArray *devices; /* of Device: GPUs first */
    GStrv notes;     /* why a kind of device, or its telemetry, is missing */
} DeviceList;

/* Asks every worker, which can take a second. */
DeviceList *devices_list(void);
void devices_free(DeviceList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceList, devices_free)

/* Whether no other process held the device when it was listed. */
bool device_is_idle(const Device *device);

json_t *device_to_json(const Device *device);
Device device_from_json(const json_t *json);
