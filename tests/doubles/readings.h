/* Assertions on telemetry. cmocka's own float comparison takes NaN as equal to anything. */
#pragma once

#include <math.h>

#include "tests/unit/unit.h"

#include "tuner/worker/device/sensors.h"

#define assert_reading(got, expected) assert_true((got) == (expected))
#define assert_missing(got) assert_true(isnan(got))

static inline Sensors *open_sensors(const char *pci_bus_id)
{
    GError *error = NULL;
    Sensors *sensors = sensors_open(pci_bus_id, &error);
    assert_no_error(error);
    return sensors;
}

static inline Telemetry read_once(const char *pci_bus_id)
{
    g_autoptr(Sensors) sensors = open_sensors(pci_bus_id);
    return sensors_read(sensors);
}

static inline void assert_open_fails(const char *pci_bus_id, const char *words)
{
    GError *error = NULL;
    assert_null(sensors_open(pci_bus_id, &error));
    assert_error_says(&error, words);
}
