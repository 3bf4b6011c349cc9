/* Reads a device's sensors in the background, so that timing never waits for them. */
#pragma once

#include "tuner/telemetry.h"

/* Does nothing if it has started before. With no sensors, every reading is missing. */
void sampler_start(const char *pci_bus_id);

Telemetry sampler_latest(void);
