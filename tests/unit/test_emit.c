#include "kernels/catalog.h"
#include "kernels/target.h"
#include "tests/unit/unit.h"
#include "tuner/emit/text.h"

/* A plan with every kind of address: into a buffer, the counters and the scratch memory. */
static bool plan_everything(const Request *request, G_GNUC_UNUSED const Config *config, Plan *plan,
                            GError **error)
{
    plan_reserve(plan, SPACE_WORK, 1000);
    Address work = plan_reserve(plan, SPACE_WORK, 64);
    Address counters = plan_reserve(plan, SPACE_COUNTERS, 300);
    plan_fill(plan, work, 64, 7);
    Launch launch = {.source = "kernels/activation/scalar.hip",
                     .entry = "gated_scalar",
                     .grid = {3, 2},
                     .block = {64},
                     .shared_bytes = 50000,
                     .args = {POINTER(address_plus(request->buffers[1], 32)),
                              POINTER(address_plus(request->buffers[0], -16)),
                              POINTER(address_plus(counters, 4)), POINTER(work), INTEGER(-5)}};
    return plan_launch(plan, request->target, &launch, error);
}

TEST(counters_come_before_scratch_in_the_workspace)
{
    const Family *family = catalog_family("silu_and_mul", NULL);
    Target target = target_for_arch("sm_90a");
    Config config = {.variant = &(Variant){.name = "all", .plan = plan_everything}};
    EmitWinner winner = {.shape = {{2, 8}}, .shape_text = "T=2,d=8", .config = "all"};
    assert_true(loose_plan_make(&winner.loose, family, &winner.shape, &target, &config, NULL));
    g_autoptr(GPtrArray) winners = g_ptr_array_new();
    g_ptr_array_add(winners, &winner);
    g_autoptr(GArray) buffers = g_array_new(FALSE, FALSE, sizeof(Buffer));
    Emission emission = {.family = family,
                         .name = "k",
                         .target = target,
                         .winners = winners,
                         .buffers = buffers,
                         .counter_bytes = winner.loose.plan->space_bytes[SPACE_COUNTERS]};

    g_autoptr(json_t) files = json_object();
    assert_true(emit_source(&emission, files, NULL));
    const char *text = json_get_text(files, "k.hip");
    assert_non_null(strstr(text, "fill((char *)kdeck_workspace + 1536, 7, 64)"));
    assert_non_null(strstr(text, "dim3(3, 2, 1), 64, 50000,"));
    assert_non_null(strstr(text, "(char *)y + 32, (char *)x + -16, (char *)kdeck_workspace + 4, "
                                 "(char *)kdeck_workspace + 1536, -5LL)"));
    loose_plan_clear(&winner.loose);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counters_come_before_scratch_in_the_workspace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
