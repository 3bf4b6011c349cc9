#include "kernels/activation/activation.h"
#include "kernels/model.h"

#define HALF_CODES 65536

/* A fast exponential's error grows with its argument, which here reaches 100. */
#define RELATIVE_SLACK 0x1p-16
/* Four f32 ulps of the 1 in 1 + erf. */
#define CANCELLATION_SLACK 0x1p-22
/* Below this, f32 code has overflowed its exponential or flushed to zero. */
#define UNDERFLOW_SLACK 0x1p-116

static double silu(double g)
{
    return g / (1 + exp(-g));
}

static double gelu(double g)
{
    return 0.5 * g * erfc(-g / G_SQRT2);
}

static double gelu_tanh(double g)
{
    return g / (1 + exp(-2 * 0.7978845608028654 * (g + 0.044715 * g * g * g)));
}

static void describe(const Family *family, Problem *problem)
{
    const Gate *gate = family->data;
    const int64_t *size = problem->shape.value;
    ElementType type = size[ACTIVATION_F16] ? TYPE_F16 : TYPE_BF16;
    problem->buffers[ACTIVATION_X] =
        (Buffer){"x", type, ROLE_IN, size[ACTIVATION_T], 2 * size[ACTIVATION_D]};
    problem->buffers[ACTIVATION_Y] =
        (Buffer){"y", type, ROLE_OUT, size[ACTIVATION_T], size[ACTIVATION_D]};
    problem->work.flop =
        (double)gate->flop * (double)size[ACTIVATION_T] * (double)size[ACTIVATION_D];
}

static GateRange gate_range(const Gate *gate, ElementType type, double g)
{
    double exact = gate->exact(g);
    double slack = RELATIVE_SLACK * fabs(exact) + UNDERFLOW_SLACK +
                   (gate->cancels ? CANCELLATION_SLACK * fabs(g) : 0);
    float low = (float)(exact - slack);
    float high = (float)(exact + slack);
    return (GateRange){format_round(type, (float)exact), fminf(low, format_round(type, low)),
                       fmaxf(high, format_round(type, high))};
}

GateRange *gate_ranges(const Gate *gate, ElementType type)
{
    GateRange *ranges = g_new(GateRange, HALF_CODES);
#pragma omp parallel for
    for (uint32_t code = 0; code < HALF_CODES; code++)
        ranges[code] = gate_range(gate, type, format_decode(type, code));
    return ranges;
}

/* Mostly the size of real activations; one in 64 is far out, where a naive exponential overflows.
 */
static inline float draw_input(uint64_t stream, int64_t index, bool is_gate)
{
    float value = random_normal(stream, index);
    return value * (is_gate && index % 64 == 37 ? 48.0F : 2.0F);
}

static inline __attribute__((always_inline)) void
compute_row(const Problem *problem, ElementType type, const GateRange *ranges, int64_t row)
{
    int64_t width = problem->shape.value[ACTIVATION_D];
    uint64_t stream = random_bits(problem->seed, ACTIVATION_X);
    uint16_t *x = problem->input[ACTIVATION_X];
    for (int64_t column = 0; column < width; column++) {
        int64_t at = 2 * row * width + column;
        x[at] = (uint16_t)format_encode(type, draw_input(stream, at, true));
        x[at + width] = (uint16_t)format_encode(type, draw_input(stream, at + width, false));
        GateRange f = ranges[x[at]];
        float u = (float)format_decode(type, x[at + width]);
        problem_expect_between(problem, type, ACTIVATION_Y, row * width + column, f.rounded * u,
                               f.low * u, f.high * u);
    }
}

static void reference(const Family *family, Problem *problem)
{
    ElementType type = problem->buffers[ACTIVATION_X].type;
    g_autofree GateRange *ranges = gate_ranges(family->data, type);

#pragma omp parallel for
    for (int64_t row = 0; row < problem->shape.value[ACTIVATION_T]; row++)
        if (type == TYPE_F16) /* a constant type lets the conversions fold */
            compute_row(problem, TYPE_F16, ranges, row);
        else
            compute_row(problem, TYPE_BF16, ranges, row);
}

static int layer_shapes(G_GNUC_UNUSED const Family *family, const Rank *rank, int64_t tokens,
                        LayerShape *shapes)
{
    int count = 0;
    int64_t f16 = rank->model.f16;
    if (rank->dense_width)
        shapes[count++] = (LayerShape){{{tokens, rank->dense_width, f16}}, "dense_mlp"};
    if (rank->experts)
        shapes[count++] = (LayerShape){
            {{ceil_div(tokens * rank->top_k, rank->ep), rank->expert_width, f16}}, "experts"};
    return count;
}

static bool serves(const Family *family, const Model *model)
{
    return g_strv_contains(((const Gate *)family->data)->model_names, model->activation);
}

static const Field fields[] = {
    [ACTIVATION_T] = {.name = "T", .help = "tokens"},
    [ACTIVATION_D] = {.name = "d", .help = "the output's width, half of the input's"},
    [ACTIVATION_F16] = {.name = "dtype",
                        .help = "the element type",
                        .choices = (const char *const[]){"bf16", "f16", NULL}},
    {0},
};

#define GATED_FAMILY(family_name, formula, ...)                                                    \
    const Family family_name##_family = {.name = #family_name,                                     \
                                         .summary = (formula),                                     \
                                         .fields = fields,                                         \
                                         .data = &(const Gate){__VA_ARGS__},                       \
                                         .describe = describe,                                     \
                                         .reference = reference,                                   \
                                         .layer_shapes = layer_shapes,                             \
                                         .serves = serves,                                         \
                                         .variants = activation_variants}

GATED_FAMILY(silu_and_mul, "SiLU of the gate half, times the up half", .number = 0, .exact = silu,
             .flop = 5, .model_names = {"silu", "swish"});
GATED_FAMILY(gelu_and_mul, "GELU (erf form) of the gate half, times the up half", .number = 1,
             .exact = gelu, .flop = 6, .model_names = {"gelu"}, .cancels = true);
GATED_FAMILY(gelu_tanh_and_mul, "GELU (tanh form) of the gate half, times the up half", .number = 2,
             .exact = gelu_tanh, .flop = 10,
             .model_names = {"gelu_pytorch_tanh", "gelu_new", "gelu_fast"}, .cancels = true);
