#include "kernels/activation/activation.h"
#include "kernels/common/divider.h"

#define SCALAR_SOURCE "kernels/activation/scalar.hip"
#define VECTOR_SOURCE "kernels/activation/vector.hip"
#define VECTOR_ELEMENTS 8
#define ELEMENT_BYTES 2
/* Kernels index in 32 bits, so more outputs than this take several launches. */
#define MAX_LAUNCH_OUTPUTS (INT64_C(1) << 30)

enum { BLOCK, ITEMS, STREAMING, BITS };

/* How a variant's threads go through the output. */
typedef struct {
    int elements; /* in one access */
    const char *defines;
} Walk;

static bool plan_rows(const Request *request, const Config *config, Walk walk, int64_t first_row,
                      int64_t rows, Plan *plan, GError **error)
{
    const Gate *gate = request->family->data;
    int64_t width = request->shape->value[ACTIVATION_D];
    bool aligned = width % walk.elements == 0;
    int64_t accesses = rows * width / walk.elements;
    if (!aligned) /* a window reads one vector past its own */
        accesses = MAX(accesses - 1, 0);
    int64_t row_size = aligned ? width / walk.elements : width;
    int64_t skipped_bytes = first_row * width * ELEMENT_BYTES;
    Divider divider = divider_for(row_size);

    g_autofree char *defines =
        g_strdup_printf("GATE=%d F16=%d BLOCK=%d ITEMS=%d %s", gate->number,
                        (int)request->shape->value[ACTIVATION_F16], config->value[BLOCK],
                        config->value[ITEMS], walk.defines);
    Launch launch = {
        .source = walk.elements == 1 ? SCALAR_SOURCE : VECTOR_SOURCE,
        .entry = walk.elements == 1 ? "gated_scalar" : "gated_vectors",
        .defines = defines,
        .grid = {ceil_div(accesses, (int64_t)config->value[BLOCK] * config->value[ITEMS]) +
                 !aligned},
        .block = {config->value[BLOCK]},
        .args = {POINTER(address_plus(request->buffers[ACTIVATION_Y], skipped_bytes)),
                 POINTER(address_plus(request->buffers[ACTIVATION_X], 2 * skipped_bytes)),
                 INTEGER(accesses), INTEGER(row_size), INTEGER(divider.multiplier),
                 INTEGER(divider.shift), aligned ? (Arg){0} : INTEGER(rows * width)},
    };
    return plan_launch(plan, request->target, &launch, error);
}

static bool plan_walk(const Request *request, const Config *config, Walk walk, Plan *plan,
                      GError **error)
{
    int64_t rows = request->shape->value[ACTIVATION_T];
    /* Eight rows at a time keep each launch's start aligned. */
    int64_t launch_rows = MAX_LAUNCH_OUTPUTS / request->shape->value[ACTIVATION_D] /
                          VECTOR_ELEMENTS * VECTOR_ELEMENTS;
    if (launch_rows == 0)
        return fail(error, "needs d up to 2^27");
    for (int64_t row = 0; row < rows; row += launch_rows)
        if (!plan_rows(request, config, walk, row, MIN(launch_rows, rows - row), plan, error))
            return false;
    return true;
}

static bool plan_scalar(const Request *request, const Config *config, Plan *plan, GError **error)
{
    return plan_walk(request, config, (Walk){1, config->variant->data}, plan, error);
}

static bool plan_vector(const Request *request, const Config *config, Plan *plan, GError **error)
{
    int64_t width = request->shape->value[ACTIVATION_D];
    if (width < VECTOR_ELEMENTS)
        return fail(error, "needs d from %d up", VECTOR_ELEMENTS);
    g_autofree char *defines = g_strdup_printf(
        "WORDS=4 STREAMING=%d ALIGNED=%d", config->value[STREAMING], width % VECTOR_ELEMENTS == 0);
    return plan_walk(request, config, (Walk){VECTOR_ELEMENTS, defines}, plan, error);
}

static bool plan_narrow(const Request *request, const Config *config, Plan *plan, GError **error)
{
    int elements = config->value[BITS] / 16;
    if (request->shape->value[ACTIVATION_D] % elements)
        return fail(error, "needs d to be a multiple of %d", elements);
    if (elements == 1 && config->value[STREAMING])
        return fail(error, "16-bit accesses take no streaming hint");
    g_autofree char *defines = g_strdup_printf(
        "WORDS=%d STREAMING=%d ALIGNED=1 READONLY=1 ROW_SIZE=%d", elements / 2,
        config->value[STREAMING], (int)(request->shape->value[ACTIVATION_D] / elements));
    return plan_walk(request, config, (Walk){elements, defines}, plan, error);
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

#define STREAMING_PARAM                                                                            \
    {                                                                                              \
        .name = "streaming", .help = "1 marks the data as used once", VALUES(0, 1)                 \
    }

static const Param scalar_params[] = {
    [BLOCK] = BLOCK_PARAM,
    [ITEMS] = {.name = "unroll", .help = "elements for each thread", VALUES(1, 2, 4)},
    {0},
};

static const Param vector_params[] = {
    [BLOCK] = BLOCK_PARAM,
    [ITEMS] = {.name = "unroll", .help = "vectors for each thread", VALUES(1, 2, 4)},
    [STREAMING] = STREAMING_PARAM,
    {0},
};

static const Variant vector_variant = {
    .name = "vec",
    .summary = "128-bit loads and stores, at any width",
    .source = VECTOR_SOURCE,
    .params = vector_params,
    .choose = choose_block,
    .plan = plan_vector,
};

static const Variant readonly_variant = {
    .name = "readonly",
    .summary = "16-bit loads through the read-only cache (plain loads on AMD)",
    .source = SCALAR_SOURCE,
    .params = scalar_params,
    .data = "READONLY=1",
    .choose = choose_block,
    .plan = plan_scalar,
};

static const Variant scalar_variant = {
    .name = "scalar",
    .summary = "plain 16-bit loads",
    .source = SCALAR_SOURCE,
    .params = scalar_params,
    .data = "READONLY=0",
    .choose = choose_block,
    .plan = plan_scalar,
};

static const Variant narrow_variant = {
    .name = "narrow",
    .summary =
        "64-bit to 16-bit accesses, compiled for the width: more threads for a small problem",
    .source = VECTOR_SOURCE,
    .params =
        (const Param[]){
            [BLOCK] = {.name = "block", .help = "threads in a block", VALUES(128, 256, 512)},
            [ITEMS] = {.name = "unroll", .help = "accesses for each thread", VALUES(1, 2)},
            [STREAMING] = STREAMING_PARAM,
            [BITS] = {.name = "bits", .help = "the width of an access", VALUES(64, 32, 16)},
            {0}},
    .choose = choose_block,
    .plan = plan_narrow,
};

const Variant *const activation_variants[] = {&vector_variant, &readonly_variant, &scalar_variant,
                                              &narrow_variant, NULL};
