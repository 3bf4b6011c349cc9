#include "tests/unit/unit.h"

#include "app/tui/widgets/log_grid.h"
#include "kernels/catalog.h"
#include "kernels/target.h"
#include "tuner/history.h"
#include "tuner/roofline.h"

#include <glib/gstdio.h>

static void assert_near(double got, double expected)
{
    if (!(fabs(got - expected) <= 1e-9 * fabs(expected) + 1e-12))
        fail_msg("expected %g, got %g", expected, got);
}

static LogAxis axis_over(double low, double high, int cells)
{
    LogAxis axis = log_axis_new(cells);
    const double values[] = {low, high, 0, -1, NAN, INFINITY};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        log_axis_include(&axis, values[i]);
    log_axis_round(&axis);
    return axis;
}

TEST(an_axis_ends_on_round_values_a_decade_apart)
{
    const double cases[][4] = {
        {1.9, 2600, 1, 5000}, {0.02, 1000, 0.02, 1000}, {30, 30, 10, 100}, {NAN, NAN, 0.5, 5}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        LogAxis axis = axis_over(cases[i][0], cases[i][1], 10);
        assert_near(axis.low, cases[i][2]);
        assert_near(axis.high, cases[i][3]);
    }
}

TEST(decades_are_evenly_spaced_and_high_values_are_at_the_top)
{
    LogAxis across = axis_over(1, 1000, 31), up = axis_over(1, 100, 11);
    GridCell cell = log_grid_cell(&across, &up, 10, 100);
    assert_true(cell.x == 10 && cell.y == 0);
    cell = log_grid_cell(&across, &up, 1e9, 0);
    assert_true(cell.x == 30 && cell.y == 10);
    assert_near(log_axis_value(&across, 20), 100);
}

TEST(ticks_keep_their_distance)
{
    enum { GAP = 7 };
    for (int cells = 0; cells < 200; cells++) {
        LogAxis axis = axis_over(0.003, 4000, cells);
        double ticks[MAX_TICKS];
        int count = log_axis_ticks(&axis, GAP, ticks);
        assert_true(cells < 30 || count >= 2);
        for (int i = 1; i < count; i++)
            assert_true(log_axis_place(&axis, ticks[i]) - log_axis_place(&axis, ticks[i - 1]) >=
                        GAP - 1e-9);
    }
}

TEST(the_arrows_reach_every_point_even_those_that_share_a_cell)
{
    enum { COUNT = 60 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GridCell cells[COUNT];
    for (int i = 0; i < COUNT; i++)
        cells[i] = (GridCell){g_rand_int_range(random, 0, 12) * 3, g_rand_int_range(random, 0, 4)};
    bool reached[COUNT] = {true};
    for (int round = 0; round < COUNT; round++)
        for (int from = 0; from < COUNT; from++)
            for (Motion motion = MOTION_UP; reached[from] && motion <= MOTION_RIGHT; motion++)
                reached[grid_step(cells, COUNT, from, motion)] = true;
    assert_null(memchr(reached, false, COUNT));
}

TEST(a_step_goes_its_way_and_a_click_to_the_nearest)
{
    const GridCell cells[] = {{0, 5}, {4, 0}, {4, 6}, {9, 5}};
    assert_int_equal(grid_step(cells, 4, 0, MOTION_RIGHT), 2);
    assert_int_equal(grid_step(cells, 4, 0, MOTION_LEFT), 0);
    assert_int_equal(grid_step(cells, 4, 2, MOTION_UP), 1);
    assert_int_equal(grid_step(cells, 4, 2, MOTION_DOWN), 2);
    assert_int_equal(grid_nearest(cells, 4, (GridCell){8, 4}), 3);
    assert_int_equal(grid_nearest(cells, 0, (GridCell){8, 4}), -1);
}

typedef struct {
    const char *arch, *shape, *config;
    double time_us, floor_us;
    Status status;
    bool shared_gpu, compute_bound;
} Trial;

/* Made-up runs of 8e6 FLOP on 2e6 bytes, or if compute-bound a thousand times the FLOP. */
static void save_trial(Database *db, const Trial *trial)
{
    g_autofree Result *result = g_new(Result, 1);
    result_clear(result);
    result->device = (Device){.target = target_for_arch(trial->arch)};
    g_strlcpy(result->family, "gemm_a8w8", sizeof result->family);
    g_strlcpy(result->shape, trial->shape, sizeof result->shape);
    g_strlcpy(result->config, trial->config, sizeof result->config);
    result->status = trial->status;
    result->shared_gpu = trial->shared_gpu;
    result->compute_bound = trial->compute_bound;
    result->time_us.median = trial->time_us;
    result->floor_us = trial->floor_us;
    result->flop = trial->compute_bound ? 8e9 : 8e6;
    result->bytes = 2e6;
    assert_true(history_save(db, result, NULL));
}

TEST(points_and_roofs_come_from_right_unshared_runs_of_one_device)
{
    const char *small = "M=2,N=64,K=64", *large = "M=2048,N=64,K=64";
    const Trial trials[] = {
        {"sm_90a", small, "skinny:a=1", .time_us = 1, .floor_us = 2},
        {"sm_90a", small, "skinny:a=1", .time_us = 8, .floor_us = 2}, /* its code changed */
        {"sm_90a", small, "skinny:a=2", .time_us = 4, .floor_us = 2},
        {"sm_90a", small, "skinny:a=3", .time_us = 1, .floor_us = 1, .status = STATUS_WRONG},
        {"sm_90a", small, "skinny:a=4", .time_us = 1, .floor_us = 1, .shared_gpu = true},
        {"sm_90a", small, "portable", .time_us = 16, .floor_us = NAN},
        {"sm_90a", large, "portable", .time_us = 16, .floor_us = 1, .compute_bound = true},
        {"cpu", large, "portable", .time_us = 99, .floor_us = 1, .compute_bound = true},
    };
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "kdeck.db", NULL);
    Database *db = database_open(path, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++)
        save_trial(db, &trials[i]);
    RooflineQuery query = {.family = catalog_family("gemm_a8w8", NULL),
                           .device.target = target_for_arch("sm_90a")};
    g_autoptr(Roofline) gpu = roofline_load(db, &query, NULL);
    query.skip++;
    g_autoptr(Roofline) cpu = roofline_load(db, &query, NULL);
    database_close(db);
    g_remove(path);
    g_rmdir(folder);

    assert_int_equal(gpu->points->len, 3);
    assert_string_equal(roofline_point(gpu, 0)->config, "skinny:a=2");
    assert_true(roofline_point(gpu, 0)->leads && !roofline_point(gpu, 1)->leads);
    assert_near(roofline_point(gpu, 0)->intensity, 4);
    assert_near(roofline_point(gpu, 0)->tflops, 2);
    assert_near(roofline_point(gpu, 1)->floor_us, 2);
    assert_near(roofline_roof(gpu, 4), 4);
    assert_near(roofline_roof(gpu, 4000), 1979);
    assert_near(roofline_ridge(gpu), 1979);
    assert_int_equal(cpu->points->len, 1);
    assert_true(isnan(roofline_roof(cpu, 4)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_axis_ends_on_round_values_a_decade_apart),
        cmocka_unit_test(decades_are_evenly_spaced_and_high_values_are_at_the_top),
        cmocka_unit_test(ticks_keep_their_distance),
        cmocka_unit_test(the_arrows_reach_every_point_even_those_that_share_a_cell),
        cmocka_unit_test(a_step_goes_its_way_and_a_click_to_the_nearest),
        cmocka_unit_test(points_and_roofs_come_from_right_unshared_runs_of_one_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
