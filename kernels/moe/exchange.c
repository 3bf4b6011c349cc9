/* The families that move rows between tokens and pairs: moe_sum, moe_dispatch and moe_combine. */
#include "kernels/model.h"
#include "kernels/moe/moe.h"

/* For an f32 sum of up to 32 terms in any order, as a share of their magnitudes. */
#define SUM_SLACK 0x1p-19

static void draw_rows(const Problem *problem, int buffer)
{
    const Buffer *about = &problem->buffers[buffer];
    uint64_t stream = random_bits(problem->seed, buffer);
    uint16_t *codes = problem->input[buffer];
#pragma omp parallel for
    for (int64_t i = 0; i < about->rows * about->columns; i++) {
        float value = random_normal(stream, i);
        codes[i] = (uint16_t)(about->type == TYPE_F16 ? format_encode(TYPE_F16, value)
                                                      : format_encode(TYPE_BF16, value));
    }
}

static void draw_weights(const Problem *problem, int buffer)
{
    float *weights = problem->input[buffer];
    for (int64_t i = 0; i < problem->buffers[buffer].rows * problem->buffers[buffer].columns; i++)
        weights[i] = random_uniform(random_bits(problem->seed, buffer), i);
}

/* Without `pos` and `weights`, a token's rows are adjacent and count alike. */
typedef struct {
    const int32_t *pos;
    const float *weights;
} Terms;

static inline __attribute__((always_inline)) void
expect_sum(const Problem *problem, ElementType type, Terms terms, int64_t token)
{
    const Buffer *out = &problem->buffers[SUM_OUT];
    int64_t choices = problem->buffers[SUM_Y].rows / out->rows;
    for (int64_t column = 0; column < out->columns; column++) {
        double sum = 0;
        double magnitudes = 0;
        for (int64_t pair = token * choices; pair < (token + 1) * choices; pair++) {
            int64_t row = terms.pos ? terms.pos[pair] : pair;
            double term = element_get(type, problem->input[SUM_Y], row * out->columns + column) *
                          (terms.weights ? terms.weights[pair] : 1);
            sum += term;
            magnitudes += fabs(term);
        }
        double slack = SUM_SLACK * magnitudes;
        problem_expect_between(problem, type, SUM_OUT, token * out->columns + column, (float)sum,
                               (float)(sum - slack), (float)(sum + slack));
    }
}

/* Combine numbers its y and out as the sum does. */
static void expect_sums(const Problem *problem, Terms terms)
{
    draw_rows(problem, SUM_Y);
#pragma omp parallel for
    for (int64_t token = 0; token < problem->buffers[SUM_OUT].rows; token++)
        if (problem->buffers[SUM_OUT].type == TYPE_F16)
            expect_sum(problem, TYPE_F16, terms, token);
        else
            expect_sum(problem, TYPE_BF16, terms, token);
}

/* Row i of the first buffer goes to `copies` places in the second. */
static void expect_copies(const Problem *problem, const int32_t *pos, int64_t copies)
{
    draw_rows(problem, DISPATCH_X);
    int64_t width = problem->buffers[DISPATCH_X].columns;
    const uint16_t *from = problem->input[DISPATCH_X];
    uint16_t *to = problem->expected[DISPATCH_XP];
#pragma omp parallel for
    for (int64_t i = 0; i < problem->buffers[DISPATCH_XP].rows; i++) {
        memcpy(to + pos[i] * width, from + i / copies * width, (size_t)width * sizeof *to);
        memset(problem->tolerance[DISPATCH_XP] + i * width, 0, (size_t)width * sizeof(uint16_t));
    }
}

/* A row's chunk is what its id is drawn as, so sorting by the chunk's new number places it. */
static void expect_reordered(const Problem *problem, bool back)
{
    Pairs pairs = exchange_pairs(&problem->shape);
    int64_t ranks = problem->shape.value[EXCHANGE_RANKS];
    int64_t local = pairs.experts / ranks;
    int64_t count = pairs_count(&pairs);
    g_autofree int32_t *ids = g_new(int32_t, count);
    g_autofree int32_t *by_rank = g_new(int32_t, count);
    g_autofree int32_t *by_expert = g_new(int32_t, count);
    int32_t unused[MOE_MAX_EXPERTS];
    pairs_draw(&pairs, problem->seed, ids);
    pairs_sort(&pairs, ids, 1, by_rank, problem->input[DISPATCH_COUNTS]);
    for (int64_t i = 0; i < count; i++)
        ids[i] = (int32_t)(ids[i] % local * ranks + ids[i] / local);
    pairs_sort(&pairs, ids, 1, by_expert, unused);
    g_autofree int32_t *pos = g_new0(int32_t, count);
    for (int64_t i = 0; i < count; i++)
        pos[back ? by_expert[i] : by_rank[i]] = back ? by_rank[i] : by_expert[i];
    expect_copies(problem, pos, 1);
}

static void dispatch_reference(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    if (problem->shape.value[EXCHANGE_REORDERS]) {
        expect_reordered(problem, false);
        return;
    }
    Pairs pairs = exchange_pairs(&problem->shape);
    int32_t *pos = problem->expected[DISPATCH_POS];
    int32_t counts[MOE_MAX_EXPERTS];
    int32_t send_counts[MOE_MAX_EXPERTS] = {0};
    pairs_draw(&pairs, problem->seed, problem->input[DISPATCH_IDS]);
    pairs_sort(&pairs, problem->input[DISPATCH_IDS], 1, pos, counts);
    for (int64_t id = 0; id < pairs.experts; id++)
        send_counts[id / (pairs.experts / problem->shape.value[EXCHANGE_RANKS])] += counts[id];
    draw_weights(problem, DISPATCH_W);
    for (int64_t i = 0; i < pairs_count(&pairs); i++)
        problem_expect(problem, DISPATCH_WP, pos[i], ((const float *)problem->input[DISPATCH_W])[i],
                       0);
    moe_expect_exactly(problem, DISPATCH_POS, pos);
    moe_expect_exactly(problem, DISPATCH_COUNTS, counts);
    moe_expect_exactly(problem, DISPATCH_SEND_COUNTS, send_counts);
    expect_copies(problem, pos, pairs.choices);
}

static void combine_reference(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    if (problem->shape.value[EXCHANGE_REORDERS]) {
        expect_reordered(problem, true);
        return;
    }
    Pairs pairs = exchange_pairs(&problem->shape);
    g_autofree int32_t *ids = g_new(int32_t, pairs_count(&pairs));
    int32_t counts[MOE_MAX_EXPERTS];
    pairs_draw(&pairs, problem->seed, ids);
    pairs_sort(&pairs, ids, 1, problem->input[COMBINE_POS], counts);
    draw_weights(problem, COMBINE_W);
    expect_sums(problem, (Terms){problem->input[COMBINE_POS], problem->input[COMBINE_W]});
}

static void sum_reference(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    expect_sums(problem, (Terms){0});
}

static void describe_sum(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    const int64_t *size = problem->shape.value;
    ElementType type = size[SUM_F16] ? TYPE_F16 : TYPE_BF16;
    problem->buffers[SUM_Y] = (Buffer){"y", type, ROLE_IN, size[SUM_T] * size[SUM_K], size[SUM_H]};
    problem->buffers[SUM_OUT] = (Buffer){"out", type, ROLE_OUT, size[SUM_T], size[SUM_H]};
    problem->work.flop = (double)(size[SUM_K] - 1) * (double)size[SUM_T] * (double)size[SUM_H];
}

static void describe_dispatch(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    const int64_t *size = problem->shape.value;
    ElementType type = size[EXCHANGE_F16] ? TYPE_F16 : TYPE_BF16;
    bool reorders = size[EXCHANGE_REORDERS];
    int64_t ranks = size[EXCHANGE_RANKS];
    int64_t pairs = size[EXCHANGE_T] * size[EXCHANGE_K];
    int64_t tokens = reorders ? 0 : size[EXCHANGE_T];
    Role found = reorders ? ROLE_IN : ROLE_OUT;
    Buffer *buffers = problem->buffers;
    buffers[DISPATCH_X] = (Buffer){"x", type, ROLE_IN, reorders ? pairs : tokens, size[EXCHANGE_H]};
    buffers[DISPATCH_XP] = (Buffer){"xp", type, ROLE_OUT, pairs, size[EXCHANGE_H]};
    buffers[DISPATCH_COUNTS] = (Buffer){"counts", TYPE_I32, found, ranks, size[EXCHANGE_E] / ranks};
    buffers[DISPATCH_IDS] = (Buffer){"ids", TYPE_I32, ROLE_IN, tokens, size[EXCHANGE_K]};
    buffers[DISPATCH_W] = (Buffer){"w", TYPE_F32, ROLE_IN, tokens, size[EXCHANGE_K]};
    buffers[DISPATCH_WP] = (Buffer){"wp", TYPE_F32, found, !reorders, pairs};
    buffers[DISPATCH_POS] = (Buffer){"pos", TYPE_I32, found, tokens, size[EXCHANGE_K]};
    buffers[DISPATCH_SEND_COUNTS] = (Buffer){"send_counts", TYPE_I32, found, !reorders, ranks};
}

static void describe_combine(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    const int64_t *size = problem->shape.value;
    ElementType type = size[EXCHANGE_F16] ? TYPE_F16 : TYPE_BF16;
    bool reorders = size[EXCHANGE_REORDERS];
    int64_t ranks = size[EXCHANGE_RANKS];
    int64_t pairs = size[EXCHANGE_T] * size[EXCHANGE_K];
    int64_t tokens = reorders ? 0 : size[EXCHANGE_T];
    Buffer *buffers = problem->buffers;
    buffers[COMBINE_Y] = (Buffer){"y", type, ROLE_IN, pairs, size[EXCHANGE_H]};
    buffers[COMBINE_OUT] =
        (Buffer){"out", type, ROLE_OUT, reorders ? pairs : tokens, size[EXCHANGE_H]};
    buffers[COMBINE_COUNTS] =
        (Buffer){"counts", TYPE_I32, ROLE_IN, reorders ? ranks : 0, size[EXCHANGE_E] / ranks};
    buffers[COMBINE_POS] = (Buffer){"pos", TYPE_I32, ROLE_IN, tokens, size[EXCHANGE_K]};
    buffers[COMBINE_W] = (Buffer){"w", TYPE_F32, ROLE_IN, tokens, size[EXCHANGE_K]};
    problem->work.flop = reorders ? 0 : 2 * (double)pairs * (double)size[EXCHANGE_H];
}

static const char *refuse_sum(const Shape *shape)
{
    return pairs_refuse(&(Pairs){
        .tokens = shape->value[SUM_T], .experts = MOE_MAX_EXPERTS, .choices = shape->value[SUM_K]});
}

static const char *refuse_exchange(const Shape *shape)
{
    Pairs pairs = exchange_pairs(shape);
    return pairs.experts % shape->value[EXCHANGE_RANKS] ? "E must be a multiple of ranks"
                                                        : pairs_refuse(&pairs);
}

static int sum_shapes(G_GNUC_UNUSED const Family *family, const Rank *rank, int64_t tokens,
                      LayerShape *shapes)
{
    shapes[0] =
        (LayerShape){{{tokens, rank->model.hidden, rank->top_k, rank->model.f16}}, "experts"};
    return 1;
}

/* With one rank there is nothing to reorder. */
static int exchange_shapes(G_GNUC_UNUSED const Family *family, const Rank *rank, int64_t tokens,
                           LayerShape *shapes)
{
    const Model *model = &rank->model;
    for (int reorders = 0; reorders < 2; reorders++)
        shapes[reorders] = (LayerShape){{{tokens, model->hidden, model->experts, model->top_k,
                                          rank->ep, reorders, ROUTING_UNIFORM, model->f16}},
                                        reorders ? "all_to_all" : "experts"};
    return rank->ep > 1 ? 2 : 1;
}

#define ROW_SIZES                                                                                  \
    {.name = "T", .help = "tokens"},                                                               \
    {                                                                                              \
        .name = "H", .help = "the width"                                                           \
    }
#define K_FIELD                                                                                    \
    {                                                                                              \
        .name = "k", .help = "experts for each token"                                              \
    }
#define TYPE_FIELD                                                                                 \
    {                                                                                              \
        .name = "dtype", .help = "the element type", CHOICES("bf16", "f16")                        \
    }
#define EXCHANGE_FIELDS(about_steps, ...)                                                          \
    (const Field[])                                                                                \
    {                                                                                              \
        ROW_SIZES, {.name = "E", .help = "experts, on all ranks"}, K_FIELD,                        \
            {.name = "ranks", .help = "that the experts are split over", .default_size = 1},       \
            {.name = "step", .help = about_steps, CHOICES(__VA_ARGS__)}, ROUTING_FIELD,            \
            TYPE_FIELD,                                                                            \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

const Family moe_sum_family = {
    .name = "moe_sum",
    .summary = "The sum of each token's k expert outputs",
    .fields = (const Field[]){ROW_SIZES, K_FIELD, TYPE_FIELD, {0}},
    .refuse = refuse_sum,
    .describe = describe_sum,
    .reference = sum_reference,
    .layer_shapes = sum_shapes,
    .serves = moe_serves,
    .variants = sum_variants,
};

const Family moe_dispatch_family = {
    .name = "moe_dispatch",
    .summary = "Rows copied into expert order, around an all-to-all",
    .fields = EXCHANGE_FIELDS("permute before the all-to-all, or regroup by local expert after it",
                              "permute", "regroup"),
    .refuse = refuse_exchange,
    .describe = describe_dispatch,
    .reference = dispatch_reference,
    .layer_shapes = exchange_shapes,
    .serves = moe_serves,
    .variants = dispatch_variants,
};

const Family moe_combine_family = {
    .name = "moe_combine",
    .summary = "Rows in expert order, weighted and summed for each token",
    .fields = EXCHANGE_FIELDS("sum after the all-to-all, or ungroup by source rank before it",
                              "sum", "ungroup"),
    .refuse = refuse_exchange,
    .describe = describe_combine,
    .reference = combine_reference,
    .layer_shapes = exchange_shapes,
    .serves = moe_serves,
    .variants = combine_variants,
};
