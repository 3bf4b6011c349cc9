#include "tests/unit/unit.h"

#include "kernels/common/random.h"
#include "tuner/result.h"
#include "tuner/rotation.h"

#define MIB (INT64_C(1) << 20)

enum { SAMPLES = 41, TRIALS = 1000 };

static void draw(double *samples, double median, uint64_t stream)
{
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = median * exp(0.02 * random_normal(random_bits(0, (int64_t)stream), i));
}

TEST(the_interval_holds_the_true_median_95_times_in_100)
{
    int held = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        double samples[SAMPLES];
        draw(samples, 5, trial);
        Estimate estimate = stats_median(samples, SAMPLES);
        held += estimate.low <= 5 && 5 <= estimate.high;
    }
    assert_in_range(held, 940, 995);
}

TEST(equal_kernels_do_not_differ_and_unequal_ones_do)
{
    int false_alarms = 0;
    int found = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        double a[SAMPLES];
        double b[SAMPLES];
        draw(a, 5, 2 * trial);
        draw(b, 5, 2 * trial + 1);
        false_alarms += stats_differs(stats_speedup(a, b, SAMPLES));
        draw(b, 4.8, 2 * trial + 1);
        found += stats_differs(stats_speedup(a, b, SAMPLES));
    }
    assert_in_range(false_alarms, 0, 10);
    assert_in_range(found, 990, TRIALS);
}

TEST(a_cold_launch_never_finds_its_data_in_the_cache)
{
    for (int64_t bytes = 64; bytes < 16384 * MIB; bytes *= 3) {
        RotationNeeds needs = {.touched_bytes = (double)bytes,
                               .image_bytes = bytes + 65536,
                               .spare_bytes = 2e10,
                               .cache_bytes = 256 * MIB};
        Rotation rotation = rotation_for(&needs);
        assert_true((double)(rotation.copies * needs.image_bytes) <= needs.spare_bytes);
        assert_int_equal(rotation.launches % rotation.copies, 0);
        if (rotation.copies * bytes < 2 * needs.cache_bytes) {
            assert_int_equal(rotation.launches, rotation.copies);
            assert_true(rotation.evict_bytes >= 2 * needs.cache_bytes);
        }
        needs.hot_cache = true;
        assert_int_equal(rotation_for(&needs).copies, 1);
    }
}

TEST(a_result_keeps_its_latest_samples_through_json)
{
    g_autofree Result *results = g_new(Result, 2);
    result_clear(results);
    g_strlcpy(results->shape, "T=16,d=8,dtype=f16", sizeof results->shape);
    Telemetry telemetry = telemetry_missing();
    for (int batch = 0; batch < 200; batch++) {
        telemetry.processes = batch == 3 ? 2 : 1;
        result_add_samples(results, (double[]){batch, batch}, 2, &telemetry);
    }
    g_autoptr(json_t) json = result_to_json(results);
    result_from_json(json, &results[1]);
    assert_string_equal(results[1].shape, results->shape);
    assert_true(results[1].shared_gpu);
    assert_true(results[1].samples_us[0] == 72 && results[1].time_us.median == 135.5);
    assert_true(results[1].moments[MAX_MOMENTS - 1].time_us == 199);
    assert_true(isnan(result_telemetry(&results[1]).power_w));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interval_holds_the_true_median_95_times_in_100),
        cmocka_unit_test(equal_kernels_do_not_differ_and_unequal_ones_do),
        cmocka_unit_test(a_cold_launch_never_finds_its_data_in_the_cache),
        cmocka_unit_test(a_result_keeps_its_latest_samples_through_json),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
