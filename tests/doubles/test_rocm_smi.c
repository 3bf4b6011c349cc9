#include "tests/doubles/readings.h"
#include "tests/doubles/rocm_smi_double.h"

#define ADDRESS "0000:c1:00.0"
#define PCI_ID UINT64_C(0xc100)
#define GIB (UINT64_C(1) << 30)

static FakeGpu *only_gpu(FakeGpu gpu)
{
    gpu.pci_id = PCI_ID;
    fake_node = (FakeNode){.gpu_count = 1, .gpus = {gpu}};
    return &fake_node.gpus[0];
}

TEST(readings_come_in_the_named_units)
{
    only_gpu((FakeGpu){
        .average_microwatts = 412500000,
        .cap_microwatts = 750000000,
        .edge_millidegrees = 40000,
        .junction_millidegrees = 61500,
        .shader_clock = {.num_supported = 3, .current = 1, .frequency = {5e8, 21e8, 24e8}},
        .memory_clock = {.num_supported = 1, .frequency = {13e8}},
        .busy_percent = 99,
        .vram_used = 5 * GIB,
        .vram_total = 192 * GIB,
    });
    Telemetry reading = read_once(ADDRESS);
    assert_reading(reading.power_w, 412.5);
    assert_reading(reading.power_cap_w, 750);
    assert_reading(reading.temperature_c, 61.5);
    assert_reading(reading.clock_mhz, 2100);
    assert_reading(reading.memory_clock_mhz, 1300);
    assert_reading(reading.busy_percent, 99);
    assert_reading(reading.memory_used_bytes, 5 * GIB);
    assert_reading(reading.memory_total_bytes, 192 * GIB);
    assert_reading(reading.processes, 0);
    assert_int_equal(fake_node.users, 0);
}

TEST(what_the_gpu_lacks_is_missing_not_zero)
{
    only_gpu((FakeGpu){0});
    fake_node.process_list_status = RSMI_STATUS_PERMISSION;
    Telemetry reading = read_once(ADDRESS);
    for (size_t offset = 0; offset < sizeof reading; offset += sizeof(double))
        assert_missing(G_STRUCT_MEMBER(double, &reading, offset));
}

TEST(the_edge_temperature_stands_in_for_the_junction)
{
    only_gpu((FakeGpu){.edge_millidegrees = 40000});
    assert_reading(read_once(ADDRESS).temperature_c, 40);
}

TEST(a_clock_level_out_of_range_is_missing)
{
    FakeGpu *gpu = only_gpu((FakeGpu){.shader_clock = {.num_supported = 2, .current = 2}});
    assert_missing(read_once(ADDRESS).clock_mhz);
    gpu->shader_clock.num_supported = 100;
    gpu->shader_clock.current = RSMI_MAX_NUM_FREQUENCIES + 1;
    assert_missing(read_once(ADDRESS).clock_mhz);
}

TEST(gpus_that_differ_only_in_domain_are_told_apart)
{
    fake_node = (FakeNode){.gpu_count = 4};
    for (uint32_t i = 0; i < 4; i++)
        fake_node.gpus[i] = (FakeGpu){.pci_id = (uint64_t)i << 32 | PCI_ID, .busy_percent = 10 + i};
    fake_node.gpus[3].pci_id = UINT64_C(0x10002) << 32 | 0xc1f8;
    assert_reading(read_once("0002:c1:00.0").busy_percent, 12);
    assert_reading(read_once("00000001:C1:00.0").busy_percent, 11);
    assert_reading(read_once("10002:c1:1f.0").busy_percent, 13);
}

TEST(a_partition_reads_its_packages_sensors_and_its_own_memory)
{
    fake_node = (FakeNode){
        .gpu_count = 3,
        .gpus = {{.pci_id = 0x0500, .busy_percent = 1},
                 {.pci_id = PCI_ID, .busy_percent = 70, .vram_used = GIB},
                 {.pci_id = PCI_ID | 1, .vram_used = 2 * GIB}},
    };
    Telemetry reading = read_once("0000:c1:00.1");
    assert_reading(reading.busy_percent, 70);
    assert_reading(reading.memory_used_bytes, 2 * GIB);

    fake_node.gpus[2].pci_id = PCI_ID | 1 << 28;
    assert_reading(read_once(ADDRESS).memory_used_bytes, GIB);
    assert_reading(read_once("0000:c1:00.1").busy_percent, 70);
}

TEST(only_live_processes_on_this_package_count)
{
    fake_node = (FakeNode){
        .gpu_count = 3,
        .gpus = {{.pci_id = 0x0500}, {.pci_id = PCI_ID}, {.pci_id = PCI_ID | 1 << 28}},
        .process_count = 5,
        .processes = {{.pid = 10, .gpus = 1},
                      {.pid = 11, .gpus = 1 | 2 | 4},
                      {.pid = 12, .gpus = 2, .ended = true},
                      {.pid = 13, .gpus = 4},
                      {.pid = 14}},
    };
    assert_reading(read_once(ADDRESS).processes, 2);
}

TEST(failures_name_their_cause_and_release_the_library)
{
    only_gpu((FakeGpu){0});
    assert_open_fails("0001:c1:00.0", "none of rocm-smi's 1 GPUs is at 0001:c1:00.0");
    assert_open_fails("c1", "not a PCI address");
    fake_node.init_status = RSMI_STATUS_INIT_ERROR;
    assert_open_fails(ADDRESS, "did not start: no driver");
    assert_int_equal(fake_node.users, 0);
}

#ifdef HAVE_RSMI_DEV_POWER_GET
TEST(a_gpu_without_an_average_gives_socket_power)
{
    only_gpu((FakeGpu){.socket_microwatts = 640000000});
    assert_reading(read_once(ADDRESS).power_w, 640);
}
#endif

#ifdef HAVE_INDEP_THROTTLE_STATUS
static double throttle_for_flags(uint64_t flags, uint16_t hotspot_c)
{
    static rsmi_gpu_metrics_t metrics;
    memset(&metrics, 0xff, sizeof metrics);
    metrics.indep_throttle_status = flags;
    metrics.temperature_hotspot = hotspot_c;
    only_gpu((FakeGpu){.metrics = &metrics});
    return read_once(ADDRESS).throttle;
}

TEST(older_chips_report_throttling_as_flags)
{
    const uint64_t hotspot = UINT64_C(1) << 36;
    assert_missing(throttle_for_flags(UINT64_MAX, 50));
    assert_reading(throttle_for_flags(0, 50), 0);
    assert_reading(throttle_for_flags(1 | hotspot, 105), THROTTLE_POWER | THROTTLE_HEAT);
    assert_reading(throttle_for_flags(hotspot, 37), 0);
    assert_reading(throttle_for_flags(UINT64_C(1) << 57, 50), THROTTLE_OTHER);
}
#endif

#ifdef HAVE_PPT_RESIDENCY_ACC
TEST(throttling_is_the_growth_of_residency)
{
    static rsmi_gpu_metrics_t metrics = {
        .indep_throttle_status = UINT64_MAX,
        .accumulation_counter = UINT32_MAX - 1500,
        .ppt_residency_acc = UINT32_MAX - 100,
    };
    only_gpu((FakeGpu){.metrics = &metrics});
    g_autoptr(Sensors) sensors = open_sensors(ADDRESS);
    assert_missing(sensors_read(sensors).throttle);

    metrics.accumulation_counter += 1000;
    metrics.ppt_residency_acc += 9;
    assert_reading(sensors_read(sensors).throttle, 0);

    metrics.accumulation_counter = 499; /* both counters wrap */
    metrics.ppt_residency_acc = 300;
    assert_reading(sensors_read(sensors).throttle, THROTTLE_POWER);
    assert_reading(sensors_read(sensors).throttle, THROTTLE_POWER); /* a cached table */

    metrics.accumulation_counter += 1000;
    metrics.hbm_thm_residency_acc += 10;
    metrics.prochot_residency_acc += 1000;
    assert_reading(sensors_read(sensors).throttle, THROTTLE_HEAT | THROTTLE_OTHER);
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_come_in_the_named_units),
        cmocka_unit_test(what_the_gpu_lacks_is_missing_not_zero),
        cmocka_unit_test(the_edge_temperature_stands_in_for_the_junction),
        cmocka_unit_test(a_clock_level_out_of_range_is_missing),
        cmocka_unit_test(gpus_that_differ_only_in_domain_are_told_apart),
        cmocka_unit_test(a_partition_reads_its_packages_sensors_and_its_own_memory),
        cmocka_unit_test(only_live_processes_on_this_package_count),
        cmocka_unit_test(failures_name_their_cause_and_release_the_library),
#ifdef HAVE_RSMI_DEV_POWER_GET
        cmocka_unit_test(a_gpu_without_an_average_gives_socket_power),
#endif
#ifdef HAVE_INDEP_THROTTLE_STATUS
        cmocka_unit_test(older_chips_report_throttling_as_flags),
#endif
#ifdef HAVE_PPT_RESIDENCY_ACC
        cmocka_unit_test(throttling_is_the_growth_of_residency),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
