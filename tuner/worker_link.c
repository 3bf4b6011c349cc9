#include "tuner/worker_link.h"

#include "tuner/backend.h"

#define OPEN_LIMIT_S 120

struct WorkerLink {
    const Backend *backend;
    Device device;
    int index; /* among the backend's devices */
    Child *child;
    bool opened;
    bool in_python;
    int starts;
};

static int pick_device(const GArray *devices, const char *id)
{
    for (guint i = 0; i < devices->len; i++) {
        const Device *device = &g_array_index(devices, Device, i);
        if (id ? g_ascii_strcasecmp(device->id, id) == 0 : device_is_idle(device))
            return (int)i;
    }
    return id ? -1 : 0;
}

/* `id` is NULL for the backend's best device. */
static bool attach(WorkerLink *link, const Backend *backend, const char *id, const Cancel *cancel,
                   GError **error)
{
    g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(Device));
    g_autoptr(Child) child = backend_start_worker(backend, error);
    if (!child || !backend_devices(backend, child, devices, NULL, cancel, error))
        return false;
    link->index = pick_device(devices, id);
    if (link->index < 0)
        return fail(error, "there is no such device; `kdeck devices` lists the %u of its kind",
                    devices->len);
    link->backend = backend;
    link->device = g_array_index(devices, Device, link->index);
    link->child = g_steal_pointer(&child);
    return true;
}

static bool attach_named(WorkerLink *link, const char *id, const Cancel *cancel, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(id, ":", 2);
    for (const Backend *backend = backends; backend->name && parts[0]; backend++) {
        if (g_ascii_strcasecmp(backend->name, parts[0]) != 0)
            continue;
        if (attach(link, backend, parts[1] ? id : NULL, cancel, error))
            return true;
        g_prefix_error(error, "device %s is not available: ", id);
        return false;
    }
    return fail(error, "unknown device '%s'; write hip:N, cuda:N, cpu or cpu:wave32", id);
}

static bool attach_default(WorkerLink *link, const Cancel *cancel, GError **error)
{
    const Backend *backend = backends;
    for (; backend[1].name; backend++)
        if (attach(link, backend, NULL, cancel, NULL))
            return true;
    return attach(link, backend, NULL, cancel, error);
}

WorkerLink *worker_link_open(const char *device_id, const Cancel *cancel, GError **error)
{
    g_autofree WorkerLink *link = g_new0(WorkerLink, 1);
    if (!(device_id ? attach_named(link, device_id, cancel, error)
                    : attach_default(link, cancel, error)))
        return NULL;
    return g_steal_pointer(&link);
}

void worker_link_close(WorkerLink *link)
{
    if (link)
        child_stop(link->child);
    g_free(link);
}

const Device *worker_link_device(const WorkerLink *link)
{
    return &link->device;
}

const char *worker_link_backend(const WorkerLink *link)
{
    return link->backend->name;
}

void worker_link_discard(WorkerLink *link)
{
    g_clear_pointer(&link->child, child_stop);
    link->opened = false;
}

void worker_link_use_python(WorkerLink *link)
{
    if (!link->in_python)
        worker_link_discard(link);
    link->in_python = true;
}

static bool revive(WorkerLink *link, GError **error)
{
    if (!child_is_alive(link->child)) {
        worker_link_discard(link);
        link->child = link->in_python
                          ? backend_start_python_worker(link->backend, &link->device, error)
                          : backend_start_worker(link->backend, error);
    }
    return link->child != NULL;
}

Telemetry worker_link_telemetry(WorkerLink *link)
{
    /* Python takes seconds to start, which only a variant is worth. */
    link->in_python &= child_is_alive(link->child);
    if (!revive(link, NULL))
        return telemetry_missing();
    g_autoptr(json_t) reply =
        child_call(link->child, json_pack("{ss si}", "op", "telemetry", "index", link->index),
                   OPEN_LIMIT_S, NULL, NULL);
    return telemetry_from_json(reply);
}

int worker_link_ensure(WorkerLink *link, const Cancel *cancel, GError **error)
{
    if (revive(link, error) && !link->opened) {
        g_autoptr(json_t) reply =
            child_call(link->child, json_pack("{ss si}", "op", "open", "index", link->index),
                       OPEN_LIMIT_S, cancel, error);
        link->opened = reply != NULL;
        link->starts++;
        if (!reply && link->in_python && !cancel_requested(cancel)) {
            g_prefix_error(error, "cannot run in Python: ");
            worker_link_discard(link);
            link->in_python = false;
        }
    }
    return link->opened ? link->starts : 0;
}

json_t *worker_link_call(WorkerLink *link, json_t *request, double limit_s, const Cancel *cancel,
                         GError **error)
{
    g_autoptr(json_t) owned = request;
    if (!worker_link_ensure(link, cancel, error))
        return NULL;
    return child_call(link->child, g_steal_pointer(&owned), limit_s, cancel, error);
}
