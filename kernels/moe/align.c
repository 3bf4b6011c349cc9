/* moe_align: pairs sorted by expert, in blocks that each belong to one expert. */
#include "kernels/model.h"
#include "kernels/moe/moe.h"

enum { THREADS, ITEMS };
enum { MAX_ALIGN_BLOCK = 1024 };

static Pairs pairs_of(const Shape *shape)
{
    const int64_t *size = shape->value;
    return (Pairs){size[ALIGN_T], size[ALIGN_E], size[ALIGN_K], (Routing)size[ALIGN_ROUTING]};
}

static const char *refuse(const Shape *shape)
{
    Pairs pairs = pairs_of(shape);
    return shape->value[ALIGN_B] > MAX_ALIGN_BLOCK ? "B is limited to 1024" : pairs_refuse(&pairs);
}

static void describe(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    Pairs pairs = pairs_of(&problem->shape);
    int64_t block = problem->shape.value[ALIGN_B];
    int64_t capacity = pairs_count(&pairs) + pairs.experts * (block - 1);
    Buffer *buffers = problem->buffers;
    buffers[ALIGN_IDS] = (Buffer){"ids", TYPE_I32, ROLE_IN, pairs.tokens, pairs.choices};
    buffers[ALIGN_SORTED_IDS] = (Buffer){"sorted_ids", TYPE_I32, ROLE_OUT, 1, capacity};
    buffers[ALIGN_EXPERT_IDS] =
        (Buffer){"expert_ids", TYPE_I32, ROLE_OUT, 1, ceil_div(capacity, block)};
    buffers[ALIGN_TOTAL] = (Buffer){"num_tokens_post_pad", TYPE_I32, ROLE_OUT, 1, 1};
}

static void reference(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    Pairs pairs = pairs_of(&problem->shape);
    int64_t count = pairs_count(&pairs);
    int64_t block = problem->shape.value[ALIGN_B];
    int32_t *ids = problem->input[ALIGN_IDS];
    pairs_draw(&pairs, problem->seed, ids);
    for (int64_t i = pairs.tokens * 3 / 4 * pairs.choices;
         problem->shape.value[ALIGN_PADDED] && i < count; i++)
        ids[i] = i % 2 ? -1 : (int32_t)pairs.experts + ids[i];

    g_autofree int32_t *places = g_new(int32_t, count);
    int32_t counts[MOE_MAX_EXPERTS];
    int32_t total = (int32_t)pairs_sort(&pairs, ids, block, places, counts);
    int32_t *sorted_ids = problem->expected[ALIGN_SORTED_IDS];
    int32_t *expert_ids = problem->expected[ALIGN_EXPERT_IDS];
    for (int64_t at = 0; at < problem->buffers[ALIGN_SORTED_IDS].columns; at++) {
        sorted_ids[at] = (int32_t)count;
        expert_ids[at / block] = -1;
    }
    for (int32_t i = 0; i < count; i++)
        if (places[i] >= 0) {
            sorted_ids[places[i]] = i;
            expert_ids[places[i] / block] = ids[i];
        }
    moe_expect_exactly(problem, ALIGN_SORTED_IDS, sorted_ids);
    moe_expect_exactly(problem, ALIGN_EXPERT_IDS, expert_ids);
    moe_expect_exactly(problem, ALIGN_TOTAL, &total);
}

static int layer_shapes(G_GNUC_UNUSED const Family *family, const Rank *rank, int64_t tokens,
                        LayerShape *shapes)
{
    int64_t block = tokens <= rank->experts ? 16 : 64;
    shapes[0] = (LayerShape){{{tokens, rank->experts, rank->top_k, block}}, "experts"};
    return 1;
}

static bool plan_align(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const Address *buffers = request->buffers;
    Sort sort = {.pairs = pairs_of(request->shape),
                 .block = request->shape->value[ALIGN_B],
                 .threads = config->value[THREADS],
                 .items = config->value[ITEMS],
                 .counted = config->variant->data != NULL,
                 .ids = buffers[ALIGN_IDS],
                 .outputs = {POINTER(buffers[ALIGN_SORTED_IDS]), POINTER(buffers[ALIGN_EXPERT_IDS]),
                             POINTER(buffers[ALIGN_TOTAL])}};
    return sort_plan(&sort, config->variant->source, request->target, plan, error);
}

/* Only the order matters: the suited config, then the rest. */
static double estimate_us(const Request *request, const Config *config)
{
    Sort suited = {.pairs = pairs_of(request->shape)};
    sort_choose(&suited);
    if (!config->variant->data && pairs_count(&suited.pairs) > MAX_UNCOUNTED_PAIRS)
        return INFINITY;
    return 3 + (suited.counted != (config->variant->data != NULL)) +
           0.1 * (suited.threads != config->value[THREADS]) +
           0.1 * abs(suited.items - config->value[ITEMS]);
}

static const Param params[] = {
    {.name = "block", .help = "threads in a block", VALUES(128, 256, 512)},
    {.name = "unroll", .help = "pairs for each thread", VALUES(1, 2, 4, 8)},
    {0}};

static const Variant single_variant = {
    .name = "single",
    .summary = "one launch, in which every block counts all pairs",
    .source = "kernels/moe/sort.hip",
    .params = params,
    .estimate_us = estimate_us,
    .plan = plan_align,
};

static const Variant counted_variant = {
    .name = "counted",
    .summary = "one launch counts each chunk of pairs, and a second places them",
    .source = "kernels/moe/sort.hip",
    .params = params,
    .data = "counted",
    .estimate_us = estimate_us,
    .plan = plan_align,
};

const Family moe_align_family = {
    .name = "moe_align",
    .summary = "Pairs sorted by expert, and padded to whole blocks",
    .fields =
        (const Field[]){
            {.name = "T", .help = "tokens"},
            {.name = "E", .help = "experts"},
            {.name = "k", .help = "experts for each token"},
            {.name = "B", .help = "the block size", .default_size = 16},
            ROUTING_FIELD,
            {.name = "padded",
             .help = "whether the last quarter of the tokens have ids that are no expert's",
             CHOICES("no", "yes")},
            {0}},
    .refuse = refuse,
    .describe = describe,
    .reference = reference,
    .layer_shapes = layer_shapes,
    .serves = moe_serves,
    .variants = (const Variant *const[]){&single_variant, &counted_variant, NULL},
};
