#include "tuner/rig.h"

#include "kernels/user/python_packages.h"
#include "store/tables/ceilings.h"
#include "tuner/rotation.h"
#include "tuner/service_plans.h"

#define TRANSFER_LIMIT_S 600
#define DEFAULT_HANG_LIMIT_S 10
/* The slowest that a right kernel is expected to be, for stretching the hang limit. */
#define SLOWEST_GPU_WORK_PER_S 1e12
#define SLOWEST_CPU_WORK_PER_S 1e6
#define SPARE_MEMORY_SHARE 0.5
#define FLOOR_ROUNDS 5

struct Rig {
    WorkerLink *link;
    Compilers *compilers;
    Child *reference;
    Fixture *fixture;
    double free_bytes;
    double peak_tflops;
    Rotation rotation;
    Program *check;
    Program *evict; /* NULL if the rotation needs none */
    GPtrArray *floors;
    int loaded_worker;
};

const Device *rig_device(const Rig *rig)
{
    return worker_link_device(rig->link);
}

Fixture *rig_fixture(const Rig *rig)
{
    return rig->fixture;
}

/* Takes the plan. */
static Program *compile_plan(Rig *rig, Plan *plan, GError **error)
{
    g_autoptr(Plan) owned = plan;
    return plan ? program_new(rig->compilers, plan, error) : NULL;
}

Rig *rig_start(WorkerLink *link, Compilers *compilers, Child *reference, const Workload *workload,
               const Cancel *cancel, GError **error)
{
    const Device *device = worker_link_device(link);
    g_autoptr(Ceilings) ceilings = ceilings_load(error);
    g_autoptr(json_t) memory = ceilings ? worker_link_call(link, json_pack("{ss}", "op", "unload"),
                                                           TRANSFER_LIMIT_S, cancel, error)
                                        : NULL;
    double free_bytes = json_get_measure(memory, "free_bytes");
    Fixture *fixture =
        memory ? fixture_start(reference, workload, device, free_bytes, cancel, error) : NULL;
    if (!fixture)
        return NULL;

    Rig *rig = g_new(Rig, 1);
    *rig = (Rig){.link = link,
                 .compilers = compilers,
                 .reference = reference,
                 .fixture = fixture,
                 .free_bytes = free_bytes,
                 .peak_tflops = ceilings_tflops(ceilings, device->target.arch,
                                                device->target.cu_count, fixture->work.matrix_bits),
                 .floors = g_ptr_array_new_with_free_func((GDestroyNotify)program_free)};
    rig->check = compile_plan(rig, check_plan(&fixture->layout, &device->target), NULL);
    return rig;
}

void rig_free(Rig *rig)
{
    if (!rig)
        return;
    program_free(rig->check);
    program_free(rig->evict);
    g_ptr_array_unref(rig->floors);
    fixture_unref(rig->fixture);
    g_free(rig);
}

Program *rig_program(Rig *rig, const Config *config, GError **error)
{
    const Fixture *fixture = rig->fixture;
    Address buffers[MAX_BUFFERS] = {0};
    for (int i = 0; i < fixture->layout.count; i++)
        buffers[i] = (Address){SPACE_BUFFERS, fixture->layout.placements[i].offset};
    Request request = {fixture->workload.family, &fixture->workload.shape, &rig_device(rig)->target,
                       buffers};
    if (config->variant->in_python)
        python_await_survey();
    Program *program = compile_plan(rig, config_plan(&request, config, error), error);
    if (program && config->variant->in_python)
        worker_link_use_python(rig->link);
    return program;
}

bool rig_flushes_cache(const Rig *rig)
{
    return rig->rotation.evict_bytes > 0;
}

double rig_compute_floor_us(const Rig *rig)
{
    const Work *work = &rig->fixture->work;
    return work->matrix_bits && rig->peak_tflops > 0 ? work->flop / rig->peak_tflops / 1e6 : 0;
}

/* The bytes that a launch touches can depend on the inputs, so this follows the reference. */
static void plan_timing(Rig *rig)
{
    const Device *device = rig_device(rig);
    const Fixture *fixture = rig->fixture;
    rig->rotation = rotation_for(
        &(RotationNeeds){.touched_bytes = fixture->work.bytes_read + fixture->work.bytes_written,
                         .compute_us = rig_compute_floor_us(rig),
                         .image_bytes = fixture->layout.image_bytes,
                         .spare_bytes = SPARE_MEMORY_SHARE *
                                        (rig->free_bytes - (double)fixture->layout.reference_bytes),
                         .cache_bytes = device->cache_bytes,
                         .hot_cache = fixture->workload.hot_cache,
                         .simulated = device->target.simulated});
    if (rig->rotation.evict_bytes)
        rig->evict =
            compile_plan(rig, evict_plan(rig->rotation.evict_bytes, &device->target), NULL);
    for (int way = 0; way < floor_plan_count(&device->target); way++)
        g_ptr_array_add(
            rig->floors,
            compile_plan(rig, floor_plan(&fixture->layout, &fixture->work, &device->target, way),
                         NULL));
}

static bool wait_for_own_kernel(const Program *program, const Cancel *cancel, GError **error)
{
    if (!program || program_wait(program, cancel, error))
        return true;
    if (!cancel_requested(cancel))
        g_prefix_error(error, "cannot compile for this device: ");
    return false;
}

bool rig_load(Rig *rig, const Watcher *watcher, GError **error)
{
    const Cancel *cancel = watcher->cancel;
    if (!rig->fixture->complete) {
        watcher_stage(watcher, "computing the reference", NAN);
        if (!fixture_wait(rig->fixture, rig->reference, cancel, error))
            return false;
        plan_timing(rig);
    }
    int worker = cancel_check(cancel, error) ? worker_link_ensure(rig->link, cancel, error) : 0;
    if (!worker || worker == rig->loaded_worker)
        return worker != 0;

    watcher_stage(watcher, "uploading", NAN);
    const Layout *layout = &rig->fixture->layout;
    g_autoptr(json_t) reply = worker_link_call(
        rig->link,
        json_pack("{ss ss sI sI si si}", "op", "load", "memory", rig->fixture->path, "image_bytes",
                  (json_int_t)layout->image_bytes, "reference_bytes",
                  (json_int_t)layout->reference_bytes, "copies", rig->rotation.copies, "launches",
                  rig->rotation.launches),
        TRANSFER_LIMIT_S, cancel, error);
    if (!reply || !wait_for_own_kernel(rig->check, cancel, error) ||
        !wait_for_own_kernel(rig->evict, cancel, error))
        return false;
    rig->loaded_worker = worker;
    return true;
}

static double hang_limit_s(const Rig *rig, double launches)
{
    const char *setting = g_getenv("KDECK_HANG_LIMIT");
    double limit_s = setting ? g_ascii_strtod(setting, NULL) : 0;
    const Work *work = &rig->fixture->work;
    return (limit_s > 0 ? limit_s : DEFAULT_HANG_LIMIT_S) +
           launches * (work->flop + work->bytes_read + work->bytes_written) /
               (rig_device(rig)->target.simulated ? SLOWEST_CPU_WORK_PER_S
                                                  : SLOWEST_GPU_WORK_PER_S);
}

json_t *rig_install(Rig *rig, const Program *const *programs, int count, const Cancel *cancel,
                    GError **error)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append(list, programs[i]->json);
    json_array_append(list, rig->check->json);
    if (rig->evict)
        json_array_append(list, rig->evict->json);
    return worker_link_call(rig->link,
                            json_pack("{ss so sf}", "op", "install", "programs", list,
                                      "hang_limit_s", hang_limit_s(rig, 1)),
                            TRANSFER_LIMIT_S, cancel, error);
}

/* After an error from a running kernel, a GPU's context is of no more use. */
static json_t *launch(Rig *rig, json_t *request, double launches, const Cancel *cancel,
                      GError **error)
{
    json_t *reply =
        worker_link_call(rig->link, request, hang_limit_s(rig, launches), cancel, error);
    if (!reply)
        worker_link_discard(rig->link);
    return reply;
}

bool rig_check(Rig *rig, const Program *program, DeviceCheck *check, const Cancel *cancel,
               GError **error)
{
    g_autoptr(json_t) reply =
        launch(rig,
               json_pack("{ss ss ss si}", "op", "check", "program", program->key, "checker",
                         rig->check->key, "counts", CHECK_COUNTS),
               2, cancel, error);
    const json_t *counts = json_object_get(reply, "counts");
    *check = (DeviceCheck){
        .wrong = json_integer_value(json_array_get(counts, CHECK_WRONG)),
        .changed_bytes = json_integer_value(json_array_get(counts, CHECK_CHANGED_BYTES)),
        .first_changed = ~json_integer_value(json_array_get(counts, CHECK_FIRST_CHANGED_INVERTED))};
    return reply != NULL;
}

bool rig_download(Rig *rig, const Cancel *cancel, GError **error)
{
    g_autoptr(json_t) reply =
        worker_link_call(rig->link,
                         json_pack("{ss sI}", "op", "download", "from",
                                   (json_int_t)rig->fixture->layout.first_output_offset),
                         TRANSFER_LIMIT_S, cancel, error);
    return reply != NULL;
}

bool rig_time(Rig *rig, const Program *const *programs, int count, int rounds, double *samples_us,
              Telemetry *telemetry, const Cancel *cancel, GError **error)
{
    json_t *keys = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(keys, json_string(programs[i]->key));
    g_autoptr(json_t) reply =
        launch(rig,
               json_pack("{ss so si ss* sb}", "op", "time", "programs", keys, "rounds", rounds,
                         "evictor", rig->evict ? rig->evict->key : NULL, "warm_up",
                         !rig_device(rig)->target.simulated),
               (double)count * (rounds + 2) * rig->rotation.launches, cancel, error);
    const json_t *samples = json_object_get(reply, "samples_us");
    for (int i = 0; reply && i < count * rounds; i++)
        samples_us[i] = json_number_value(json_array_get(samples, (size_t)i));
    *telemetry = telemetry_from_json(json_object_get(reply, "telemetry"));
    return reply != NULL;
}

static bool keep_fastest_floor(Rig *rig, const Cancel *cancel, GError **error)
{
    const Program *const *floors = (const Program *const *)rig->floors->pdata;
    int count = (int)rig->floors->len;
    g_autofree double *samples_us = g_new(double, (size_t)count *FLOOR_ROUNDS);
    Telemetry unused;
    g_autoptr(json_t) installed = rig_install(rig, floors, count, cancel, error);
    if (!installed ||
        !rig_time(rig, floors, count, FLOOR_ROUNDS, samples_us, &unused, cancel, error))
        return false;
    int best = 0;
    double best_us = INFINITY;
    for (int i = 0; i < count; i++) {
        double time_us = stats_median(samples_us + (size_t)i * FLOOR_ROUNDS, FLOOR_ROUNDS).median;
        best = time_us < best_us ? i : best;
        best_us = fmin(time_us, best_us);
    }
    Program *fastest = g_ptr_array_steal_index(rig->floors, (guint)best);
    g_ptr_array_set_size(rig->floors, 0);
    g_ptr_array_add(rig->floors, fastest);
    return true;
}

const Program *rig_floor(Rig *rig, const Watcher *watcher, GError **error)
{
    if (!rig_load(rig, watcher, error))
        return NULL;
    for (guint i = 0; i < rig->floors->len; i++)
        if (!wait_for_own_kernel(rig->floors->pdata[i], watcher->cancel, error))
            return NULL;
    if (rig->floors->len > 1 && !keep_fastest_floor(rig, watcher->cancel, error))
        return NULL;
    return rig->floors->pdata[0];
}

void watcher_stage(const Watcher *watcher, const char *stage, double fraction)
{
    if (watcher->on_stage)
        watcher->on_stage(stage, fraction, watcher->data);
}

void watcher_result(const Watcher *watcher, int index, const Result *result)
{
    if (watcher->on_result)
        watcher->on_result(index, result, watcher->data);
}
