/* The checks of routing and summing admit right kernels, and fail mistakes that others have made.
 */
#include "tests/unit/trial.h"

#include "kernels/moe/moe.h"

typedef enum {
    RIGHT,
    BIAS_IN_WEIGHT,
    WEIGHT_FROM_SCORE,
    MASKS_WITH_ZERO,
    GROUPS_BY_BEST,
    TIES_TO_HIGHER,
    KEEPS_MAXIMUM,
    SCALES_SHARED,
    SUMS_BACKWARDS,
    SUMS_IN_BF16,
} Way;

static int take_best(float *scores, int count, Way way)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        best = scores[i] > scores[best] || (way == TIES_TO_HIGHER && scores[i] == scores[best])
                   ? i
                   : best;
    scores[best] = -INFINITY;
    return best;
}

static void mask_groups(const Router *router, float *scores, Way way)
{
    int size = router->routed / router->groups;
    float copy[MOE_MAX_EXPERTS];
    float sums[MOE_MAX_CHOICES] = {0};
    memcpy(copy, scores, sizeof copy);
    for (int first = 0; first < router->routed; first += size)
        for (int i = way == GROUPS_BY_BEST; i < 2; i++)
            sums[first / size] += scores[first + take_best(copy + first, size, way)];
    for (int i = 0; i < router->kept; i++)
        take_best(sums, router->groups, way);
    for (int i = 0; i < router->routed; i++)
        if (isfinite(sums[i / size]))
            scores[i] = way == MASKS_WITH_ZERO ? 0 : -INFINITY;
}

static void route_token(const Trial *trial, int64_t token, Way way)
{
    Router router = router_of(&trial->problem.shape);
    const float *logits = (const float *)trial->problem.input[TOPK_LOGITS] + token * router.columns;
    float p[MOE_MAX_EXPERTS] = {0};
    float scores[MOE_MAX_EXPERTS] = {0};
    float top = way == KEEPS_MAXIMUM ? 0 : logits[0];
    for (int i = 0; way != KEEPS_MAXIMUM && i < router.routed; i++)
        top = fmaxf(top, logits[i]);
    for (int i = 0; i < router.routed; i++) {
        float bias = router.sigmoid ? trial_input(trial, TOPK_BIAS, i) : 0;
        p[i] = router.sigmoid ? 1 / (1 + expf(-logits[i])) : expf(logits[i] - top);
        scores[i] = p[i] + bias;
        p[i] = way == BIAS_IN_WEIGHT      ? scores[i]
               : way == WEIGHT_FROM_SCORE ? scores[i] - bias
                                          : p[i];
    }
    if (router.groups > 1)
        mask_groups(&router, scores, way);
    int64_t first = token * (router.chosen + 1);
    int32_t *ids = (int32_t *)trial->got[TOPK_IDS] + first;
    float sum = 1e-20F;
    for (int j = 0; j < router.chosen; j++) {
        ids[j] = take_best(scores, router.routed, way);
        sum += p[ids[j]];
    }
    for (int j = 0; j < router.chosen; j++)
        trial_output(trial, TOPK_W, first + j, router.scale * p[ids[j]] / sum);
    ids[router.chosen] = router.routed;
    trial_output(trial, TOPK_W, first + router.chosen, way == SCALES_SHARED ? router.scale : 1);
}

static int64_t wrongly_routed(const char *settings, Way way)
{
    g_autofree char *shape = g_strconcat("64x257x9,shared=yes,scale=2.5,", settings, NULL);
    Trial trial = trial_start("moe_topk", shape);
    for (int64_t token = 0; token < trial.problem.shape.value[TOPK_T]; token++)
        route_token(&trial, token, way);
    return trial_finish(&trial);
}

TEST(routing_passes_only_when_right)
{
    const struct {
        const char *settings;
        Way fault;
    } cases[] = {
        {"scoring=softmax", KEEPS_MAXIMUM},
        {"scoring=softmax", SCALES_SHARED},
        {"ties=yes", TIES_TO_HIGHER},
        {"scoring=sigmoid", BIAS_IN_WEIGHT},
        {"scoring=sigmoid", WEIGHT_FROM_SCORE},
        {"scoring=sigmoid,groups=8,kept=4", MASKS_WITH_ZERO},
        {"scoring=sigmoid,groups=8,kept=4", GROUPS_BY_BEST},
        {"scoring=sigmoid,groups=8,kept=4,ties=yes", TIES_TO_HIGHER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_int_equal(wrongly_routed(cases[i].settings, RIGHT), 0);
        assert_true(wrongly_routed(cases[i].settings, cases[i].fault) > 0);
    }
}

static int64_t wrongly_summed(Way way)
{
    enum { WIDTH = 4096, CHOICES = 9 };
    Trial trial = trial_start("moe_sum", "1x4096x9");
    for (int64_t i = 0; i < WIDTH; i++) {
        float sum = 0;
        for (int64_t j = 0; j < CHOICES; j++) {
            sum += trial_input(&trial, SUM_Y,
                               (way == SUMS_BACKWARDS ? CHOICES - 1 - j : j) * WIDTH + i);
            sum = way == SUMS_IN_BF16 ? format_round(TYPE_BF16, sum) : sum;
        }
        trial_output(&trial, SUM_OUT, i, sum);
    }
    return trial_finish(&trial);
}

TEST(a_sum_passes_in_any_order_but_only_in_f32)
{
    assert_int_equal(wrongly_summed(RIGHT), 0);
    assert_int_equal(wrongly_summed(SUMS_BACKWARDS), 0);
    assert_true(wrongly_summed(SUMS_IN_BF16) > 0);
}

TEST(pairs_sort_stably_into_padded_runs_and_skip_foreign_ids)
{
    const int32_t ids[] = {0, 2, 2, 3, 0, 2, -1, 4};
    int32_t places[8];
    int32_t counts[4];
    assert_int_equal(
        pairs_sort(&(Pairs){.tokens = 4, .experts = 4, .choices = 2}, ids, 4, places, counts), 12);
    assert_memory_equal(places, ((int32_t[]){0, 4, 5, 8, 1, 6, -1, -1}), sizeof places);
    assert_memory_equal(counts, ((int32_t[]){2, 0, 3, 1}), sizeof counts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routing_passes_only_when_right),
        cmocka_unit_test(a_sum_passes_in_any_order_but_only_in_f32),
        cmocka_unit_test(pairs_sort_stably_into_padded_runs_and_skip_foreign_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
