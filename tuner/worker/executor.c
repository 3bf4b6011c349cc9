#include "tuner/worker/executor.h"

#include "kernels/plan.h"

#define POISON_BYTE 0xFF

struct Executable {
    json_t *plan;
    const Stage *stage;
    GPtrArray *kernels; /* for each step; NULL for one that is no launch */
    GPtrArray *calls;   /* for each step; NULL for one that is no callback */
    bool calls_host;
    uint8_t *work;
    uint8_t *counters;
    GpuGraph *graph;
    int graph_launches;
};

/* What a kernel receives in one argument. */
typedef union {
    int64_t bits;
    void *pointer;
    GpuMap map;
} Slot;

static int64_t integer_at(const json_t *array, size_t index)
{
    return json_integer_value(json_array_get(array, index));
}

static GpuLaunch read_launch(const json_t *step)
{
    GpuLaunch launch = {.shared_bytes = (unsigned)json_get_integer(step, "shared_bytes")};
    for (size_t i = 0; i < 3; i++) {
        launch.grid[i] = (unsigned)integer_at(json_object_get(step, "grid"), i);
        launch.block[i] = (unsigned)integer_at(json_object_get(step, "block"), i);
    }
    return launch;
}

/* Kernels stay loaded, since the same ones come back for each shape. */
static GpuKernel *load_kernel(const json_t *step, GError **error)
{
    static GHashTable *loaded;
    if (!loaded)
        loaded = g_hash_table_new(g_str_hash, g_str_equal);
    const char *path = json_get_text(step, "code");
    GpuKernel *kernel = g_hash_table_lookup(loaded, path);
    if (!kernel && (kernel = gpu_load(path, json_get_text(step, "entry"), error)))
        g_hash_table_insert(loaded, g_strdup(path), kernel);
    GpuLaunch launch = read_launch(step);
    return kernel && gpu_prepare_launch(kernel, &launch, error) ? kernel : NULL;
}

static bool allocate_filled(uint8_t **memory, int64_t bytes, uint8_t value, GError **error)
{
    return bytes == 0 ||
           ((*memory = gpu_allocate(bytes, error)) && gpu_fill(*memory, value, bytes, error));
}

static bool prepare(Executable *executable, GError **error)
{
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach (json_object_get(executable->plan, "steps"), index, step) {
        GpuKernel *kernel = NULL;
        if (json_object_get(step, "code") && !(kernel = load_kernel(step, error)))
            return false;
        const json_t *call = json_object_get(step, "callback");
        if (call && !executable->stage->callback)
            return fail(error, "this worker's host runs no callbacks");
        g_ptr_array_add(executable->kernels, kernel);
        g_ptr_array_add(executable->calls, call ? json_dumps(call, JSON_COMPACT) : NULL);
        executable->calls_host |= call != NULL;
    }
    return allocate_filled(&executable->work, json_get_integer(executable->plan, "work_bytes"),
                           POISON_BYTE, error) &&
           allocate_filled(&executable->counters,
                           json_get_integer(executable->plan, "counter_bytes"), 0, error);
}

static bool enqueue(Executable *executable, int copy, HostAction action, GError **error);

static bool restore(const Stage *stage, int copy, GError **error)
{
    return gpu_copy(stage->copies + copy * stage->image_bytes, stage->reference, stage->image_bytes,
                    error);
}

/* Code that is not verified yet runs on every copy here, so none keeps what it did. */
static bool warm_up_host(Executable *executable, GError **error)
{
    const Stage *stage = executable->stage;
    bool ok = restore(stage, 0, error);
    for (int copy = 0; ok && copy < stage->copy_count; copy++)
        ok = enqueue(executable, copy, HOST_WARM_UP, error) && restore(stage, copy, error);
    return ok;
}

Executable *executable_new(const json_t *plan, const Stage *stage, GError **error)
{
    Executable *executable = g_new(Executable, 1);
    *executable = (Executable){.plan = json_incref((json_t *)plan),
                               .stage = stage,
                               .kernels = g_ptr_array_new(),
                               .calls = g_ptr_array_new_with_free_func(free)};
    if (!prepare(executable, error) || (executable->calls_host && !warm_up_host(executable, error)))
        g_clear_pointer(&executable, executable_free);
    return executable;
}

void executable_free(Executable *executable)
{
    g_clear_pointer(&executable->graph, gpu_graph_free);
    for (guint i = 0; i < executable->calls->len; i++)
        if (executable->calls->pdata[i])
            executable->stage->callback(
                &(HostStep){.action = HOST_RELEASE, .call = executable->calls->pdata[i]});
    g_ptr_array_unref(executable->calls);
    g_clear_pointer(&executable->work, gpu_free);
    g_clear_pointer(&executable->counters, gpu_free);
    g_ptr_array_unref(executable->kernels);
    json_decref(executable->plan);
    g_free(executable);
}

static const json_t *step_at(const Executable *executable, guint index)
{
    return json_array_get(json_object_get(executable->plan, "steps"), index);
}

json_t *executable_kernels(const Executable *executable)
{
    json_t *list = json_array();
    for (guint i = 0; i < executable->kernels->len; i++) {
        if (!executable->kernels->pdata[i])
            continue;
        const json_t *step = step_at(executable, i);
        GpuResources use = gpu_resources(executable->kernels->pdata[i]);
        json_array_append_new(
            list, json_pack("{ss so so so}", "name", json_get_text(step, "entry"), "registers",
                            json_measure(use.registers), "shared_bytes",
                            json_measure(use.shared_bytes + json_get_measure(step, "shared_bytes")),
                            "spill_bytes", json_measure(use.spill_bytes)));
    }
    return list;
}

void *executable_work_space(const Executable *executable)
{
    return executable->work;
}

static void *resolve(uint8_t *const *spaces, const json_t *address)
{
    uint8_t *base = spaces[integer_at(address, 0)];
    return base ? base + integer_at(address, 1) : NULL;
}

static bool encode_map(uint8_t *const *spaces, const json_t *description, GpuMap *map,
                       GError **error)
{
    const json_t *dimensions = json_object_get(description, "dimensions");
    TensorMap view = {.element_bytes = (int)json_get_integer(description, "element_bytes"),
                      .rank = (int)json_array_size(dimensions),
                      .swizzle_bytes = (int)json_get_integer(description, "swizzle_bytes")};
    for (int i = 0; i < view.rank; i++) {
        const json_t *dimension = json_array_get(dimensions, (size_t)i);
        view.size[i] = integer_at(dimension, 0);
        view.stride_bytes[i] = integer_at(dimension, 1);
        view.box[i] = (int)integer_at(dimension, 2);
    }
    return gpu_encode_map(resolve(spaces, json_object_get(description, "base")), &view, map, error);
}

static bool enqueue_launch(GpuKernel *kernel, const json_t *step, uint8_t *const *spaces,
                           GError **error)
{
    /* A kernel that takes more arguments than its plan gives reads zeros, not the stack. */
    Slot slots[MAX_ARGS] = {0};
    void *pointers[MAX_ARGS];
    for (size_t i = 0; i < MAX_ARGS; i++) {
        const json_t *arg = json_array_get(json_object_get(step, "args"), i);
        pointers[i] = &slots[i];
        if (json_is_array(arg))
            slots[i].pointer = resolve(spaces, arg);
        else if (!json_is_object(arg))
            slots[i].bits = json_integer_value(arg);
        else if (!encode_map(spaces, arg, &slots[i].map, error))
            return false;
    }
    GpuLaunch launch = read_launch(step);
    return gpu_launch(kernel, &launch, pointers, error);
}

static bool call_host(const Stage *stage, HostStep *step, GError **error)
{
    static const KdeckError codes[] = {[HOST_UNSUPPORTED] = KDECK_ERROR_FAILED,
                                       [HOST_COMPILE_ERROR] = KDECK_ERROR_COMPILE,
                                       [HOST_RAISED] = KDECK_ERROR_CRASHED};
    step->stream = gpu_stream();
    step->hang_limit_s = stage->hang_limit_s;
    HostOutcome outcome = stage->callback(step);
    if (outcome != HOST_DONE)
        g_set_error_literal(error, KDECK_ERROR, (int)codes[outcome], step->message);
    return outcome == HOST_DONE;
}

static bool enqueue(Executable *executable, int copy, HostAction action, GError **error)
{
    const Stage *stage = executable->stage;
    uint8_t *spaces[SPACE_COUNT] = {[SPACE_BUFFERS] = stage->copies + copy * stage->image_bytes,
                                    [SPACE_REFERENCE] = stage->reference,
                                    [SPACE_WORK] = executable->work,
                                    [SPACE_COUNTERS] = executable->counters};
    bool ok = true;
    for (guint i = 0; ok && i < executable->kernels->len; i++) {
        const json_t *step = step_at(executable, i);
        if (executable->kernels->pdata[i])
            ok = enqueue_launch(executable->kernels->pdata[i], step, spaces, error);
        else if (json_object_get(step, "fill"))
            ok = gpu_fill(resolve(spaces, json_object_get(step, "fill")),
                          (uint8_t)json_get_integer(step, "value"), json_get_integer(step, "bytes"),
                          error);
        else
            ok = call_host(stage,
                           &(HostStep){.action = action,
                                       .call = executable->calls->pdata[i],
                                       .copy = copy,
                                       .spaces = spaces},
                           error);
    }
    return ok;
}

bool executable_enqueue(Executable *executable, int copy, GError **error)
{
    return enqueue(executable, copy, HOST_RUN, error);
}

static bool refresh(const Executable *executable, GError **error)
{
    return restore(executable->stage, 0, error) &&
           (!executable->work || gpu_fill(executable->work, POISON_BYTE,
                                          json_get_integer(executable->plan, "work_bytes"), error));
}

static bool enqueue_delivery(void *executable, GError **error)
{
    return enqueue(executable, 0, HOST_DELIVER, error);
}

/* Work that a callback does off the stream would not be timed, so it must not pass the check. */
static bool replay_fresh(Executable *executable, GError **error)
{
    GpuGraph *graph = gpu_capture(enqueue_delivery, executable, error);
    double unused = 0;
    bool ok = graph && refresh(executable, error) && gpu_replay(&graph, 1, &unused, error);
    g_clear_pointer(&graph, gpu_graph_free);
    return ok;
}

bool executable_run_fresh(Executable *executable, GError **error)
{
    if (executable->calls_host)
        return replay_fresh(executable, error);
    /* Only a second run shows whether the first left its counters zeroed. */
    return (!executable->counters || executable_enqueue(executable, 0, error)) &&
           refresh(executable, error) && executable_enqueue(executable, 0, error);
}

static bool enqueue_rotation(void *data, GError **error)
{
    Executable *executable = data;
    for (int i = 0; i < executable->graph_launches; i++)
        if (!executable_enqueue(executable, i % executable->stage->copy_count, error))
            return false;
    return true;
}

GpuGraph *executable_graph(Executable *executable, int launches, GError **error)
{
    if (!executable->graph) {
        executable->graph_launches = launches;
        executable->graph = gpu_capture(enqueue_rotation, executable, error);
    }
    return executable->graph;
}
