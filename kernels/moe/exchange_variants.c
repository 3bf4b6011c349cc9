/* The plans of moe_sum, moe_dispatch and moe_combine. */
#include "kernels/moe/moe.h"
#include "kernels/rows/pieces.h"

enum { BLOCK, STREAMING };
enum { PLACING_THREADS = 256 };

typedef struct {
    const char *entry;
    int64_t tokens, width, choices;
    bool f16;
    Address from, to, pos, weights;
} Move;

static bool plan_move(const Move *move, const Request *request, const Config *config, Plan *plan,
                      GError **error)
{
    Pieces pieces = pieces_of(config->variant, move->tokens, move->width);
    if (!pieces_check(&pieces, error))
        return false;
    bool sums = g_str_equal(move->entry, "sum_rows");
    g_autofree char *defines = g_strdup_printf(
        "CHOICES=%d WEIGHTED=%d F16=%d VECTOR=%d FULL=%d STREAMING=%d BLOCK=%d", (int)move->choices,
        sums && request->family == &moe_combine_family, move->f16, pieces.vector, pieces.whole,
        config->value[STREAMING], config->value[BLOCK]);
    Launch launch = {
        .source = config->variant->source,
        .entry = move->entry,
        .defines = defines,
        .grid = {ceil_div(pieces.count, config->value[BLOCK])},
        .block = {config->value[BLOCK]},
        .args = {POINTER(move->from), PIECES_ARGS(pieces), INTEGER(move->width), POINTER(move->to),
                 POINTER(move->pos), sums ? POINTER(move->weights) : (Arg){0}},
    };
    return plan_launch(plan, request->target, &launch, error);
}

static bool plan_sum(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const int64_t *size = request->shape->value;
    Move move = {"sum_rows",
                 size[SUM_T],
                 size[SUM_H],
                 size[SUM_K],
                 size[SUM_F16],
                 .from = request->buffers[SUM_Y],
                 .to = request->buffers[SUM_OUT]};
    return plan_move(&move, request, config, plan, error);
}

/* Dispatch and combine number their input, output and counts alike. */
static bool plan_reorder(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const int64_t *size = request->shape->value;
    const Address *buffers = request->buffers;
    bool back = request->family == &moe_combine_family;
    int64_t rows = size[EXCHANGE_T] * size[EXCHANGE_K];
    Move move = {"copy_rows",
                 rows,
                 size[EXCHANGE_H],
                 1,
                 .from = buffers[DISPATCH_X],
                 .to = buffers[DISPATCH_XP],
                 .pos = plan_reserve(plan, SPACE_WORK, rows * (int64_t)sizeof(int32_t))};
    g_autofree char *defines = g_strdup_printf(
        "EXPERTS=%d OUTER=%d BACK=%d BLOCK=%d", (int)size[EXCHANGE_E],
        (int)(back ? size[EXCHANGE_E] / size[EXCHANGE_RANKS] : size[EXCHANGE_RANKS]), back,
        PLACING_THREADS);
    Launch launch = {.source = config->variant->source,
                     .entry = "place_rows",
                     .defines = defines,
                     .grid = {ceil_div(rows, PLACING_THREADS)},
                     .block = {PLACING_THREADS},
                     .args = {POINTER(buffers[DISPATCH_COUNTS]), INTEGER(rows), POINTER(move.pos)}};
    return plan_launch(plan, request->target, &launch, error) &&
           plan_move(&move, request, config, plan, error);
}

static bool plan_dispatch(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const int64_t *size = request->shape->value;
    const Address *buffers = request->buffers;
    if (size[EXCHANGE_REORDERS])
        return plan_reorder(request, config, plan, error);
    Sort sort = {.pairs = exchange_pairs(request->shape),
                 .ids = buffers[DISPATCH_IDS],
                 .outputs = {POINTER(buffers[DISPATCH_W]), POINTER(buffers[DISPATCH_WP]),
                             POINTER(buffers[DISPATCH_POS]), POINTER(buffers[DISPATCH_COUNTS]),
                             POINTER(buffers[DISPATCH_SEND_COUNTS]),
                             INTEGER(size[EXCHANGE_E] / size[EXCHANGE_RANKS])}};
    sort_choose(&sort);
    Move move = {"copy_rows",
                 size[EXCHANGE_T],
                 size[EXCHANGE_H],
                 size[EXCHANGE_K],
                 .from = buffers[DISPATCH_X],
                 .to = buffers[DISPATCH_XP],
                 .pos = buffers[DISPATCH_POS]};
    return sort_plan(&sort, config->variant->source, request->target, plan, error) &&
           plan_move(&move, request, config, plan, error);
}

static bool plan_combine(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const int64_t *size = request->shape->value;
    const Address *buffers = request->buffers;
    if (size[EXCHANGE_REORDERS])
        return plan_reorder(request, config, plan, error);
    Move move = {"sum_rows",           size[EXCHANGE_T],     size[EXCHANGE_H],
                 size[EXCHANGE_K],     size[EXCHANGE_F16],   buffers[COMBINE_Y],
                 buffers[COMBINE_OUT], buffers[COMBINE_POS], buffers[COMBINE_W]};
    return plan_move(&move, request, config, plan, error);
}

/* All three families start with T and H. */
static void choose(const Request *request, Config *config)
{
    Pieces pieces =
        pieces_of(config->variant, request->shape->value[SUM_T], request->shape->value[SUM_H]);
    config->value[BLOCK] = pieces_are_few(&pieces, request->target) ? 128 : 256;
}

#define BLOCK_PARAM                                                                                \
    {                                                                                              \
        .name = "block", .help = "threads in a block", VALUES(64, 128, 256, 512)                   \
    }

static const Param vector_params[] = {BLOCK_PARAM, STREAMING_PARAM, {0}};
static const Param scalar_params[] = {BLOCK_PARAM, {0}};

#define VARIANT(planner, ...)                                                                      \
    &(const Variant)                                                                               \
    {                                                                                              \
        .source = "kernels/moe/exchange.hip", .choose = choose, .plan = planner, __VA_ARGS__       \
    }
#define BOTH_VARIANTS(planner)                                                                     \
    VARIANT(planner, .name = "vec", .summary = "128-bit loads and stores",                         \
            .params = vector_params, .data = VECTOR_ACCESS),                                       \
        VARIANT(planner, .name = "scalar", .summary = "16-bit loads and stores, at any width",     \
                .params = scalar_params)

const Variant *const sum_variants[] = {BOTH_VARIANTS(plan_sum), NULL};
const Variant *const dispatch_variants[] = {BOTH_VARIANTS(plan_dispatch), NULL};
const Variant *const combine_variants[] = {BOTH_VARIANTS(plan_combine), NULL};
