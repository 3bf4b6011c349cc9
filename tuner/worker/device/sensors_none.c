/* Stands in when the build found no management library. */
#include "tuner/worker/device/sensors.h"

#ifndef KDECK_SENSORS_LIBRARY
#define KDECK_SENSORS_LIBRARY "a management library"
#endif

Sensors *sensors_open(const char *pci_bus_id G_GNUC_UNUSED, GError **error)
{
    return fail_null(error,
                     "kdeck was built without %s, whose header was not found; "
                     "install it and run scripts/run again",
                     KDECK_SENSORS_LIBRARY);
}

Telemetry sensors_read(Sensors *sensors G_GNUC_UNUSED)
{
    return telemetry_missing();
}

void sensors_close(Sensors *sensors G_GNUC_UNUSED) {}
