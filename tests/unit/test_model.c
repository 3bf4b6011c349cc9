#include "tests/unit/unit.h"

#include "kernels/catalog.h"
#include "kernels/config.h"
#include "kernels/model.h"
#include "kernels/shape.h"
#include "kernels/target.h"

static Rank rank_of(const char *name, int tp, int ep)
{
    Model model;
    Rank rank;
    assert_true(model_load(name, &model, NULL) && model_rank(&model, tp, ep, &rank, NULL));
    return rank;
}

static void assert_projection(const char *model, int tp, const char *layer, int n, int k)
{
    Rank rank = rank_of(model, tp, 1);
    for (const Projection *found = rank.projections;
         found < rank.projections + rank.projection_count; found++)
        if (g_str_equal(found->layer, layer) && found->n == n && found->k == k)
            return;
    fail_msg("%s at TP%d has no %s of %dx%d", model, tp, layer, n, k);
}

/* The sizes are those in aiter's tables for these models. */
TEST(presets_give_the_published_shapes)
{
    assert_projection("GLM-5", 8, "qkv_a_proj", 2624, 6144);
    assert_projection("glm5", 8, "kv_b_proj", 3584, 512);
    assert_projection("glm5", 4, "o_proj", 6144, 4096);
    assert_projection("glm5", 8, "indexer_wq_b", 4096, 2048);
    assert_projection("deepseek-v3", 8, "q_b_proj", 3072, 1536);
    assert_projection("deepseek-v3", 8, "down_proj", 7168, 2304);
    assert_projection("qwen3.5", 8, "qkv_proj", 2560, 4096);
    assert_projection("qwen3.5", 8, "in_proj_qkvz", 2560, 4096);
    assert_projection("qwen3.5", 8, "in_proj_ba", 16, 4096);
    assert_projection("llama3.1-70b", 8, "qkv_proj", 1280, 8192);
    assert_projection("llama3.1-70b", 8, "gate_up_proj", 7168, 8192);
}

TEST(experts_split_by_width_or_by_number)
{
    Rank rank = rank_of("qwen3.5", 4, 1);
    assert_true(rank.expert_width == 256 && rank.experts == 513 && rank.top_k == 11);
    rank = rank_of("glm5", 8, 8);
    assert_true(rank.expert_width == 2048 && rank.experts == 32 && rank.top_k == 8);
}

TEST(shapes_and_configs_have_one_spelling)
{
    const Family *family = catalog_family("SiLU_and_mul", NULL);
    Target target = target_for_arch("gfx942");
    const char *spellings[] = {"16x781,dtype=f16", "16 X 781 dtype=F16",
                               "dtype = f16, D=781, t=16"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        Shape shape;
        Config config;
        assert_true(shape_parse(family, spellings[i], &shape, NULL));
        assert_true(config_parse(family, &shape, &target, "Vec: Unroll=2", &config, NULL));
        g_autofree char *shape_name = shape_text(family, &shape);
        g_autofree char *config_name = config_text(&config);
        assert_string_equal(shape_name, "T=16,d=781,dtype=f16");
        assert_string_equal(config_name, "vec:block=128,unroll=2,streaming=0");
    }
}

static size_t step_count(int64_t tokens, int64_t width)
{
    const Family *family = catalog_family("silu_and_mul", NULL);
    Target target = target_for_arch("gfx942");
    Shape shape = {{tokens, width}};
    Config config;
    assert_true(config_preferred(family, &shape, &target, &config, NULL));
    g_autoptr(Plan) plan = config_plan(
        &(Request){family, &shape, &target, (Address[MAX_BUFFERS]){{0}}}, &config, NULL);
    return json_array_size(plan->steps);
}

TEST(a_plan_is_empty_for_no_tokens_and_split_past_32_bits)
{
    assert_int_equal(step_count(0, 781), 0);
    assert_int_equal(step_count(0, 3), 0);
    assert_int_equal(step_count(16384, 16384), 1);
    assert_int_equal(step_count(262144, 16384), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(presets_give_the_published_shapes),
        cmocka_unit_test(experts_split_by_width_or_by_number),
        cmocka_unit_test(shapes_and_configs_have_one_spelling),
        cmocka_unit_test(a_plan_is_empty_for_no_tokens_and_split_past_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
