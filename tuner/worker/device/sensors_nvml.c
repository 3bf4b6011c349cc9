/* NVIDIA's sensors, through NVML. It is loaded at run time, because a container may be given the
 * CUDA driver without it, and kernels should still run there. */
#include "tuner/worker/device/sensors.h"

#include <dlfcn.h>
#include <math.h>
#include <nvml.h>

/* CUDA 13 deprecates two of these calls, but older drivers lack their successors. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define NVML_CALLS(X)                                                                              \
    X(nvmlInit_v2)                                                                                 \
    X(nvmlShutdown)                                                                                \
    X(nvmlErrorString)                                                                             \
    X(nvmlDeviceGetHandleByPciBusId_v2)                                                            \
    X(nvmlDeviceGetFieldValues)                                                                    \
    X(nvmlDeviceGetPowerUsage)                                                                     \
    X(nvmlDeviceGetEnforcedPowerLimit)                                                             \
    X(nvmlDeviceGetTemperature)                                                                    \
    X(nvmlDeviceGetClockInfo)                                                                      \
    X(nvmlDeviceGetUtilizationRates)                                                               \
    X(nvmlDeviceGetMemoryInfo_v2)                                                                  \
    X(nvmlDeviceGetCurrentClocksThrottleReasons)                                                   \
    X(nvmlDeviceGetComputeRunningProcesses_v3)

enum { MAX_PROCESSES = 256 };

struct Sensors {
#define DECLARE(name) typeof(name) *(name);
    NVML_CALLS(DECLARE)
    nvmlDevice_t device;
};

/* NVML starts threads of its own, so it is never unloaded. */
static bool load_library(Sensors *sensors, GError **error)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    bool loaded = library != NULL;
#define LOAD(name) loaded = loaded && (sensors->name = dlsym(library, #name)) != NULL;
    NVML_CALLS(LOAD)
    return loaded || fail(error, "NVML did not load: %s", dlerror());
}

static double read_power_w(const Sensors *sensors)
{
#ifdef NVML_FI_DEV_POWER_INSTANT
    /* The plain call averages over a whole second, which is longer than most runs. */
    nvmlFieldValue_t field = {.fieldId = NVML_FI_DEV_POWER_INSTANT};
    if (sensors->nvmlDeviceGetFieldValues(sensors->device, 1, &field) == NVML_SUCCESS &&
        field.nvmlReturn == NVML_SUCCESS && field.valueType == NVML_VALUE_TYPE_UNSIGNED_INT)
        return field.value.uiVal / 1e3;
#endif
    unsigned milliwatts = 0;
    nvmlReturn_t status = sensors->nvmlDeviceGetPowerUsage(sensors->device, &milliwatts);
    return status == NVML_SUCCESS ? milliwatts / 1e3 : NAN;
}

static double read_clock_mhz(const Sensors *sensors, nvmlClockType_t clock)
{
    unsigned mhz = 0;
    nvmlReturn_t status = sensors->nvmlDeviceGetClockInfo(sensors->device, clock, &mhz);
    return status == NVML_SUCCESS ? (double)mhz : NAN;
}

/* Idling, and clocks that an administrator has set, are not throttling. */
static double read_throttle(const Sensors *sensors)
{
    unsigned long long reasons = 0;
    if (sensors->nvmlDeviceGetCurrentClocksThrottleReasons(sensors->device, &reasons) !=
        NVML_SUCCESS)
        return NAN;
    bool power = reasons & (nvmlClocksThrottleReasonSwPowerCap |
                            nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
    bool heat = reasons & (nvmlClocksThrottleReasonSwThermalSlowdown |
                           nvmlClocksThrottleReasonHwThermalSlowdown);
    bool other = !power && !heat &&
                 reasons & (nvmlClocksThrottleReasonHwSlowdown | nvmlClocksThrottleReasonSyncBoost);
    return power * THROTTLE_POWER | heat * THROTTLE_HEAT | other * THROTTLE_OTHER;
}

static double count_processes(const Sensors *sensors)
{
    nvmlProcessInfo_t processes[MAX_PROCESSES];
    unsigned count = MAX_PROCESSES;
    nvmlReturn_t status =
        sensors->nvmlDeviceGetComputeRunningProcesses_v3(sensors->device, &count, processes);
    return status == NVML_SUCCESS || status == NVML_ERROR_INSUFFICIENT_SIZE ? (double)count : NAN;
}

Sensors *sensors_open(const char *pci_bus_id, GError **error)
{
    g_autofree Sensors *sensors = g_new0(Sensors, 1);
    if (!load_library(sensors, error))
        return NULL;
    nvmlReturn_t status = sensors->nvmlInit_v2();
    if (status != NVML_SUCCESS)
        return fail_null(error, "NVML did not start: %s", sensors->nvmlErrorString(status));
    status = sensors->nvmlDeviceGetHandleByPciBusId_v2(pci_bus_id, &sensors->device);
    if (status == NVML_SUCCESS)
        return g_steal_pointer(&sensors);
    sensors->nvmlShutdown();
    return fail_null(error, "NVML has no GPU at %s: %s", pci_bus_id,
                     sensors->nvmlErrorString(status));
}

Telemetry sensors_read(Sensors *sensors)
{
    Telemetry reading = telemetry_missing();
    reading.power_w = read_power_w(sensors);
    reading.clock_mhz = read_clock_mhz(sensors, NVML_CLOCK_SM);
    reading.memory_clock_mhz = read_clock_mhz(sensors, NVML_CLOCK_MEM);
    reading.throttle = read_throttle(sensors);
    reading.processes = count_processes(sensors);

    unsigned value = 0;
    if (sensors->nvmlDeviceGetEnforcedPowerLimit(sensors->device, &value) == NVML_SUCCESS)
        reading.power_cap_w = value / 1e3;
    if (sensors->nvmlDeviceGetTemperature(sensors->device, NVML_TEMPERATURE_GPU, &value) ==
        NVML_SUCCESS)
        reading.temperature_c = value;
    nvmlUtilization_t utilization = {0};
    if (sensors->nvmlDeviceGetUtilizationRates(sensors->device, &utilization) == NVML_SUCCESS)
        reading.busy_percent = utilization.gpu;
    nvmlMemory_v2_t memory = {.version = nvmlMemory_v2};
    if (sensors->nvmlDeviceGetMemoryInfo_v2(sensors->device, &memory) == NVML_SUCCESS) {
        reading.memory_used_bytes = (double)memory.used;
        reading.memory_total_bytes = (double)memory.total;
    }
    return reading;
}

void sensors_close(Sensors *sensors)
{
    if (!sensors)
        return;
    sensors->nvmlShutdown();
    g_free(sensors);
}
