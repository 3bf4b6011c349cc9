/* The kinds of device, each with a worker library and a compiler of its own. */
#pragma once

#include "tuner/child.h"
#include "tuner/device.h"

typedef struct {
    const char *name;
    const char *why_not_built;
} Backend;

/* In order of preference, ended by one with no name. */
extern const Backend backends[];

Child *backend_start_worker(const Backend *backend, GError **error);

/* The same worker inside a Python process, which can run Python variants on that device. */
Child *backend_start_python_worker(const Backend *backend, const Device *device, GError **error);

/* Appends the worker's devices, and to `notes`, which may be NULL, what they lack. */
bool backend_devices(const Backend *backend, Child *worker, GArray *devices, GStrvBuilder *notes,
                     const Cancel *cancel, GError **error);
