#include "tuner/worker/executor.h"

#include "kernels/plan.h"

#define POISON_BYTE 0xFF

struct Executable {
    json_t *plan;
    const Stage *stage;
    GPtrArray *kernels; /* for each step; NULL for one that is no launch */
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
        if (json_object_get(step, "callback") && !executable->stage->callback)
            return fail(error, "this worker's host runs no callbacks");
        g_ptr_array_add(executable->kernels, kernel);
    }
    return allocate_filled(&executable->work, json_get_integer(executable->plan, "work_bytes"),
                           POISON_BYTE, error) &&
           allocate_filled(&executable->counters,
                           json_get_integer(executable->plan, "counter_bytes"), 0, error);
}

Executable *executable_new(const json_t *plan, const Stage *stage, GError **error)
{
    Executable *executable = g_new(Executable, 1);
    *executable = (Executable){
        .plan = json_incref((json_t *)plan), .stage = stage, .kernels = g_ptr_array_new()};
    if (!prepare(executable, error))
        g_clear_pointer(&executable, executable_free);
    return executable;
}

void executable_free(Executable *executable)
{
    g_clear_pointer(&executable->graph, gpu_graph_free);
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

static bool enqueue_callback(const Stage *stage, const json_t *call, void *buffers, GError **error)
{
    g_autofree char *text = json_dumps(call, JSON_COMPACT);
    const char *failure = stage->callback(text, buffers, gpu_stream());
    return !failure || fail(error, "%s", failure);
}

bool executable_enqueue(Executable *executable, int copy, GError **error)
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
            ok = enqueue_callback(stage, json_object_get(step, "callback"), spaces[SPACE_BUFFERS],
                                  error);
    }
    return ok;
}

bool executable_run_fresh(Executable *executable, GError **error)
{
    const Stage *stage = executable->stage;
    /* Only a second run shows whether the first left its counters zeroed. */
    if (executable->counters && !executable_enqueue(executable, 0, error))
        return false;
    return gpu_copy(stage->copies, stage->reference, stage->image_bytes, error) &&
           (!executable->work ||
            gpu_fill(executable->work, POISON_BYTE,
                     json_get_integer(executable->plan, "work_bytes"), error)) &&
           executable_enqueue(executable, 0, error);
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
