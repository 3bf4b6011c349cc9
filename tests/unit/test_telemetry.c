#include "tests/unit/unit.h"

#include "base/json.h"
#include "tuner/telemetry.h"

TEST(json_keeps_readings_and_gaps)
{
    Telemetry reading = telemetry_missing();
    reading.power_w = 412.5;
    reading.busy_percent = 0;
    reading.memory_total_bytes = 206158430208;
    g_autoptr(json_t) object = telemetry_to_json(&reading);
    assert_true(json_is_null(json_object_get(object, "temperature_c")));
    assert_true(json_get_measure(object, "power_w") == 412.5);
    assert_int_equal(json_get_integer(object, "memory_total_bytes"), 206158430208);
    Telemetry back = telemetry_from_json(object);
    assert_memory_equal(&back, &reading, sizeof reading);
}

static const char *text_for(double throttle)
{
    return telemetry_throttle_text(&(Telemetry){.throttle = throttle});
}

TEST(unknown_throttling_is_not_called_none)
{
    assert_string_equal(text_for(NAN), "throttling unknown");
    assert_string_equal(text_for(0), "not throttled");
    assert_string_equal(text_for(THROTTLE_HEAT | THROTTLE_OTHER), "throttled by heat");
    assert_string_equal(text_for(THROTTLE_POWER | THROTTLE_HEAT), "throttled by power and heat");
    assert_string_equal(text_for(THROTTLE_OTHER), "throttled");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keeps_readings_and_gaps),
        cmocka_unit_test(unknown_throttling_is_not_called_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
