#include "tests/doubles/nvml_double.h"

#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

FakeNvml fake_nvml;

nvmlReturn_t nvmlInit_v2(void)
{
    fake_nvml.users += fake_nvml.init_status == NVML_SUCCESS;
    return fake_nvml.init_status;
}

nvmlReturn_t nvmlShutdown(void)
{
    fake_nvml.users--;
    return NVML_SUCCESS;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    return result == NVML_ERROR_DRIVER_NOT_LOADED ? "no driver" : "not found";
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *pciBusId, nvmlDevice_t *device)
{
    return strcmp(pciBusId, FAKE_NVML_ADDRESS) == 0 ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int valuesCount,
                                      nvmlFieldValue_t *values)
{
    values->nvmlReturn = fake_nvml.has_instant_power ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
    values->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    values->value.uiVal = 650500;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t device, unsigned *power)
{
    *power = 300000;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned *limit)
{
    *limit = 700000;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensorType,
                                      unsigned *temp)
{
    *temp = 55;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned *clock)
{
    *clock = type == NVML_CLOCK_MEM ? 2619 : 1980;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    *utilization = (nvmlUtilization_t){.gpu = 98, .memory = 40};
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    memory->total = 80ULL << 30;
    memory->used = 5ULL << 30;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long *clocksThrottleReasons)
{
    *clocksThrottleReasons = fake_nvml.throttle_reasons;
    return fake_nvml.reading_status;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned *infoCount,
                                                     nvmlProcessInfo_t *infos)
{
    bool fits = *infoCount >= fake_nvml.processes;
    *infoCount = fake_nvml.processes;
    return fits ? fake_nvml.reading_status : NVML_ERROR_INSUFFICIENT_SIZE;
}
