#include "kernels/shape.h"
#include "store/tables/each.h"
#include "tuner/emit/text.h"
#include "tuner/history.h"
#include "tuner/offline.h"

#include <errno.h>

static char *gpu_name(const Target *target)
{
    return g_strdup_printf("%s/%d", target->arch, target->cu_count);
}

/* The family's winners on the GPUs that `gpu` names. The CPU's count only if there are no others.
 */
static GPtrArray *load_results(Database *db, const Family *family, const char *gpu, GError **error)
{
    int shared_count = 0;
    g_autoptr(GArray) ids = runs_winners(db, &shared_count, error);
    if (!ids)
        return NULL;
    g_autoptr(GPtrArray) real = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) simulated = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < ids->len; i++) {
        g_autofree Result *result = g_new(Result, 1);
        if (!history_load(db, g_array_index(ids, int64_t, i), result, error))
            return NULL;
        const Target *target = &result->device.target;
        g_autofree char *name = gpu_name(target);
        GPtrArray *list = target->simulated ? simulated : real;
        if (g_str_equal(result->family, family->name) &&
            (!gpu || !g_ascii_strcasecmp(gpu, name) || !g_ascii_strcasecmp(gpu, target->arch)))
            g_ptr_array_add(list, g_steal_pointer(&result));
    }
    if (!real->len && !simulated->len)
        return fail_null(
            error,
            "nothing to emit: %s has not been tuned%s%s (with a cold cache, on an idle GPU); "
            "run kdeck tune %s SHAPE first",
            family->name, gpu ? " on " : "", gpu ? gpu : "", family->name);
    GPtrArray *winners = real->len ? real : simulated;
    for (guint i = 0; i < winners->len; i++) {
        const Result *winner = winners->pdata[i];
        if (!history_winner_stands(db, winner->id, winner, error))
            return NULL;
    }
    return g_ptr_array_ref(winners);
}

static bool check_one_gpu(const GPtrArray *results, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    EACH (const Result, result, results) {
        g_autofree char *name = gpu_name(&result->device.target);
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    if (names->len == 1)
        return true;
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return fail(error, "it was tuned on several kinds of device; choose one with --gfx: %s", list);
}

/* Only the very code and launches that tuning verified may be emitted. */
static bool check_unchanged(const Workload *workload, const Config *config, const Result *result,
                            GError **error)
{
    g_autofree char *hash = offline_plan_hash(&result->device, workload, config, error);
    return hash && (g_str_equal(hash, result->plan_hash) ||
                    fail(error, "%s has changed since it won; tune the shape again",
                         config->variant->name));
}

static bool is_portable(const Family *family, const EmitWinner *winner, const Config *config,
                        Target target)
{
    target.lanes = target.lanes == 64 ? 32 : 64;
    target.fp8 = target.fp8 == TYPE_FP8_OCP ? TYPE_FP8_FNUZ : TYPE_FP8_OCP;
    g_auto(LoosePlan) other = {0};
    if (config->variant->needs ||
        !loose_plan_make(&other, family, &winner->shape, &target, config, NULL))
        return false;
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (other.buffers[i].type != winner->loose.buffers[i].type)
            return false;
    return json_equal(other.plan->steps, winner->loose.plan->steps);
}

static void winner_free(EmitWinner *winner)
{
    loose_plan_clear(&winner->loose);
    g_free(winner->shape_text);
    g_free(winner->config);
    g_free(winner);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EmitWinner, winner_free)

static EmitWinner *winner_new(const Family *family, const Result *result, GError **error)
{
    const Target *target = &result->device.target;
    g_autoptr(EmitWinner) winner = g_new0(EmitWinner, 1);
    Config config;
    if (!shape_parse(family, result->shape, &winner->shape, error))
        return NULL;
    if (!config_parse(family, &winner->shape, target, result->config, &config, error)) {
        g_prefix_error(error, "name the file of its winner with --kernel, or tune it again: ");
        return NULL;
    }
    if (!loose_plan_make(&winner->loose, family, &winner->shape, target, &config, error) ||
        !check_unchanged(&(Workload){.family = family, .shape = winner->shape}, &config, result,
                         error))
        return NULL;
    winner->shape_text = shape_text(family, &winner->shape);
    winner->config = config_text(&config);
    winner->time_us = result->time_us.median;
    winner->portable = is_portable(family, winner, &config, *target);
    return g_steal_pointer(&winner);
}

static int compare_winners(gconstpointer first, gconstpointer second)
{
    const int64_t *a = (*(const EmitWinner *const *)first)->shape.value;
    const int64_t *b = (*(const EmitWinner *const *)second)->shape.value;
    for (int i = 0; i < MAX_FIELDS; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

static void add_parameter(GArray *parameters, const Buffer *buffer)
{
    for (guint i = 0; i < parameters->len; i++)
        if (g_str_equal(g_array_index(parameters, Buffer, i).name, buffer->name))
            return;
    g_array_append_vals(parameters, buffer, 1);
}

static void gather_memory(Emission *emission)
{
    int64_t work_bytes = 0;
    EACH (const EmitWinner, winner, emission->winners) {
        const int64_t *bytes = winner->loose.plan->space_bytes;
        work_bytes = MAX(work_bytes, bytes[SPACE_WORK]);
        emission->counter_bytes = MAX(emission->counter_bytes, bytes[SPACE_COUNTERS]);
        for (int i = 0; i < MAX_BUFFERS && winner->loose.buffers[i].name; i++)
            add_parameter(emission->buffers, &winner->loose.buffers[i]);
    }
    emission->workspace_bytes = emission->counter_bytes + work_bytes;
}

Emission *emission_new(Database *db, const Family *family, const char *gpu, GError **error)
{
    g_autoptr(GPtrArray) results = load_results(db, family, gpu, error);
    if (!results || !check_one_gpu(results, error))
        return NULL;
    const Device *device = &((const Result *)results->pdata[0])->device;
    g_autoptr(Emission) emission = g_new(Emission, 1);
    *emission = (Emission){.family = family,
                           .name = g_strconcat("kdeck_", family->name, NULL),
                           .target = device->target,
                           .device_name = g_strdelimit(g_strdup(device->name), "*\n", ' '),
                           .winners = g_ptr_array_new_with_free_func((GDestroyNotify)winner_free),
                           .left_out = g_ptr_array_new_with_free_func(g_free),
                           .buffers = g_array_new(FALSE, FALSE, sizeof(Buffer))};
    EACH (const Result, result, results) {
        g_autoptr(GError) reason = NULL;
        EmitWinner *winner = winner_new(family, result, &reason);
        if (winner)
            g_ptr_array_add(emission->winners, winner);
        else
            g_ptr_array_add(emission->left_out,
                            g_strdup_printf("%s: %s", result->shape, reason->message));
    }
    if (!emission->winners->len)
        return fail_null(error, "nothing to emit: %s", (char *)emission->left_out->pdata[0]);
    g_ptr_array_sort(emission->winners, compare_winners);
    gather_memory(emission);
    return g_steal_pointer(&emission);
}

void emission_free(Emission *emission)
{
    if (!emission)
        return;
    g_ptr_array_unref(emission->winners);
    g_ptr_array_unref(emission->left_out);
    g_array_unref(emission->buffers);
    g_free(emission->name);
    g_free(emission->device_name);
    g_free(emission);
}

GStrv emission_write(const Emission *emission, const char *folder, GError **error)
{
    g_autofree char *header_name = g_strconcat(emission->name, ".h", NULL);
    g_autofree char *header = emit_header(emission);
    g_autoptr(json_t) files = json_pack("{so}", header_name, json_text(header));
    if (!emit_source(emission, files, error))
        return NULL;
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_null(error, "cannot create %s: %s", folder, g_strerror(errno));
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    const char *name = NULL;
    json_t *text = NULL;
    json_object_foreach (files, name, text) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!g_file_set_contents(path, json_string_value(text), -1, error))
            return NULL;
        g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}
