#include "kernels/model.h"
#include "kernels/rows/pieces.h"
#include "kernels/rows/rows.h"
#include "kernels/shape.h"

enum { FIELD_T, FIELD_WIDTH };
enum { MAX_HELD_WIDTH = 32768, MAX_STRIDE = 1 << 24 };

/* A family's data. */
typedef struct {
    RowStep step;
    RowScaling scalings[4]; /* by the choices of its field `quant`, or the only one */
} Recipe;

/* A field that the family lacks has its first choice. */
static int64_t setting(const Family *family, const Shape *shape, const char *name)
{
    int field = family_field(family, name);
    return field < 0 ? 0 : shape->value[field];
}

RowWork rows_work(const Family *family, const Shape *shape, const Target *target)
{
    const Recipe *recipe = family->data;
    const ElementType codes[] = {target->fp8, TYPE_FP8_OCP, TYPE_FP8_FNUZ, TYPE_I8};
    RowWork work = {.rows = shape->value[FIELD_T],
                    .width = shape->value[FIELD_WIDTH],
                    .type = setting(family, shape, "dtype") ? TYPE_F16 : TYPE_BF16,
                    .step = recipe->step,
                    .gate = recipe->step == STEP_GATE ? silu_and_mul_family.data : NULL,
                    .one_plus = setting(family, shape, "weight"),
                    .eps = setting(family, shape, "eps") ? 1e-5F : 1e-6F,
                    .scaling = recipe->scalings[setting(family, shape, "quant")],
                    .column_scales = setting(family, shape, "scales"),
                    .code = codes[setting(family, shape, "format")],
                    .amax_limit = setting(family, shape, "ub") ? 1200 : 0};
    work.stride = work.gate ? 2 * work.width : MAX(work.width, setting(family, shape, "stride"));
    work.bound = setting(family, shape, "bound") ? 224 : (int)format_of(work.code).largest;
    return work;
}

static const char *refuse(const Family *family, const Shape *shape)
{
    RowWork work = rows_work(family, shape, &(Target){.fp8 = TYPE_FP8_OCP});
    int64_t stride = setting(family, shape, "stride");
    if (stride > 1 && stride < work.width)
        return "the stride is less than the width";
    if (work.stride > MAX_STRIDE)
        return "a row of x is limited to 2^24 elements";
    if (rows_are_held(&work) && work.width > MAX_HELD_WIDTH)
        return "a norm, or a scale by token, takes a width of up to 32768";
    if (work.scaling == SCALE_GROUP && work.width % GROUP_COLUMNS)
        return "scales by group need a width that is a multiple of 128";
    if (work.column_scales && work.scaling != SCALE_GROUP)
        return "scales=column needs quant=group";
    if (!work.scaling && (setting(family, shape, "format") || setting(family, shape, "bound")))
        return "format and bound need a quant other than none";
    if (work.bound > (int)format_of(work.code).largest)
        return "int8 cannot reach a bound of 224";
    return NULL;
}

static Buffer describe_scales(const RowWork *work)
{
    int64_t groups = work->width / GROUP_COLUMNS;
    Buffer scales = {"s", TYPE_F32, work->scaling == SCALE_STATIC ? ROLE_IN : ROLE_OUT, 1, 1};
    if (work->scaling == SCALE_TOKEN || work->scaling == SCALE_GROUP)
        scales.rows = work->column_scales ? groups : work->rows;
    if (work->scaling == SCALE_GROUP)
        scales.columns = work->column_scales ? work->rows : groups;
    return scales;
}

static Buffer only_if(bool used, Buffer buffer)
{
    return used ? buffer : (Buffer){buffer.name, buffer.type, ROLE_IN, 0, buffer.columns};
}

static void describe(const Family *family, Problem *problem)
{
    static const int step_flop[] = {[STEP_GATE] = 5, [STEP_NORM] = 4, [STEP_ADD_NORM] = 5};
    RowWork work = rows_work(family, &problem->shape, &problem->target);
    int output = rows_output(&work);
    Buffer *buffers = problem->buffers;
    buffers[ROWS_X] = (Buffer){"x", work.type, output == ROWS_X ? ROLE_IN_PLACE : ROLE_IN,
                               work.rows, work.stride};
    buffers[ROWS_Y] =
        only_if(output == ROWS_Y, (Buffer){"y", work.type, ROLE_OUT, work.rows, work.width});
    buffers[ROWS_Q] =
        only_if(output == ROWS_Q, (Buffer){"q", work.code, ROLE_OUT, work.rows, work.width});
    buffers[ROWS_S] = only_if(work.scaling, describe_scales(&work));
    if (rows_normalise(&work)) {
        buffers[ROWS_RESIDUAL] =
            only_if(work.step == STEP_ADD_NORM,
                    (Buffer){"residual", work.type, ROLE_IN_PLACE, work.rows, work.width});
        buffers[ROWS_W] = (Buffer){"w", work.type, ROLE_IN, 1, work.width};
    }
    double elements = (double)work.rows * (double)work.width;
    int quant_flop = !work.scaling ? 0 : work.scaling == SCALE_STATIC ? 3 : 5;
    problem->work.flop = (step_flop[work.step] + quant_flop) * elements;
    /* What lies between the rows of x does not move. */
    double scale_bytes = (double)buffer_bytes(&buffers[ROWS_S]);
    bool adds = work.step == STEP_ADD_NORM;
    problem->work.bytes_read = (adds || work.gate ? 4 : 2) * elements +
                               (rows_normalise(&work) ? 2 * (double)work.width : 0) +
                               (work.scaling == SCALE_STATIC ? scale_bytes : 0);
    problem->work.bytes_written = ((work.scaling ? 1 : 2) + 2 * adds) * elements +
                                  (work.scaling == SCALE_STATIC ? 0 : scale_bytes);
}

static RowScaling model_scaling(const Model *model)
{
    return model->quant == QUANT_NONE        ? SCALE_NONE
           : model->quant == QUANT_FP8_BLOCK ? SCALE_GROUP
                                             : SCALE_TOKEN;
}

static bool serves(const Family *family, const Model *model)
{
    const Recipe *recipe = family->data;
    if (recipe->step == STEP_GATE)
        return model->quant != QUANT_NONE &&
               silu_and_mul_family.serves(&silu_and_mul_family, model);
    return recipe->step != STEP_NONE || recipe->scalings[0] == model_scaling(model) ||
           (recipe->scalings[0] == SCALE_TENSOR && model->quant == QUANT_FP8_TOKEN);
}

typedef struct {
    const Family *family;
    const Model *model;
    LayerShape *shapes;
    int count;
} Layers;

static void set_if_field(const Family *family, Shape *shape, const char *name, const char *text)
{
    int field = family_field(family, name);
    if (field >= 0)
        shape_set(family, shape, field, text, NULL);
}

/* A width that the model lacks is 0, which no shape may have, so it is left out later. */
static Shape *add_layer(Layers *layers, const char *layer, int64_t rows, int64_t width,
                        bool quantised)
{
    const Family *family = layers->family;
    const Model *model = layers->model;
    layers->shapes[layers->count] = (LayerShape){shape_defaults(family), layer};
    Shape *shape = &layers->shapes[layers->count++].shape;
    shape->value[FIELD_T] = rows;
    shape->value[FIELD_WIDTH] = width;
    set_if_field(family, shape, "dtype", model->f16 ? "f16" : "bf16");
    if (model->linear_key_heads) /* Qwen3.5 and its kin */
        set_if_field(family, shape, "weight", "one_plus");
    if (quantised && model->quant != QUANT_NONE)
        set_if_field(family, shape, "quant", model->quant == QUANT_FP8_BLOCK ? "group" : "token");
    if (quantised && model->quant == QUANT_INT8)
        set_if_field(family, shape, "format", "int8");
    return shape;
}

static void add_latent_norms(Layers *layers, int64_t tokens)
{
    const Model *model = layers->model;
    int stride = family_field(layers->family, "stride");
    int64_t fused_width = model->q_rank + model->kv_rank + model->rope_size;
    add_layer(layers, "q_a_norm", tokens, model->q_rank, true)->value[stride] = fused_width;
    add_layer(layers, "kv_a_norm", tokens, model->kv_rank, false)->value[stride] = fused_width;
}

static int layer_shapes(const Family *family, const Rank *rank, int64_t tokens, LayerShape *shapes)
{
    const Model *model = &rank->model;
    Layers layers = {family, model, shapes, 0};
    switch (((const Recipe *)family->data)->step) {
    case STEP_NONE:
        for (int i = 0; i < rank->projection_count; i++) {
            const Projection *projection = &rank->projections[i];
            if (projection->quantised && !projection->in_moe)
                add_layer(&layers, projection->layer, tokens, projection->k, true);
        }
        break;
    case STEP_GATE:
        add_layer(&layers, "dense_mlp", tokens, rank->dense_width, true);
        add_layer(&layers, "experts", ceil_div(tokens * rank->top_k, rank->ep), rank->expert_width,
                  true);
        break;
    case STEP_NORM:
        add_layer(&layers, "first_norm", tokens, model->hidden, false);
        add_latent_norms(&layers, tokens);
        break;
    case STEP_ADD_NORM:
        add_layer(&layers, "mlp_norm", tokens, model->hidden, false);
        add_layer(&layers, "attention_norm", tokens, model->hidden, true);
    }
    return layers.count;
}

#define TOKENS                                                                                     \
    {                                                                                              \
        .name = "T", .help = "tokens"                                                              \
    }
#define SIZES                                                                                      \
    TOKENS, {.name = "H", .help = "the width"},                                                    \
    {                                                                                              \
        .name = "stride", .help = "elements from one row of x to the next; 1 stands for H",        \
        .default_size = 1                                                                          \
    }
#define QUANT(...)                                                                                 \
    {                                                                                              \
        .name = "quant", .help = "what has a scale of its own", CHOICES(__VA_ARGS__)               \
    }
#define SCALES                                                                                     \
    {                                                                                              \
        .name = "scales", .help = "the groups' scales, row-major or column-major",                 \
        CHOICES("row", "column")                                                                   \
    }
#define TYPES                                                                                      \
    {.name = "dtype", .help = "the element type", CHOICES("bf16", "f16")},                         \
        {.name = "format",                                                                         \
         .help = "of the codes; fp8 is FNUZ or OCP as the device has it",                          \
         CHOICES("fp8", "ocp", "fnuz", "int8")},                                                   \
    {                                                                                              \
        .name = "bound", .help = "the largest code used; vLLM and SGLang stop at 224 in FNUZ",     \
        CHOICES("largest", "224")                                                                  \
    }
#define NORM_FIELDS                                                                                \
    SIZES, QUANT("none", "token", "group", "static"), SCALES, TYPES,                               \
        {.name = "weight",                                                                         \
         .help = "multiply by w, or by 1 + w as Qwen3.5 does",                                     \
         CHOICES("plain", "one_plus")},                                                            \
    {                                                                                              \
        .name = "eps", .help = "added to the mean square", CHOICES("1e-6", "1e-5")                 \
    }
#define NORM_SCALINGS                                                                              \
    {                                                                                              \
        SCALE_NONE, SCALE_TOKEN, SCALE_GROUP, SCALE_STATIC                                         \
    }

#define ROW_FAMILY(family_name, about, ...)                                                        \
    extern const Family family_name##_family;                                                      \
    static const char *refuse_##family_name(const Shape *shape)                                    \
    {                                                                                              \
        return refuse(&family_name##_family, shape);                                               \
    }                                                                                              \
    const Family family_name##_family = {.name = #family_name,                                     \
                                         .summary = (about),                                       \
                                         .refuse = refuse_##family_name,                           \
                                         .describe = describe,                                     \
                                         .reference = rows_reference,                              \
                                         .layer_shapes = layer_shapes,                             \
                                         .serves = serves,                                         \
                                         .variants = rows_variants,                                \
                                         __VA_ARGS__}

ROW_FAMILY(quant_per_token, "FP8 or int8 codes, with a scale for each token",
           .data = &(const Recipe){STEP_NONE, {SCALE_TOKEN}},
           .fields = (const Field[]){SIZES,
                                     TYPES,
                                     {.name = "ub",
                                      .help = "a limit on the magnitude that sets the scale",
                                      CHOICES("none", "1200")},
                                     {0}});
ROW_FAMILY(quant_per_group, "FP8 or int8 codes, with a scale for each 128 columns",
           .data = &(const Recipe){STEP_NONE, {SCALE_GROUP}},
           .fields = (const Field[]){SIZES, SCALES, TYPES, {0}});
ROW_FAMILY(quant_per_tensor, "FP8 or int8 codes, with one scale, found or given",
           .data = &(const Recipe){STEP_NONE, {SCALE_TENSOR, SCALE_STATIC}},
           .fields = (const Field[]){SIZES, QUANT("dynamic", "static"), TYPES, {0}});
ROW_FAMILY(silu_and_mul_quant, "silu_and_mul, quantised by group, token or tensor",
           .data = &(const Recipe){STEP_GATE, {SCALE_GROUP, SCALE_TOKEN, SCALE_STATIC}},
           .fields = (const Field[]){
               TOKENS,
               {.name = "d", .help = "the output's width, half of the input's"},
               QUANT("group", "token", "static"),
               SCALES,
               TYPES,
               {0}});
ROW_FAMILY(rmsnorm, "RMS norm of each row, optionally quantised",
           .data = &(const Recipe){STEP_NORM, NORM_SCALINGS},
           .fields = (const Field[]){NORM_FIELDS, {0}});
ROW_FAMILY(add_rmsnorm, "Residual add and RMS norm, in place or quantised",
           .data = &(const Recipe){STEP_ADD_NORM, NORM_SCALINGS},
           .fields = (const Field[]){NORM_FIELDS, {0}});
