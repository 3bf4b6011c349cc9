#include "tests/doubles/rocm_smi_double.h"

#include <glib.h>

FakeNode fake_node;

static const FakeGpu *gpu(uint32_t index)
{
    g_assert_cmpint(fake_node.users, >, 0);
    g_assert_cmpuint(index, <, fake_node.gpu_count);
    return &fake_node.gpus[index];
}

static rsmi_status_t supported_if(bool condition)
{
    return condition ? RSMI_STATUS_SUCCESS : RSMI_STATUS_NOT_SUPPORTED;
}

rsmi_status_t rsmi_init(uint64_t init_flags G_GNUC_UNUSED)
{
    fake_node.users += fake_node.init_status == RSMI_STATUS_SUCCESS;
    return fake_node.init_status;
}

rsmi_status_t rsmi_shut_down(void)
{
    fake_node.users--;
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_status_string(rsmi_status_t status, const char **status_string)
{
    *status_string = status == RSMI_STATUS_INIT_ERROR ? "no driver" : "other";
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_num_monitor_devices(uint32_t *num_devices)
{
    *num_devices = fake_node.gpu_count;
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_dev_pci_id_get(uint32_t dv_ind, uint64_t *bdfid)
{
    *bdfid = gpu(dv_ind)->pci_id;
    return RSMI_STATUS_SUCCESS;
}

rsmi_status_t rsmi_dev_power_ave_get(uint32_t dv_ind, uint32_t sensor_ind, uint64_t *power)
{
    *power = gpu(dv_ind)->average_microwatts;
    return supported_if(sensor_ind == 0 && *power);
}

#ifdef HAVE_RSMI_DEV_POWER_GET
rsmi_status_t rsmi_dev_power_get(uint32_t dv_ind, uint64_t *power, RSMI_POWER_TYPE *type)
{
    *power = gpu(dv_ind)->socket_microwatts;
    *type = *power ? RSMI_CURRENT_POWER : RSMI_AVERAGE_POWER;
    return *power ? RSMI_STATUS_SUCCESS : rsmi_dev_power_ave_get(dv_ind, 0, power);
}
#endif

rsmi_status_t rsmi_dev_power_cap_get(uint32_t dv_ind, uint32_t sensor_ind, uint64_t *cap)
{
    *cap = gpu(dv_ind)->cap_microwatts;
    return supported_if(sensor_ind == 0 && *cap);
}

rsmi_status_t rsmi_dev_temp_metric_get(uint32_t dv_ind, uint32_t sensor_type,
                                       rsmi_temperature_metric_t metric, int64_t *temperature)
{
    *temperature = 0;
    if (sensor_type == RSMI_TEMP_TYPE_JUNCTION)
        *temperature = gpu(dv_ind)->junction_millidegrees;
    if (sensor_type == RSMI_TEMP_TYPE_EDGE)
        *temperature = gpu(dv_ind)->edge_millidegrees;
    return supported_if(metric == RSMI_TEMP_CURRENT && *temperature);
}

rsmi_status_t rsmi_dev_gpu_clk_freq_get(uint32_t dv_ind, rsmi_clk_type_t clk_type,
                                        rsmi_frequencies_t *f)
{
    *f = clk_type == RSMI_CLK_TYPE_MEM ? gpu(dv_ind)->memory_clock : gpu(dv_ind)->shader_clock;
    return supported_if((clk_type == RSMI_CLK_TYPE_MEM || clk_type == RSMI_CLK_TYPE_SYS) &&
                        f->num_supported);
}

rsmi_status_t rsmi_dev_busy_percent_get(uint32_t dv_ind, uint32_t *busy_percent)
{
    *busy_percent = gpu(dv_ind)->busy_percent;
    return supported_if(*busy_percent);
}

rsmi_status_t rsmi_dev_memory_total_get(uint32_t dv_ind, rsmi_memory_type_t mem_type,
                                        uint64_t *total)
{
    *total = gpu(dv_ind)->vram_total;
    return supported_if(mem_type == RSMI_MEM_TYPE_VRAM && *total);
}

rsmi_status_t rsmi_dev_memory_usage_get(uint32_t dv_ind, rsmi_memory_type_t mem_type,
                                        uint64_t *used)
{
    *used = gpu(dv_ind)->vram_used;
    return supported_if(mem_type == RSMI_MEM_TYPE_VRAM && *used);
}

rsmi_status_t rsmi_dev_gpu_metrics_info_get(uint32_t dv_ind, rsmi_gpu_metrics_t *pgpu_metrics)
{
    if (gpu(dv_ind)->metrics)
        *pgpu_metrics = *gpu(dv_ind)->metrics;
    return supported_if(gpu(dv_ind)->metrics);
}

rsmi_status_t rsmi_compute_process_info_get(rsmi_process_info_t *procs, uint32_t *num_items)
{
    if (procs && *num_items < fake_node.process_count)
        return RSMI_STATUS_INSUFFICIENT_SIZE;
    *num_items = fake_node.process_count;
    for (uint32_t i = 0; procs && i < *num_items; i++)
        procs[i] = (rsmi_process_info_t){.process_id = fake_node.processes[i].pid};
    return fake_node.process_list_status;
}

rsmi_status_t rsmi_compute_process_gpus_get(uint32_t pid, uint32_t *dv_indices,
                                            uint32_t *num_devices)
{
    for (uint32_t i = 0; i < fake_node.process_count; i++) {
        const FakeProcess *process = &fake_node.processes[i];
        if (process->pid != pid || process->ended)
            continue;
        if (*num_devices < (uint32_t)__builtin_popcount(process->gpus))
            return RSMI_STATUS_INSUFFICIENT_SIZE;
        *num_devices = 0;
        for (uint32_t index = 0; index < fake_node.gpu_count; index++)
            if (process->gpus >> index & 1)
                dv_indices[(*num_devices)++] = index;
        return RSMI_STATUS_SUCCESS;
    }
    return RSMI_STATUS_NOT_FOUND;
}
