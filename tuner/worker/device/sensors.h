/* A GPU's sensors, read through the vendor's management library. Reading needs no GPU context, so
 * it can tell whether a GPU is idle before kdeck touches it. */
#pragma once

#include "base/error.h"
#include "tuner/telemetry.h"

typedef struct Sensors Sensors;

/* `pci_bus_id` is "domain:bus:device.function" in hexadecimal, as HIP and CUDA print it. */
Sensors *sensors_open(const char *pci_bus_id, GError **error);

/* Cheap enough to call ten times a second. Call it from one thread at a time. */
Telemetry sensors_read(Sensors *sensors);

/* Accepts NULL. */
void sensors_close(Sensors *sensors);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sensors, sensors_close)
