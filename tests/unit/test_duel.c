#include "tuner/duel.h"
#include "tuner/energy.h"

#include "tests/unit/unit.h"

enum { BATCHES = 20 };

/* A sensor that gives the mean of the last second, while the draw steps from 100 W to 500 W. */
static void make_stretch(EnergyBatch batches[BATCHES], double time_us)
{
    for (int i = 0; i < BATCHES; i++) {
        batches[i] = (EnergyBatch){(i + 1) * 0.1, {time_us, telemetry_missing()}};
        batches[i].moment.telemetry.power_w = 100 + 400 * fmin(batches[i].end_s, 1);
    }
}

TEST(energy_waits_for_a_lagging_sensor)
{
    EnergyBatch batches[BATCHES];
    make_stretch(batches, 20);
    Energy energy = energy_of_stretch(batches, BATCHES);
    assert_true(fabs(energy.power_w - 500) < 1e-9);
    assert_true(fabs(energy.call_j - 500 * 20e-6) < 1e-12);
}

TEST(energy_counts_the_calls_of_a_kernel_that_slows_down)
{
    EnergyBatch batches[BATCHES];
    make_stretch(batches, 10);
    for (int i = 16; i < BATCHES; i++)
        batches[i].moment.time_us = 40;
    /* 400 J in 0.8 s, for 40,000 calls and then 10,000. */
    assert_true(fabs(energy_of_stretch(batches, BATCHES).call_j - 400.0 / 50000) < 1e-12);
}

TEST(energy_is_missing_rather_than_wrong)
{
    EnergyBatch batches[BATCHES];
    make_stretch(batches, 20);
    assert_true(isnan(energy_of_stretch(batches, 0).call_j));
    assert_true(isnan(energy_of_stretch(batches, 14).call_j));
    batches[15].moment.telemetry.power_w = NAN;
    assert_true(fabs(energy_of_stretch(batches, BATCHES).power_w - 500) < 1e-9);
    batches[3].moment.telemetry.processes = 2;
    assert_true(isnan(energy_of_stretch(batches, BATCHES).call_j));
    for (int i = 0; i < BATCHES; i++)
        batches[i].moment.telemetry = telemetry_missing();
    assert_true(isnan(energy_of_stretch(batches, BATCHES).call_j));
}

/* Both sides drift by half, together, and the second is noisy by 1%. */
static Margin margin_of(double speedup, int pairs)
{
    g_autofree Result *sides = g_new0(Result, 2);
    for (int i = 0; i < pairs; i++) {
        sides[0].samples_us[i] = 10 + 5.0 * i / pairs;
        sides[1].samples_us[i] = sides[0].samples_us[i] / speedup * (1 + 0.01 * sin(i));
    }
    sides[0].sample_count = sides[1].sample_count = pairs;
    return duel_margin(&sides[0], &sides[1]);
}

TEST(a_margin_needs_enough_pairs_and_a_real_difference)
{
    assert_int_equal(margin_of(2, 0).kind, MARGIN_NONE);
    assert_int_equal(margin_of(2, 3).kind, MARGIN_UNDECIDED);
    assert_int_equal(margin_of(1, 200).kind, MARGIN_LEVEL);
    assert_int_equal(margin_of(1.03, 200).kind, MARGIN_FASTER);
    assert_int_equal(margin_of(0.97, 200).kind, MARGIN_SLOWER);
    Estimate doubled = margin_of(2, 200).speedup;
    assert_true(doubled.low > 1.98 && doubled.low < 2 && doubled.high > 2 && doubled.high < 2.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(energy_waits_for_a_lagging_sensor),
        cmocka_unit_test(energy_counts_the_calls_of_a_kernel_that_slows_down),
        cmocka_unit_test(energy_is_missing_rather_than_wrong),
        cmocka_unit_test(a_margin_needs_enough_pairs_and_a_real_difference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
