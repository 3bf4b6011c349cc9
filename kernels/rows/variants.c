#include "kernels/rows/pieces.h"
#include "kernels/rows/rows.h"

enum { BLOCK, ITEMS, STREAMING };
enum { MAX_TEAM = 1024 };

typedef struct {
    const Request *request;
    const Config *config;
    RowWork work;
    Pieces pieces;
} Task;

static Task task_of(const Request *request, const Config *config)
{
    RowWork work = rows_work(request->family, request->shape, request->target);
    return (Task){request, config, work, pieces_of(config->variant, work.rows, work.width)};
}

static GString *defines_for(const Task *task, int block, int items, bool full)
{
    const RowWork *work = &task->work;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "STEP=%d SCALING=%d F16=%d CODE=%d BOUND=%d AMAX_LIMIT=%d COLUMN_SCALES=%d "
                    "VECTOR=%d FULL=%d STREAMING=%d BLOCK=%d ITEMS=%d",
                    work->step, work->scaling, work->type == TYPE_F16, work->code, work->bound,
                    work->amax_limit, work->column_scales, task->pieces.vector, full,
                    task->config->value[STREAMING], block, items);
    if (work->gate)
        g_string_append_printf(text, " GATE=%d", work->gate->number);
    return text;
}

static int power_of_two_from(int64_t least)
{
    return least > 1 ? 1 << g_bit_storage((gulong)least - 1) : 1;
}

static int team_size(const Task *task, int items)
{
    int lanes = task->request->target->lanes;
    int64_t threads = MAX(ceil_div(task->pieces.in_row, items),
                          task->work.scaling == SCALE_GROUP ? GROUP_PIECES : 1);
    return threads > lanes ? (int)round_up(threads, lanes) : power_of_two_from(threads);
}

static bool plan_held(const Task *task, Plan *plan, GError **error)
{
    const RowWork *work = &task->work;
    const Address *buffers = task->request->buffers;
    int items = task->config->value[ITEMS];
    int team = team_size(task, items);
    if (team > MAX_TEAM)
        return fail(error, "a row this wide needs a larger unroll");
    int teams = MAX(1, task->config->value[BLOCK] / team);
    int output = rows_output(work);
    g_autoptr(GString) defines = defines_for(task, team * teams, items,
                                             (int64_t)team * items * PIECE_ELEMENTS == work->width);
    g_string_append_printf(defines, " TEAM=%d ONE_PLUS=%d", team, work->one_plus);
    Launch launch = {
        .source = task->config->variant->source,
        .entry = "rows_held",
        .defines = defines->str,
        .grid = {ceil_div(work->rows, teams)},
        .block = {team * teams},
        .args = {POINTER(buffers[ROWS_X]),
                 POINTER(work->step == STEP_ADD_NORM ? buffers[ROWS_RESIDUAL] : (Address){0}),
                 POINTER(rows_normalise(work) ? buffers[ROWS_W] : (Address){0}),
                 INTEGER(work->stride), INTEGER(work->width), INTEGER(work->rows),
                 POINTER(buffers[output]), POINTER(buffers[ROWS_S]),
                 INTEGER(output == ROWS_X ? work->stride : work->width),
                 REAL(1 / (float)work->width), REAL(work->eps)},
    };
    return plan_launch(plan, task->request->target, &launch, error);
}

#define INPUT_ARGS(task)                                                                           \
    POINTER((task)->request->buffers[ROWS_X]), PIECES_ARGS((task)->pieces),                        \
        INTEGER((task)->work.stride), INTEGER((task)->work.width)

static bool plan_peaks(const Task *task, Address *peaks, Plan *plan, GError **error)
{
    const Target *target = task->request->target;
    int blocks = PIECE_ELEMENTS * target->lanes;
    int64_t share = ceil_div(task->pieces.count, blocks);
    int block = power_of_two_from(CLAMP(share / 4, 64, MAX_TEAM));
    g_autoptr(GString) defines =
        defines_for(task, block, share > block && task->pieces.vector ? 4 : 1, task->pieces.whole);
    *peaks = plan_reserve(plan, SPACE_WORK, blocks * (int64_t)sizeof(uint16_t));
    Launch launch = {.source = task->config->variant->source,
                     .entry = "tensor_peaks",
                     .defines = defines->str,
                     .grid = {blocks},
                     .block = {block},
                     .args = {INPUT_ARGS(task), POINTER(*peaks)}};
    return plan_launch(plan, target, &launch, error);
}

static bool plan_flat(const Task *task, Plan *plan, GError **error)
{
    const int *value = task->config->value;
    const Address *buffers = task->request->buffers;
    Address peaks = {0};
    if (task->work.scaling == SCALE_TENSOR && task->work.rows &&
        !plan_peaks(task, &peaks, plan, error))
        return false;
    g_autoptr(GString) defines = defines_for(task, value[BLOCK], value[ITEMS], task->pieces.whole);
    Launch launch = {
        .source = task->config->variant->source,
        .entry = "quantise_flat",
        .defines = defines->str,
        .grid = {ceil_div(task->pieces.count, (int64_t)value[BLOCK] * value[ITEMS])},
        .block = {value[BLOCK]},
        .args = {INPUT_ARGS(task), POINTER(peaks), POINTER(buffers[ROWS_Q]),
                 POINTER(buffers[ROWS_S]), INTEGER(task->work.rows)},
    };
    return plan_launch(plan, task->request->target, &launch, error);
}

static bool plan_rows(const Request *request, const Config *config, Plan *plan, GError **error)
{
    Task task = task_of(request, config);
    if (!pieces_check(&task.pieces, error))
        return false;
    if (task.pieces.vector && task.work.stride % PIECE_ELEMENTS)
        return fail(error, "needs a stride that is a multiple of %d", PIECE_ELEMENTS);
    return (rows_are_held(&task.work) ? plan_held : plan_flat)(&task, plan, error);
}

/* Few pieces go to many threads. Many go to fewer, each with several loads in flight. */
static void choose(const Request *request, Config *config)
{
    Task task = task_of(request, config);
    bool few = pieces_are_few(&task.pieces, request->target);
    bool two_inputs = task.work.gate || task.work.step == STEP_ADD_NORM;
    int items = few ? 1 : two_inputs || rows_are_held(&task.work) ? 2 : 4;
    while (rows_are_held(&task.work) && items < 4 && team_size(&task, items) > (few ? 512 : 256))
        items++;
    config->value[ITEMS] = items;
    config->value[BLOCK] = few ? 128 : 256;
}

#define BLOCK_PARAM                                                                                \
    {                                                                                              \
        .name = "block", .help = "threads in a block, unless a row needs more",                    \
        VALUES(128, 256, 512)                                                                      \
    }
#define ITEMS_PARAM                                                                                \
    {                                                                                              \
        .name = "unroll", .help = "pieces of 8 elements for each thread", VALUES(1, 2, 3, 4)       \
    }

static const Variant vector_variant = {
    .name = "vec",
    .summary = "128-bit loads; a row stays in registers",
    .source = "kernels/rows/rows.hip",
    .params = (const Param[]){BLOCK_PARAM, ITEMS_PARAM, STREAMING_PARAM, {0}},
    .data = VECTOR_ACCESS,
    .choose = choose,
    .plan = plan_rows,
};

static const Variant scalar_variant = {
    .name = "scalar",
    .summary = "the same with 16-bit loads, at any width",
    .source = "kernels/rows/rows.hip",
    .params = (const Param[]){BLOCK_PARAM, ITEMS_PARAM, {0}},
    .choose = choose,
    .plan = plan_rows,
};

const Variant *const rows_variants[] = {&vector_variant, &scalar_variant, NULL};
