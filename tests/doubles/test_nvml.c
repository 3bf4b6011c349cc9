#include "tests/doubles/nvml_double.h"
#include "tests/doubles/readings.h"

TEST(readings_come_in_the_named_units)
{
    fake_nvml = (FakeNvml){.processes = 2};
    Telemetry reading = read_once(FAKE_NVML_ADDRESS);
    assert_reading(reading.power_w, 300);
    assert_reading(reading.power_cap_w, 700);
    assert_reading(reading.temperature_c, 55);
    assert_reading(reading.clock_mhz, 1980);
    assert_reading(reading.memory_clock_mhz, 2619);
    assert_reading(reading.busy_percent, 98);
    assert_reading(reading.memory_used_bytes, 5ULL << 30);
    assert_reading(reading.memory_total_bytes, 80ULL << 30);
    assert_reading(reading.processes, 2);
    assert_int_equal(fake_nvml.users, 0);
}

#ifdef NVML_FI_DEV_POWER_INSTANT
TEST(instant_power_is_preferred_to_the_average)
{
    fake_nvml = (FakeNvml){.has_instant_power = true};
    assert_reading(read_once(FAKE_NVML_ADDRESS).power_w, 650.5);
}
#endif

TEST(what_the_gpu_lacks_is_missing_not_zero)
{
    fake_nvml = (FakeNvml){.reading_status = NVML_ERROR_NOT_SUPPORTED};
    Telemetry reading = read_once(FAKE_NVML_ADDRESS);
    for (size_t offset = 0; offset < sizeof reading; offset += sizeof(double))
        assert_missing(G_STRUCT_MEMBER(double, &reading, offset));
}

static double throttle_for(unsigned long long reasons)
{
    fake_nvml = (FakeNvml){.throttle_reasons = reasons};
    return read_once(FAKE_NVML_ADDRESS).throttle;
}

TEST(idling_is_not_throttling)
{
    const unsigned long long slowed = nvmlClocksThrottleReasonHwSlowdown;
    assert_reading(throttle_for(nvmlClocksThrottleReasonGpuIdle), 0);
    assert_reading(throttle_for(nvmlClocksThrottleReasonSwPowerCap), THROTTLE_POWER);
    assert_reading(throttle_for(slowed | nvmlClocksThrottleReasonHwThermalSlowdown), THROTTLE_HEAT);
    assert_reading(throttle_for(slowed), THROTTLE_OTHER);
}

TEST(failures_name_their_cause_and_release_the_library)
{
    fake_nvml = (FakeNvml){0};
    assert_open_fails("0000:01:00.0", "no GPU at 0000:01:00.0");
    fake_nvml.init_status = NVML_ERROR_DRIVER_NOT_LOADED;
    assert_open_fails(FAKE_NVML_ADDRESS, "did not start: no driver");
    assert_int_equal(fake_nvml.users, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readings_come_in_the_named_units),
#ifdef NVML_FI_DEV_POWER_INSTANT
        cmocka_unit_test(instant_power_is_preferred_to_the_average),
#endif
        cmocka_unit_test(what_the_gpu_lacks_is_missing_not_zero),
        cmocka_unit_test(idling_is_not_throttling),
        cmocka_unit_test(failures_name_their_cause_and_release_the_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
