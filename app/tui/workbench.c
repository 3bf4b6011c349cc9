#include "app/tui/workbench.h"

#include "app/tui/dialog.h"
#include "app/tui/own_files.h"
#include "app/tui/settings.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/user/python_packages.h"

#define DEFAULT_MODEL "glm5"
enum {
    SMALL_SIZE = 256,
    DEFAULT_TP = 8,
    MAX_TP = 4096,
    IDLE_READING_S = 1,
    BUSY_READING_US = 80000
};

static char *score_key(const char *family, const char *shape, bool hot_cache, const char *config)
{
    return g_strdup_printf("%s %s %d %s", family, shape, hot_cache, config);
}

const Score *workbench_score(const Workbench *bench, const Workload *workload, const char *config)
{
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    g_autofree char *key = score_key(workload->family->name, shape, workload->hot_cache, config);
    return g_hash_table_lookup(bench->scores, key);
}

static void add_reading(Workbench *bench, Telemetry telemetry)
{
    gint64 now_us = g_get_monotonic_time();
    if (now_us - bench->read_at_us < BUSY_READING_US)
        return;
    bench->read_at_us = now_us;
    if (bench->reading_count == MAX_MOMENTS)
        memmove(bench->readings, bench->readings + 1, --bench->reading_count * sizeof(Moment));
    bench->readings[bench->reading_count++] = (Moment){NAN, telemetry};
}

typedef struct {
    int index;
    Result result;
} ResultNews;

static void deliver_result(void *data, void *news)
{
    Task *task = data;
    const ResultNews *item = news;
    const Result *result = &item->result;
    if (result->moment_count)
        add_reading(task->bench, result_telemetry(result));
    if (result->purpose != PURPOSE_CANDIDATE && task->code_revision == task->bench->code_revision &&
        (result->status != STATUS_OK || result->sample_count)) {
        Score score = score_of(result);
        score.race = task->bench->history_revision;
        g_hash_table_insert(
            task->bench->scores,
            score_key(result->family, result->shape, result->hot_cache, result->config),
            g_memdup2(&score, sizeof score));
    }
    if (task->kind->on_result)
        task->kind->on_result(task->data, item->index, result);
}

static void post_result(int index, const Result *result, void *job)
{
    ResultNews *news = g_new(ResultNews, 1);
    *news = (ResultNews){index, *result};
    job_post(job, deliver_result, news, g_free);
}

typedef struct {
    Label stage;
    double fraction;
} StageNews;

static void deliver_stage(void *data, void *news)
{
    Task *task = data;
    const StageNews *item = news;
    task->stage = item->stage;
    task->fraction = item->fraction;
}

static void post_stage(const char *stage, double fraction, void *job)
{
    StageNews news = {label_printf("%s", stage), fraction};
    job_post(job, deliver_stage, g_memdup2(&news, sizeof news), g_free);
}

static bool run_task(Job *job, void *data, GError **error)
{
    Task *task = data;
    Watcher watcher = {.cancel = job_cancellation(job),
                       .on_stage = post_stage,
                       .on_result = post_result,
                       .data = job};
    return cancel_check(watcher.cancel, error) &&
           task->kind->work(task->bench->session, &watcher, task->data, error);
}

static void finish_task(void *data, const GError *error)
{
    Task *task = data;
    g_ptr_array_remove(task->bench->tasks, task);
    task->bench->history_revision += task->kind->activity != NULL;
    if (task->kind->finish)
        task->kind->finish(task->data, error);
}

static void free_task(void *data)
{
    Task *task = data;
    if (task->kind->free)
        task->kind->free(task->data);
    g_free(task);
}

static void cancel_tasks(Workbench *bench, bool endless_only)
{
    for (guint i = 0; i < bench->tasks->len; i++) {
        Task *task = bench->tasks->pdata[i];
        if (task->kind->endless || !endless_only)
            task_cancel(task);
    }
}

Task *task_start(Workbench *bench, const TaskKind *kind, void *data)
{
    static const JobKind on_device = {.work = run_task, .finish = finish_task, .free = free_task};
    cancel_tasks(bench, true);
    Task *task = g_new(Task, 1);
    *task = (Task){.bench = bench,
                   .kind = kind,
                   .data = data,
                   .code_revision = bench->code_revision,
                   .stage = {"starting"},
                   .fraction = NAN};
    g_ptr_array_add(bench->tasks, task);
    task->job = job_start(bench->lane, &on_device, task);
    return task;
}

void task_cancel(Task *task)
{
    job_cancel(task->job);
}

bool task_is_running(const Task *task)
{
    return task->bench->tasks->len && task->bench->tasks->pdata[0] == task;
}

bool task_is_stopping(const Task *task)
{
    return cancel_requested(job_cancellation(task->job));
}

const char *workbench_activity(const Workbench *bench)
{
    const Task *task = bench->tasks->len ? bench->tasks->pdata[0] : NULL;
    return task ? task->kind->activity : NULL;
}

void workbench_interrupt(Workbench *bench, const char *deed, void (*proceed)(void *owner),
                         void *owner)
{
    const Task *task = bench->tasks->len ? bench->tasks->pdata[0] : NULL;
    if (!task || !task->kind->lengthy || task_is_stopping(task)) {
        proceed(owner);
        return;
    }
    g_autofree char *question = g_strdup_printf(
        "The device is still %s. What it has measured is saved, and is reused next time. %s?",
        task->kind->activity, deed);
    dialog_confirm(bench->tui, question, proceed, owner);
}

Label task_stage(const Task *task)
{
    const char *activity = workbench_activity(task->bench);
    if (task_is_stopping(task))
        return label_printf("stopping");
    if (!task_is_running(task) && activity)
        return label_printf("waiting: the device is %s", activity);
    return task->stage;
}

typedef struct {
    Workbench *bench;
    char *id;
    Device device;
} DeviceErrand;

static void free_errand(void *data)
{
    DeviceErrand *errand = data;
    g_free(errand->id);
    g_free(errand);
}

static void start_errand(Workbench *bench, const TaskKind *kind, const char *id)
{
    DeviceErrand errand = {.bench = bench, .id = g_strdup(id)};
    task_start(bench, kind, g_memdup2(&errand, sizeof errand));
}

static bool read_sensors(Session *session, G_GNUC_UNUSED const Watcher *watcher, void *data,
                         G_GNUC_UNUSED GError **error)
{
    DeviceErrand *errand = data;
    errand->device.telemetry = session_telemetry(session);
    return true;
}

static void take_reading(void *data, const GError *error)
{
    const DeviceErrand *errand = data;
    if (!error)
        add_reading(errand->bench, errand->device.telemetry);
}

static gboolean poll_sensors(void *data)
{
    static const TaskKind reading = {
        .work = read_sensors, .finish = take_reading, .free = free_errand};
    Workbench *bench = data;
    if (!bench->tasks->len)
        start_errand(bench, &reading, NULL);
    return G_SOURCE_CONTINUE;
}

static bool open_device(Session *old, const Watcher *watcher, void *data, GError **error)
{
    DeviceErrand *errand = data;
    Session *session = session_open(errand->id, errand->bench->db, watcher->cancel, error);
    if (!session)
        return false;
    g_clear_pointer(&old, session_close);
    errand->bench->session = session;
    errand->device = *session_device(session);
    return true;
}

static void adopt_device(void *data, const GError *error)
{
    const DeviceErrand *errand = data;
    Workbench *bench = errand->bench;
    if (error && errand->id && !bench->has_device &&
        g_strcmp0(errand->id, tui_options(bench->tui)->device) == 0)
        tui_fail(bench->tui, error);
    if (!tui_check(bench->tui, error))
        return;
    bench->device = errand->device;
    bench->has_device = true;
    bench->reading_count = 0;
    bench->setup_revision++;
    add_reading(bench, bench->device.telemetry);
    g_hash_table_remove_all(bench->scores);
    g_clear_handle_id(&bench->sensor_timer, g_source_remove);
    if (!bench->device.target.simulated)
        bench->sensor_timer = g_timeout_add_seconds(IDLE_READING_S, poll_sensors, bench);
}

static const TaskKind opening = {
    .activity = "opening", .work = open_device, .finish = adopt_device, .free = free_errand};

void workbench_use_device(Workbench *bench, const char *id)
{
    cancel_tasks(bench, false);
    start_errand(bench, &opening, id);
}

bool workbench_is_ready(const Workbench *bench)
{
    const Task *last = bench->tasks->len ? bench->tasks->pdata[bench->tasks->len - 1] : NULL;
    return bench->has_device && !(last && last->kind == &opening);
}

void workbench_use_rank(Workbench *bench, const Rank *rank, const char *model_source)
{
    bench->rank = *rank;
    bench->setup_revision++;
    settings_write(bench->tui, "model", model_source);
    settings_write(bench->tui, "tp", label_printf("%d", rank->tp).text);
}

void workbench_use_cache(Workbench *bench, bool hot)
{
    bench->hot_cache = hot;
    bench->setup_revision++;
}

void workbench_rest(Workbench *bench)
{
    cancel_tasks(bench, true);
}

static gboolean is_void(gpointer key, gpointer value, gpointer data)
{
    const OwnFile *file = data;
    const Score *score = value;
    g_autofree char *family_name = g_strndup(key, strcspn(key, " "));
    g_autofree char *name = g_strndup(score->config, strcspn(score->config, ":"));
    const Variant *variant = catalog_variant(catalog_family(family_name, NULL), name, NULL);
    return !variant || own_file_of(file->bench, variant) == file;
}

void workbench_use_code(Workbench *bench, const OwnFile *file)
{
    workbench_rest(bench);
    g_hash_table_foreach_remove(bench->scores, is_void, (gpointer)file);
    bench->latest_file = file;
    bench->code_revision++;
}

Workload workbench_workload(const Workbench *bench, const Family *family, const Shape *shape)
{
    return (Workload){
        .family = family, .shape = *shape, .seed = DEFAULT_SEED, .hot_cache = bench->hot_cache};
}

/* Even for one token, a model's weights take a simulated device seconds a call. */
static void prepend_small_shape(GArray *shapes, const Family *family)
{
    LayerShape small = {g_array_index(shapes, LayerShape, 0).shape, "cut down"};
    int cut = 0;
    for (int i = 0; i < family_size_count(family); i++) {
        cut += small.shape.value[i] > SMALL_SIZE;
        small.shape.value[i] = MIN(small.shape.value[i], SMALL_SIZE);
    }
    if (cut > 1 && shape_check(family, &small.shape, NULL))
        g_array_prepend_val(shapes, small);
}

GArray *workbench_shapes(const Workbench *bench, const Family *family)
{
    int count;
    const int64_t *tokens = default_tokens(&bench->device.target, &count);
    GArray *shapes = rank_shapes(&bench->rank, family, tokens, count);
    if (bench->device.target.simulated && shapes->len)
        prepend_small_shape(shapes, family);
    return shapes;
}

static bool load_rank(const char *name, int tp, Rank *rank, GError **error)
{
    Model model;
    return model_load(name, &model, error) && model_rank(&model, tp, 1, rank, error);
}

static bool load_remembered_rank(Rank *rank)
{
    g_autofree char *name = settings_read("model");
    g_autofree char *degree = settings_read("tp");
    gint64 tp;
    return name && degree && g_ascii_string_to_signed(degree, 10, 1, MAX_TP, &tp, NULL) &&
           load_rank(name, (int)tp, rank, NULL);
}

static bool survey_python(G_GNUC_UNUSED Job *job, G_GNUC_UNUSED void *data,
                          G_GNUC_UNUSED GError **error)
{
    python_await_survey();
    return true;
}

/* Only now is it known which peers can run, and this has the views list them again. */
static void end_survey(void *data, G_GNUC_UNUSED const GError *error)
{
    Workbench *bench = data;
    bench->history_revision++;
}

static void watch_files(Workbench *bench, OwnKind kind, char **paths)
{
    for (char **path = paths; path && *path; path++)
        own_file_watch(bench, kind, *path);
}

Workbench *workbench_new(Tui *tui, GError **error)
{
    const TuiOptions *options = tui_options(tui);
    g_autoptr(Database) db = database_open(options->db_path, error);
    g_autoptr(Database) disk_db = db ? database_open(options->db_path, error) : NULL;
    Rank rank;
    if (!disk_db ||
        !(load_remembered_rank(&rank) || load_rank(DEFAULT_MODEL, DEFAULT_TP, &rank, error)))
        return NULL;
    Workbench *bench = g_new(Workbench, 1);
    *bench = (Workbench){.tui = tui,
                         .presets = model_presets(),
                         .rank = rank,
                         .db = g_steal_pointer(&db),
                         .disk_db = g_steal_pointer(&disk_db),
                         .lane = tui_add_lane(tui),
                         .aside = tui_add_lane(tui),
                         .own_files = g_ptr_array_new_with_free_func(own_file_free),
                         .tasks = g_ptr_array_new(),
                         .scores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (database_is_transient(bench->db))
        tui_say(tui, STYLE_WARNING,
                "The database is inside this container and will vanish with it; use --db or "
                "KDECK_DB to put it on a mounted volume.");
    workbench_use_device(bench, options->device);
    watch_files(bench, OWN_KERNEL, options->kernel_files);
    watch_files(bench, OWN_PYTHON, options->python_files);
    watch_files(bench, OWN_FAMILY, options->family_files);
    static const JobKind surveying = {.work = survey_python, .finish = end_survey};
    job_start(bench->aside, &surveying, bench);
    return bench;
}

static bool close_device(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    Workbench *bench = data;
    g_clear_pointer(&bench->session, session_close);
    return true;
}

void workbench_stop(Workbench *bench)
{
    static const JobKind closing = {.work = close_device};
    g_clear_handle_id(&bench->sensor_timer, g_source_remove);
    job_start(bench->lane, &closing, bench);
}

void workbench_free(Workbench *bench)
{
    database_close(bench->db);
    database_close(bench->disk_db);
    g_strfreev(bench->presets);
    g_ptr_array_unref(bench->own_files);
    g_ptr_array_unref(bench->tasks);
    g_hash_table_unref(bench->scores);
    g_free(bench);
}
