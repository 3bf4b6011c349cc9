#include "kernels/activation/activation.h"
#include "kernels/common/divider.h"

#define VECTOR_ELEMENTS 8
#define ELEMENT_BYTES 2
/* Kernels index in 32 bits, so more outputs than this take several launches. */
#define MAX_LAUNCH_OUTPUTS (INT64_C(1) << 30)

enum { BLOCK, ITEMS, STREAMING };

static char *defines_for(const Request *request, const Config *config, const char *more)
{
    const Gate *gate = request->family->data;
    return g_strdup_printf("GATE=%d F16=%d BLOCK=%d ITEMS=%d %s", gate->number,
                           (int)request->shape->value[ACTIVATION_F16], config->value[BLOCK],
                           config->value[ITEMS], more);
}

static bool plan_scalar(const Request *request, const Config *config, Plan *plan, GError **error)
{
    int64_t width = request->shape->value[ACTIVATION_D];
    int64_t row_blocks = ceil_div(width, (int64_t)config->value[BLOCK] * config->value[ITEMS]);
    Divider divider = divider_for(row_blocks);
    g_autofree char *defines = defines_for(request, config, config->variant->data);
    Launch launch = {
        .source = config->variant->source,
        .entry = "gated_scalar",
        .defines = defines,
        .grid = {request->shape->value[ACTIVATION_T] * row_blocks},
        .block = {config->value[BLOCK]},
        .args = {POINTER(request->buffers[ACTIVATION_Y]), POINTER(request->buffers[ACTIVATION_X]),
                 INTEGER(width), INTEGER(row_blocks), INTEGER(divider.multiplier),
                 INTEGER(divider.shift)},
    };
    return plan_launch(plan, request->target, &launch, error);
}

static bool plan_vector_rows(const Request *request, const Config *config, int64_t first_row,
                             int64_t rows, Plan *plan, GError **error)
{
    int64_t width = request->shape->value[ACTIVATION_D];
    bool aligned = width % VECTOR_ELEMENTS == 0;
    int64_t vectors = rows * width / VECTOR_ELEMENTS;
    if (!aligned) /* a window reads one vector past its own */
        vectors = MAX(vectors - 1, 0);
    int64_t row_size = aligned ? width / VECTOR_ELEMENTS : width;
    int64_t skipped_bytes = first_row * width * ELEMENT_BYTES;
    Divider divider = divider_for(row_size);

    g_autofree char *more =
        g_strdup_printf("STREAMING=%d ALIGNED=%d", config->value[STREAMING], aligned);
    g_autofree char *defines = defines_for(request, config, more);
    Launch launch = {
        .source = config->variant->source,
        .entry = "gated_vectors",
        .defines = defines,
        .grid = {ceil_div(vectors, (int64_t)config->value[BLOCK] * config->value[ITEMS]) +
                 !aligned},
        .block = {config->value[BLOCK]},
        .args = {POINTER(address_plus(request->buffers[ACTIVATION_Y], skipped_bytes)),
                 POINTER(address_plus(request->buffers[ACTIVATION_X], 2 * skipped_bytes)),
                 INTEGER(vectors), INTEGER(row_size), INTEGER(divider.multiplier),
                 INTEGER(divider.shift), aligned ? (Arg){0} : INTEGER(rows * width)},
    };
    return plan_launch(plan, request->target, &launch, error);
}

static bool plan_vector(const Request *request, const Config *config, Plan *plan, GError **error)
{
    int64_t rows = request->shape->value[ACTIVATION_T];
    int64_t width = request->shape->value[ACTIVATION_D];
    /* Eight rows at a time keep each launch's start aligned. */
    int64_t launch_rows = MAX_LAUNCH_OUTPUTS / width / VECTOR_ELEMENTS * VECTOR_ELEMENTS;
    if (width < VECTOR_ELEMENTS || launch_rows == 0)
        return fail(error, "needs d from %d to 2^27", VECTOR_ELEMENTS);
    for (int64_t row = 0; row < rows; row += launch_rows)
        if (!plan_vector_rows(request, config, row, MIN(launch_rows, rows - row), plan, error))
            return false;
    return true;
}

/* Small blocks spread a small problem over more of the GPU. */
static void choose_block(const Request *request, Config *config)
{
    int64_t outputs = request->shape->value[ACTIVATION_T] * request->shape->value[ACTIVATION_D];
    config->value[BLOCK] = outputs < (int64_t)request->target->cu_count * 4096 ? 128 : 256;
}

#define BLOCK_PARAM                                                                                \
    {                                                                                              \
        .name = "block", .help = "threads in a block", VALUES(64, 128, 256, 512, 1024)             \
    }

static const Param scalar_params[] = {
    [BLOCK] = BLOCK_PARAM,
    [ITEMS] = {.name = "unroll", .help = "elements for each thread", VALUES(1, 2, 4)},
    {0},
};

static const Param vector_params[] = {
    [BLOCK] = BLOCK_PARAM,
    [ITEMS] = {.name = "unroll", .help = "vectors for each thread", VALUES(1, 2, 4)},
    [STREAMING] = {.name = "streaming", .help = "1 marks the data as used once", VALUES(0, 1)},
    {0},
};

static const Variant vector_variant = {
    .name = "vec",
    .summary = "128-bit loads and stores, at any width",
    .source = "kernels/activation/vector.hip",
    .params = vector_params,
    .choose = choose_block,
    .plan = plan_vector,
};

static const Variant readonly_variant = {
    .name = "readonly",
    .summary = "16-bit loads through the read-only cache (plain loads on AMD)",
    .source = "kernels/activation/scalar.hip",
    .params = scalar_params,
    .data = "READONLY=1",
    .choose = choose_block,
    .plan = plan_scalar,
};

static const Variant scalar_variant = {
    .name = "scalar",
    .summary = "plain 16-bit loads",
    .source = "kernels/activation/scalar.hip",
    .params = scalar_params,
    .data = "READONLY=0",
    .choose = choose_block,
    .plan = plan_scalar,
};

const Variant *const activation_variants[] = {&vector_variant, &readonly_variant, &scalar_variant,
                                              NULL};
