#include "kernels/gemm/gemm.h"
#include "kernels/model.h"

Gemm gemm_of(const Family *family, const Shape *shape, const Target *target)
{
    const int64_t *size = shape->value;
    Gemm gemm = {.m = size[GEMM_M],
                 .n = size[GEMM_N],
                 .k = size[GEMM_K],
                 .scaling = *(const Scaling *)family->data,
                 .shuffled = size[GEMM_SHUFFLED],
                 .has_bias = size[GEMM_HAS_BIAS]};
    gemm.operand = gemm.scaling == SCALING_NONE ? TYPE_BF16
                   : size[GEMM_INT8]            ? TYPE_I8
                                                : target->fp8;
    gemm.k_bytes = gemm.k * format_of(gemm.operand).bytes;
    gemm.steps = ceil_div(gemm.k_bytes, STEP_BYTES);
    return gemm;
}

int64_t gemm_shuffled_index(const Gemm *gemm, int64_t n, int64_t k)
{
    int64_t vector = 16 / format_of(gemm->operand).bytes;
    return n / 16 * 16 * gemm->k + k / vector * 16 * vector + n % 16 * vector + k % vector;
}

static const char *refuse(const Shape *shape)
{
    const int64_t *size = shape->value;
    if (size[GEMM_SHUFFLED] && (size[GEMM_N] % 16 || size[GEMM_K] % 32))
        return "shuffled weights need N to be a multiple of 16 and K of 32";
    if (size[GEMM_K] > 1 << 20 || MAX(size[GEMM_M], size[GEMM_N]) > 1 << 24)
        return "K is limited to 2^20, and M and N to 2^24";
    return NULL;
}

static void describe(const Family *family, Problem *problem)
{
    Gemm gemm = gemm_of(family, &problem->shape, &problem->target);
    Buffer *buffers = problem->buffers;
    buffers[GEMM_A] = (Buffer){"a", gemm.operand, ROLE_IN, gemm.m, gemm.k};
    buffers[GEMM_W] = (Buffer){"w", gemm.operand, ROLE_IN, gemm.n, gemm.k};
    buffers[GEMM_C] = (Buffer){"c", TYPE_BF16, ROLE_OUT, gemm.m, gemm.n};
    buffers[GEMM_A_SCALE] = (Buffer){"a_scale", TYPE_F32, ROLE_IN, gemm.scaling ? gemm.m : 0, 1};
    buffers[GEMM_W_SCALE] = (Buffer){"w_scale", TYPE_F32, ROLE_IN, gemm.scaling ? gemm.n : 0, 1};
    buffers[GEMM_BIAS] = (Buffer){"b", TYPE_BF16, ROLE_IN, gemm.has_bias, gemm.n};
    if (gemm.scaling == SCALING_BLOCKS) {
        buffers[GEMM_A_SCALE].rows = gemm.shuffled ? gemm.steps : gemm.m;
        buffers[GEMM_A_SCALE].columns = gemm.shuffled ? gemm.m : gemm.steps;
        buffers[GEMM_W_SCALE].rows = ceil_div(gemm.n, SCALE_BLOCK);
        buffers[GEMM_W_SCALE].columns = gemm.steps;
    }
    problem->work.flop = 2 * (double)gemm.m * (double)gemm.n * (double)gemm.k;
    problem->work.matrix_bits = 8 * format_of(gemm.operand).bytes;
}

static Scaling scaling_for(Quant quant)
{
    return quant == QUANT_NONE        ? SCALING_NONE
           : quant == QUANT_FP8_BLOCK ? SCALING_BLOCKS
                                      : SCALING_ROWS;
}

/* A quantised model keeps its router and a few other small weights in bf16. */
static bool serves(const Family *family, const Model *model)
{
    Scaling scaling = *(const Scaling *)family->data;
    return scaling == SCALING_NONE || scaling == scaling_for(model->quant);
}

/* The most tokens that a server takes logits for: one for each request of a batch. */
#define MAX_LOGIT_ROWS 256

static int layer_shapes(const Family *family, const Rank *rank, int64_t tokens, LayerShape *shapes)
{
    Scaling scaling = *(const Scaling *)family->data;
    int count = 0;
    for (int i = 0; i < rank->projection_count; i++) {
        const Projection *projection = &rank->projections[i];
        bool fits = scaling != SCALING_NONE
                        ? projection->quantised
                        : !projection->quantised || rank->model.quant == QUANT_NONE;
        if (!fits || projection->in_moe)
            continue;
        int64_t rows =
            g_str_equal(projection->layer, "lm_head") ? MIN(tokens, MAX_LOGIT_ROWS) : tokens;
        shapes[count] = (LayerShape){{{rows, projection->n, projection->k}}, projection->layer};
        shapes[count++].shape.value[GEMM_INT8] =
            scaling == SCALING_ROWS && rank->model.quant == QUANT_INT8;
    }
    return count;
}

#define COMMON_FIELDS                                                                              \
    {.name = "M", .help = "tokens"},                                                               \
        {.name = "N", .help = "the weights' rows, and the output's width"},                        \
        {.name = "K", .help = "the input's width"},                                                \
    {                                                                                              \
        .name = "layout", .help = "the weights as they are, or in aiter's (16, 16) preshuffle",    \
        CHOICES("plain", "shuffled")                                                               \
    }

#define BIAS_FIELD                                                                                 \
    {                                                                                              \
        .name = "bias", .help = "whether b is added", CHOICES("no", "yes")                         \
    }

static const Variant *const variants[] = {&gemm_wgmma_variant,    &gemm_mfma_variant,
                                          &gemm_skinny_variant,   &gemm_splitk_variant,
                                          &gemm_portable_variant, NULL};

#define GEMM_FAMILY(family_name, scaling, about, ...)                                              \
    const Family family_name##_family = {.name = #family_name,                                     \
                                         .summary = (about),                                       \
                                         .fields = (const Field[]){__VA_ARGS__, {0}},              \
                                         .data = &(const Scaling){scaling},                        \
                                         .refuse = refuse,                                         \
                                         .describe = describe,                                     \
                                         .reference = gemm_reference,                              \
                                         .layer_shapes = layer_shapes,                             \
                                         .serves = serves,                                         \
                                         .variants = variants}

GEMM_FAMILY(gemm_bf16, SCALING_NONE, "bf16 matrix product, with an optional bias", COMMON_FIELDS,
            BIAS_FIELD);
GEMM_FAMILY(gemm_a8w8, SCALING_ROWS, "FP8 or int8 product, scaled per token and per channel",
            COMMON_FIELDS, BIAS_FIELD,
            {.name = "dtype",
             .help = "the operands' type; FP8 is FNUZ or OCP as the device has it",
             CHOICES("fp8", "int8")});
GEMM_FAMILY(gemm_a8w8_blockscale, SCALING_BLOCKS, "FP8 product, scaled in blocks of 128",
            COMMON_FIELDS);
