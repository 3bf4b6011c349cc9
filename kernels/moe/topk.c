/* moe_topk: each token's experts and their weights. */
#include "kernels/model.h"
#include "kernels/moe/moe.h"

enum { TOKENS };
enum { MAX_GROUPS = 32 };

Router router_of(const Shape *shape)
{
    const int64_t *size = shape->value;
    int shared = (int)size[TOPK_SHARED];
    return (Router){.routed = (int)size[TOPK_E] - (shared != SHARED_NONE),
                    .chosen = (int)size[TOPK_K] - (shared != SHARED_NONE),
                    .shared = shared,
                    .columns = (int)size[TOPK_E] - (shared == SHARED_PLAIN),
                    .groups = (int)size[TOPK_GROUPS],
                    .kept = (int)size[TOPK_KEPT],
                    .sigmoid = size[TOPK_SIGMOID],
                    .renormalises = !size[TOPK_RAW],
                    .ties = size[TOPK_TIES],
                    .scale = size[TOPK_SCALED] ? 2.5F : 1};
}

static const char *refuse(const Shape *shape)
{
    Router router = router_of(shape);
    if (router.chosen < 1)
        return "k counts the shared expert, so it must be at least 2";
    if (router.groups > 1 && !router.sigmoid)
        return "groups need scoring=sigmoid";
    if (router.groups > MAX_GROUPS || router.groups & (router.groups - 1))
        return "groups must be a power of two, up to 32";
    if (router.routed % router.groups || (router.groups > 1 && router.routed == router.groups))
        return "the routed experts must make equal groups of 2 or more";
    if (router.kept > router.groups)
        return "kept is more than groups";
    if (router.groups > 1 && router.routed / router.groups * router.kept < router.chosen)
        return "the kept groups hold fewer experts than a token chooses";
    return pairs_refuse(&(Pairs){.tokens = shape->value[TOPK_T],
                                 .experts = shape->value[TOPK_E],
                                 .choices = shape->value[TOPK_K]});
}

static void describe(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    const int64_t *size = problem->shape.value;
    Router router = router_of(&problem->shape);
    Buffer *buffers = problem->buffers;
    buffers[TOPK_LOGITS] = (Buffer){"logits", size[TOPK_BF16] ? TYPE_BF16 : TYPE_F32, ROLE_IN,
                                    size[TOPK_T], router.columns};
    buffers[TOPK_BIAS] = (Buffer){"bias", TYPE_F32, ROLE_IN, router.sigmoid, router.routed};
    buffers[TOPK_IDS] = (Buffer){"ids", TYPE_I32, ROLE_OUT, size[TOPK_T], size[TOPK_K]};
    buffers[TOPK_W] = (Buffer){"w", TYPE_F32, ROLE_OUT, size[TOPK_T], size[TOPK_K]};
    problem->work.flop = (4.0 + router.chosen) * (double)size[TOPK_T] * router.routed;
}

static int layer_shapes(G_GNUC_UNUSED const Family *family, const Rank *rank, int64_t tokens,
                        LayerShape *shapes)
{
    const Model *model = &rank->model;
    bool fused = rank->ep == 1 && model->shared_experts == 1;
    bool sigmoid = model->sigmoid_routing;
    shapes[0] = (LayerShape){{{[TOPK_T] = tokens,
                               [TOPK_E] = model->experts + fused,
                               [TOPK_K] = model->top_k + fused,
                               [TOPK_SIGMOID] = sigmoid,
                               [TOPK_SHARED] = !fused                    ? SHARED_NONE
                                               : model->linear_key_heads ? SHARED_GATED
                                                                         : SHARED_PLAIN,
                               [TOPK_GROUPS] = sigmoid ? MAX(model->expert_groups, 1) : 1,
                               [TOPK_KEPT] = sigmoid ? MAX(model->kept_groups, 1) : 1,
                               [TOPK_SCALED] = sigmoid}},
                             "router"};
    return 1;
}

static bool plan_route(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const int64_t *size = request->shape->value;
    const Address *buffers = request->buffers;
    Router router = router_of(request->shape);
    g_autofree char *defines = g_strdup_printf(
        "ROUTED=%d CHOSEN=%d SHARED_EXPERT=%d GROUPS=%d KEPT=%d SIGMOID=%d RENORMALISES=%d BF16=%d "
        "TOKENS=%d",
        router.routed, router.chosen, router.shared, router.groups, router.kept, router.sigmoid,
        router.renormalises, (int)size[TOPK_BF16], config->value[TOKENS]);
    Launch launch = {
        .source = config->variant->source,
        .entry = "route",
        .defines = defines,
        .grid = {ceil_div(size[TOPK_T], config->value[TOKENS])},
        .block = {config->value[TOKENS] * request->target->lanes},
        .args = {POINTER(buffers[TOPK_LOGITS]), POINTER(buffers[TOPK_BIAS]), INTEGER(size[TOPK_T]),
                 POINTER(buffers[TOPK_IDS]), POINTER(buffers[TOPK_W]), REAL(router.scale)},
    };
    return plan_launch(plan, request->target, &launch, error);
}

static void choose(const Request *request, Config *config)
{
    config->value[TOKENS] = request->shape->value[TOPK_T] > request->target->cu_count ? 4 : 1;
}

static const Variant wave_variant = {
    .name = "wave",
    .summary = "a wave for each token ranks the few experts that pass a bar",
    .source = "kernels/moe/topk.hip",
    .params =
        (const Param[]){{.name = "tokens", .help = "tokens for each block", VALUES(1, 2, 4)}, {0}},
    .choose = choose,
    .plan = plan_route,
};

static const Field fields[] = {
    [TOPK_T] = {.name = "T", .help = "tokens"},
    [TOPK_E] = {.name = "E", .help = "experts, with any shared one"},
    [TOPK_K] = {.name = "k", .help = "experts for each token, with any shared one"},
    [TOPK_SIGMOID] = {.name = "scoring",
                      .help = "sigmoid selects with a bias",
                      CHOICES("softmax", "sigmoid")},
    [TOPK_SHARED] = {.name = "shared",
                     .help = "the last expert takes every token, with weight 1 or by its own gate",
                     CHOICES("no", "yes", "gated")},
    [TOPK_GROUPS] = {.name = "groups", .help = "groups of routed experts", .default_size = 1},
    [TOPK_KEPT] = {.name = "kept",
                   .help = "groups that a token may choose from",
                   .default_size = 1},
    [TOPK_RAW] = {.name = "renormalize",
                  .help = "whether the routed weights are divided by their sum",
                  CHOICES("yes", "no")},
    [TOPK_SCALED] = {.name = "scale", .help = "the routed weights' factor", CHOICES("1", "2.5")},
    [TOPK_BF16] = {.name = "dtype", .help = "the logits' type", CHOICES("f32", "bf16")},
    [TOPK_TIES] = {.name = "ties",
                   .help = "whether the inputs have equal scores, which go to the lower id",
                   CHOICES("no", "yes")},
    {0},
};

const Family moe_topk_family = {
    .name = "moe_topk",
    .summary = "Routing: each token's best experts, and their weights",
    .fields = fields,
    .refuse = refuse,
    .describe = describe,
    .reference = topk_reference,
    .layer_shapes = layer_shapes,
    .serves = moe_serves,
    .variants = (const Variant *const[]){&wave_variant, NULL},
};
