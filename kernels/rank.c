/* How tensor and expert parallelism cut a model into one rank's shapes. */
#include "kernels/model.h"
#include "kernels/shape.h"

#include <inttypes.h>

typedef enum { KEPT_WIDE, QUANTISED, IN_MOE } Treatment;

static void project(Rank *rank, const char *layer, int64_t n, int64_t k, Treatment treatment)
{
    if (n > 0 && k > 0)
        rank->projections[rank->projection_count++] = (Projection){
            layer, n, k, .quantised = treatment != KEPT_WIDE, .in_moe = treatment == IN_MOE};
}

static void project_latent_attention(Rank *rank)
{
    const Model *m = &rank->model;
    int64_t heads = m->heads / rank->tp;
    int64_t query_input = m->q_rank ? m->q_rank : m->hidden;
    project(rank, "qkv_a_proj", m->q_rank + m->kv_rank + m->rope_size, m->hidden, QUANTISED);
    project(rank, "q_b_proj", heads * (m->nope_size + m->rope_size), query_input, QUANTISED);
    project(rank, "kv_b_proj", heads * (m->nope_size + m->value_size), m->kv_rank, QUANTISED);
    project(rank, "o_proj", m->hidden, heads * m->value_size, QUANTISED);
    project(rank, "indexer_wq_b", m->index_heads * m->index_size, m->q_rank, QUANTISED);
    project(rank, "indexer_wk", m->index_size, m->hidden, QUANTISED);
    project(rank, "indexer_weights", m->index_heads, m->hidden, KEPT_WIDE);
}

static void project_attention(Rank *rank)
{
    const Model *m = &rank->model;
    int64_t heads = m->heads / rank->tp;
    int64_t kv_heads = MAX(1, m->kv_heads / rank->tp);
    int64_t outputs = (m->gated_attention ? 2 : 1) * heads + 2 * kv_heads;
    project(rank, "qkv_proj", outputs * m->head_size, m->hidden, QUANTISED);
    project(rank, "o_proj", m->hidden, heads * m->head_size, QUANTISED);

    int64_t keys = m->linear_key_heads * m->linear_key_size / rank->tp;
    int64_t values = m->linear_value_heads * m->linear_value_size / rank->tp;
    project(rank, "in_proj_qkvz", 2 * (keys + values), m->hidden, QUANTISED);
    project(rank, "in_proj_ba", 2 * m->linear_value_heads / rank->tp, m->hidden, KEPT_WIDE);
    project(rank, "linear_out_proj", m->hidden, values, QUANTISED);
}

static bool divides(const Model *model, int degree, int64_t size, const char *what, GError **error)
{
    return size % degree == 0 ||
           fail(error, "%s does not split over %d ranks: %s, %" PRId64 ", is no multiple of it",
                model->name, degree, what, size);
}

bool model_rank(const Model *model, int tp, int ep, Rank *rank, GError **error)
{
    if (tp < 1 || ep < 1)
        return fail(error, "a parallel degree must be at least 1, not %d", MIN(tp, ep));
    if (ep > 1 && !model->experts)
        return fail(error, "%s has no experts to split", model->name);
    int width_ranks = ep > 1 ? 1 : tp;
    if (!divides(model, tp, model->heads, "its number of heads", error) ||
        !divides(model, tp, model->dense_width, "its MLP width", error) ||
        !divides(model, width_ranks, model->expert_width, "its expert width", error) ||
        !divides(model, ep, model->experts, "its number of experts", error))
        return false;

    int64_t fused_shared = ep > 1 ? 0 : model->shared_experts;
    *rank = (Rank){.model = *model,
                   .tp = tp,
                   .ep = ep,
                   .dense_width = model->dense_width / tp,
                   .expert_width = model->expert_width / width_ranks,
                   .experts = model->experts / ep + fused_shared,
                   .top_k = model->top_k + fused_shared};
    (model->kv_rank ? project_latent_attention : project_attention)(rank);
    project(rank, "gate_up_proj", 2 * rank->dense_width, model->hidden, QUANTISED);
    project(rank, "down_proj", model->hidden, rank->dense_width, QUANTISED);
    project(rank, "expert_gate_up", 2 * rank->expert_width, model->hidden, IN_MOE);
    project(rank, "expert_down", model->hidden, rank->expert_width, IN_MOE);
    project(rank, "router", model->experts, model->hidden, KEPT_WIDE);
    project(rank, "lm_head", (model->vocabulary + tp - 1) / tp, model->hidden, KEPT_WIDE);
    return true;
}

bool model_runs(const Model *model, const Family *family)
{
    return family->layer_shapes && (!family->serves || family->serves(family, model));
}

static bool is_listed(const GArray *shapes, const Shape *shape)
{
    for (guint i = 0; i < shapes->len; i++)
        if (shape_equal(&g_array_index(shapes, LayerShape, i).shape, shape))
            return true;
    return false;
}

GArray *rank_shapes(const Rank *rank, const Family *family, const int64_t *tokens, int token_count)
{
    GArray *shapes = g_array_new(FALSE, FALSE, sizeof(LayerShape));
    for (int layer = 0; family->layer_shapes && layer < MAX_LAYER_SHAPES; layer++)
        for (int i = 0; i < token_count; i++) {
            LayerShape found[MAX_LAYER_SHAPES] = {0};
            if (layer < family->layer_shapes(family, rank, tokens[i], found) &&
                shape_check(family, &found[layer].shape, NULL) &&
                !is_listed(shapes, &found[layer].shape))
                g_array_append_val(shapes, found[layer]);
        }
    return shapes;
}

const int64_t *default_tokens(const Target *target, int *count)
{
    static const int64_t simulated[] = {1, 4, 16};
    static const int64_t real[] = {1, 16, 64, 256, 1024, 4096, 16384};
    *count = (int)(target->simulated ? G_N_ELEMENTS(simulated) : G_N_ELEMENTS(real));
    return target->simulated ? simulated : real;
}
