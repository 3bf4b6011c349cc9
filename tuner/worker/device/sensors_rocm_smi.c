/* AMD's sensors, through rocm-smi 5.2 to 7.x. Its structures change size under one soname, so this
 * file is only ever built against the headers of the library that it links. */
#include "tuner/worker/device/sensors.h"

#include <math.h>
#include <stdio.h>

#include "tuner/worker/device/rocm_smi_api.h"

#ifdef HAVE_RSMI_INIT_FLAG_THRAD_ONLY_MUTEX
/* The default lock is shared by the whole node, and a worker may be killed while it holds it. */
#define INIT_FLAGS RSMI_INIT_FLAG_THRAD_ONLY_MUTEX
#else
#define INIT_FLAGS 0
#endif

/* rocm-smi packs an address as domain 63-32, partition 31-28, bus 15-8, device 7-3, function 2-0.
 * Some drivers number the partitions in the function bits instead. */
#define PACKAGE_BITS UINT64_C(0xffffffff0000fff8)
#define FUNCTION_BITS UINT64_C(0x7)

enum { MAX_DEVICES = 256, MAX_PROCESSES = 1024 };

/* Firmware ticks, in all and spent at each limit. They are 32 bits wide and wrap. */
typedef struct {
    uint32_t total, power, socket_heat, memory_heat, regulator_heat, processor_hot;
} Residency;

struct Sensors {
    uint32_t package;   /* the first partition, which alone reports power, heat and clocks */
    uint32_t partition; /* ours, as far as its address tells */
    bool in_package[MAX_DEVICES];
    bool lists_processes;
    Residency residency;
    bool has_residency;
    double throttle; /* over the last interval in which the firmware's counters moved */
};

static bool find_device(Sensors *sensors, const char *pci_bus_id, GError **error)
{
    unsigned domain = 0, bus = 0, device = 0, function = 0;
    if (sscanf(pci_bus_id, "%8x:%2x:%2x.%1x", &domain, &bus, &device, &function) != 4)
        return fail(error, "\"%s\" is not a PCI address", pci_bus_id);
    uint64_t wanted = (uint64_t)domain << 32 | bus << 8 | device << 3 | function;

    uint32_t count = 0;
    if (rsmi_num_monitor_devices(&count) != RSMI_STATUS_SUCCESS)
        count = 0;
    bool found = false, exact = false;
    for (uint32_t i = 0; i < MIN(count, MAX_DEVICES); i++) {
        uint64_t id = 0;
        if (rsmi_dev_pci_id_get(i, &id) != RSMI_STATUS_SUCCESS || (id ^ wanted) & PACKAGE_BITS)
            continue;
        sensors->in_package[i] = true;
        if (!found)
            sensors->package = sensors->partition = i;
        found = true;
        if (!exact && !((id ^ wanted) & FUNCTION_BITS)) {
            sensors->partition = i;
            exact = true;
        }
    }
    return found || fail(error, "none of rocm-smi's %u GPUs is at %s", count, pci_bus_id);
}

static double read_power_w(uint32_t device)
{
    uint64_t microwatts = 0;
#ifdef HAVE_RSMI_DEV_POWER_GET
    RSMI_POWER_TYPE kind = RSMI_INVALID_POWER; /* MI300 has only the socket's, others an average */
    rsmi_status_t status = rsmi_dev_power_get(device, &microwatts, &kind);
#else
    rsmi_status_t status = rsmi_dev_power_ave_get(device, 0, &microwatts);
#endif
    return status == RSMI_STATUS_SUCCESS ? (double)microwatts / 1e6 : NAN;
}

static double read_power_cap_w(uint32_t device)
{
    uint64_t microwatts = 0;
    rsmi_status_t status = rsmi_dev_power_cap_get(device, 0, &microwatts);
    return status == RSMI_STATUS_SUCCESS && microwatts ? (double)microwatts / 1e6 : NAN;
}

static double read_temperature_c(uint32_t device)
{
    static const rsmi_temperature_type_t places[] = {RSMI_TEMP_TYPE_JUNCTION, RSMI_TEMP_TYPE_EDGE};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        int64_t millidegrees = 0;
        if (rsmi_dev_temp_metric_get(device, places[i], RSMI_TEMP_CURRENT, &millidegrees) ==
            RSMI_STATUS_SUCCESS)
            return (double)millidegrees / 1e3;
    }
    return NAN;
}

static double read_clock_mhz(uint32_t device, rsmi_clk_type_t clock)
{
    rsmi_frequencies_t levels = {0};
    if (rsmi_dev_gpu_clk_freq_get(device, clock, &levels) != RSMI_STATUS_SUCCESS ||
        levels.current >= MIN(levels.num_supported, RSMI_MAX_NUM_FREQUENCIES))
        return NAN;
    return (double)levels.frequency[levels.current] / 1e6;
}

static double read_busy_percent(uint32_t device)
{
    uint32_t percent = 0;
    rsmi_status_t status = rsmi_dev_busy_percent_get(device, &percent);
    return status == RSMI_STATUS_SUCCESS && percent <= 100 ? (double)percent : NAN;
}

static double read_memory_bytes(typeof(rsmi_dev_memory_total_get) *get, uint32_t device)
{
    uint64_t bytes = 0;
    return get(device, RSMI_MEM_TYPE_VRAM, &bytes) == RSMI_STATUS_SUCCESS ? (double)bytes : NAN;
}

#ifdef HAVE_PPT_RESIDENCY_ACC
/* A limit counts once it held for a hundredth of the interval. */
static bool limit_held(uint32_t now, uint32_t before, uint32_t ticks)
{
    return (uint64_t)(now - before) * 100 >= ticks;
}

static double throttle_from_residency(Sensors *sensors, const rsmi_gpu_metrics_t *metrics)
{
    Residency before = sensors->residency;
    Residency now = {
        .total = (uint32_t)metrics->accumulation_counter,
        .power = (uint32_t)metrics->ppt_residency_acc,
        .socket_heat = (uint32_t)metrics->socket_thm_residency_acc,
        .memory_heat = (uint32_t)metrics->hbm_thm_residency_acc,
        .regulator_heat = (uint32_t)metrics->vr_thm_residency_acc,
        .processor_hot = (uint32_t)metrics->prochot_residency_acc,
    };
    uint32_t ticks = now.total - before.total;
    if (sensors->has_residency && ticks) {
        bool power = limit_held(now.power, before.power, ticks);
        bool heat = limit_held(now.socket_heat, before.socket_heat, ticks) ||
                    limit_held(now.memory_heat, before.memory_heat, ticks) ||
                    limit_held(now.regulator_heat, before.regulator_heat, ticks);
        bool other = limit_held(now.processor_hot, before.processor_hot, ticks);
        sensors->throttle = power * THROTTLE_POWER | heat * THROTTLE_HEAT | other * THROTTLE_OTHER;
    }
    sensors->residency = now;
    sensors->has_residency = true;
    return sensors->throttle;
}
#endif

#ifdef HAVE_INDEP_THROTTLE_STATUS
/* The driver's chip-independent flags: power and current in bits 0-31, heat in 32-47. */
static double throttle_from_flags(const rsmi_gpu_metrics_t *metrics)
{
    enum { HOTSPOT_BIT = 36, HOTSPOT_CREDIBLE_C = 90 };
    uint64_t flags = metrics->indep_throttle_status;
    if (flags == UINT64_MAX)
        return NAN;
    /* RDNA 3 and 4 raise the hotspot flag even when idle and cold. */
    if (metrics->temperature_hotspot < HOTSPOT_CREDIBLE_C)
        flags &= ~(UINT64_C(1) << HOTSPOT_BIT);
    return (flags & UINT32_MAX ? THROTTLE_POWER : 0) |
           (flags >> 32 & UINT16_MAX ? THROTTLE_HEAT : 0) | (flags >> 48 ? THROTTLE_OTHER : 0);
}

/* A field that the chip's table lacks reads as all ones. */
static double read_throttle(Sensors *sensors)
{
    rsmi_gpu_metrics_t metrics = {0};
    if (rsmi_dev_gpu_metrics_info_get(sensors->package, &metrics) != RSMI_STATUS_SUCCESS)
        return NAN;
#ifdef HAVE_PPT_RESIDENCY_ACC
    if ((uint32_t)metrics.accumulation_counter != UINT32_MAX &&
        (uint32_t)metrics.ppt_residency_acc != UINT32_MAX)
        return throttle_from_residency(sensors, &metrics);
#endif
    return throttle_from_flags(&metrics);
}
#else
/* Before 6.0 there is only a flag word whose meaning differs from chip to chip. */
static double read_throttle(Sensors *sensors G_GNUC_UNUSED)
{
    return NAN;
}
#endif

/* Partitions share memory bandwidth and power, so a process on any of them counts. */
static bool process_uses_package(const Sensors *sensors, uint32_t pid)
{
    uint32_t devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (rsmi_compute_process_gpus_get(pid, devices, &count) != RSMI_STATUS_SUCCESS)
        return false; /* it has ended since it was listed */
    for (uint32_t i = 0; i < count; i++)
        if (devices[i] < MAX_DEVICES && sensors->in_package[devices[i]])
            return true;
    return false;
}

static double count_processes(const Sensors *sensors)
{
    g_autofree rsmi_process_info_t *on_node = g_new(rsmi_process_info_t, MAX_PROCESSES);
    uint32_t count = MAX_PROCESSES;
    if (rsmi_compute_process_info_get(on_node, &count) != RSMI_STATUS_SUCCESS)
        return NAN;
    int here = 0;
    for (uint32_t i = 0; i < count; i++)
        here += process_uses_package(sensors, on_node[i].process_id);
    return here;
}

Sensors *sensors_open(const char *pci_bus_id, GError **error)
{
    rsmi_status_t status = rsmi_init(INIT_FLAGS);
    if (status != RSMI_STATUS_SUCCESS) {
        const char *reason = "unknown error";
        rsmi_status_string(status, &reason);
        return fail_null(error, "rocm-smi did not start: %s", reason);
    }
    g_autoptr(Sensors) sensors = g_new0(Sensors, 1);
    if (!find_device(sensors, pci_bus_id, error))
        return NULL;
    /* Where the driver's list is hidden, every attempt would print a line to standard error. */
    uint32_t count = 0;
    sensors->lists_processes = rsmi_compute_process_info_get(NULL, &count) == RSMI_STATUS_SUCCESS;
    sensors->throttle = NAN;
    read_throttle(sensors); /* starts the first interval */
    return g_steal_pointer(&sensors);
}

Telemetry sensors_read(Sensors *sensors)
{
    return (Telemetry){
        .power_w = read_power_w(sensors->package),
        .power_cap_w = read_power_cap_w(sensors->package),
        .temperature_c = read_temperature_c(sensors->package),
        .clock_mhz = read_clock_mhz(sensors->package, RSMI_CLK_TYPE_SYS),
        .memory_clock_mhz = read_clock_mhz(sensors->package, RSMI_CLK_TYPE_MEM),
        .busy_percent = read_busy_percent(sensors->package),
        .memory_used_bytes = read_memory_bytes(rsmi_dev_memory_usage_get, sensors->partition),
        .memory_total_bytes = read_memory_bytes(rsmi_dev_memory_total_get, sensors->partition),
        .throttle = read_throttle(sensors),
        .processes = sensors->lists_processes ? count_processes(sensors) : NAN,
    };
}

void sensors_close(Sensors *sensors)
{
    if (!sensors)
        return;
    rsmi_shut_down();
    g_free(sensors);
}
