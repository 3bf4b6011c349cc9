#include "tuner/worker/sampler.h"

#include "tuner/worker/device/sensors.h"

#define PERIOD_US 100000

static bool started;
static Sensors *sensors;
static GMutex publishing;
static Telemetry latest;

static void refresh(void)
{
    Telemetry fresh = sensors ? sensors_read(sensors) : telemetry_missing();
    g_autoptr(GMutexLocker) publisher = g_mutex_locker_new(&publishing);
    latest = fresh;
}

static gpointer keep_sampling(G_GNUC_UNUSED gpointer unused)
{
    while (sensors) {
        g_usleep(PERIOD_US);
        refresh();
    }
    return NULL;
}

void sampler_start(const char *pci_bus_id)
{
    if (started)
        return;
    started = true;
    sensors = *pci_bus_id ? sensors_open(pci_bus_id, NULL) : NULL;
    refresh();
    g_thread_unref(g_thread_new("sensors", keep_sampling, NULL));
}

Telemetry sampler_latest(void)
{
    g_autoptr(GMutexLocker) publisher = g_mutex_locker_new(&publishing);
    return latest;
}
