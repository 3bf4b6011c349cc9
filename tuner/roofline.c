#include "tuner/roofline.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/db/standings.h"
#include "store/tables/ceilings.h"
#include "tuner/history.h"

static bool is_same_kind(const Device *a, const Device *b)
{
    return g_str_equal(a->name, b->name) && g_str_equal(a->target.arch, b->target.arch) &&
           a->target.cu_count == b->target.cu_count;
}

static bool choose_device(Roofline *roofline, Database *db, const RooflineQuery *query,
                          Result *scratch, GError **error)
{
    g_autoptr(GArray) ids = standings_devices(db, query->family->name, query->hot_cache, error);
    g_autoptr(GArray) devices = g_array_new(FALSE, FALSE, sizeof(Device));
    for (guint i = 0; ids && i < ids->len; i++) {
        if (!history_load(db, g_array_index(ids, int64_t, i), scratch, error))
            return false;
        g_array_insert_val(devices, is_same_kind(&scratch->device, &query->device) ? 0 : i,
                           scratch->device);
    }
    roofline->device_count = (int)devices->len;
    if (devices->len) {
        roofline->device_place = query->skip % roofline->device_count;
        roofline->device = g_array_index(devices, Device, roofline->device_place);
    }
    return ids != NULL;
}

static int variant_place(Roofline *roofline, const char *config)
{
    g_autofree char *name = g_strndup(config, strcspn(config, ":"));
    guint place = roofline->variants->len;
    if (!g_ptr_array_find_with_equal_func(roofline->variants, name, g_str_equal, &place))
        g_ptr_array_add(roofline->variants, g_steal_pointer(&name));
    return (int)place;
}

/* A user's family is described only in child processes, but its floor tells the peak it had. */
static double find_peak(const Family *family, const Result *result, const Ceilings *ceilings)
{
    Problem problem = {.target = result->device.target};
    if (catalog_library(family) || !shape_parse(family, result->shape, &problem.shape, NULL))
        return result->compute_bound ? result->flop / result->floor_us / 1e6 : NAN;
    family->describe(family, &problem);
    return ceilings_tflops(ceilings, problem.target.arch, problem.target.cu_count,
                           problem.work.matrix_bits);
}

static void add_point(Roofline *roofline, const Result *result)
{
    RoofPoint point = {.id = result->id,
                       .variant = variant_place(roofline, result->config),
                       .intensity = result->flop / result->bytes,
                       .tflops = result_tflops(result),
                       .gbps = result_gbps(result),
                       .time_us = result->time_us.median,
                       .floor_us = result->floor_us,
                       .compute_bound = result->compute_bound};
    g_strlcpy(point.shape, result->shape, sizeof point.shape);
    g_strlcpy(point.config, result->config, sizeof point.config);
    g_array_append_val(roofline->points, point);
    if (!result->compute_bound && result->floor_us > 0)
        roofline->stream_gbps = fmax(roofline->stream_gbps, result->bytes / result->floor_us / 1e3);
}

static int compare_points(gconstpointer left, gconstpointer right)
{
    const RoofPoint *a = left, *b = right;
    int order = (a->intensity > b->intensity) - (a->intensity < b->intensity);
    order = order ? order : strcmp(a->shape, b->shape);
    return order ? order : (a->time_us > b->time_us) - (a->time_us < b->time_us);
}

/* Tuning times the floor only beside its finalists, but it is the shape's, whatever the config. */
static void share_floor(RoofPoint *first, const RoofPoint *end)
{
    const RoofPoint *known = first;
    while (known < end && isnan(known->floor_us))
        known++;
    for (RoofPoint *point = first; known < end && point < end; point++)
        if (isnan(point->floor_us)) {
            point->floor_us = known->floor_us;
            point->compute_bound = known->compute_bound;
        }
}

static void rank_points(GArray *points)
{
    g_array_sort(points, compare_points);
    RoofPoint *all = (RoofPoint *)points->data;
    for (guint first = 0, end = 1; end <= points->len; end++)
        if (end == points->len || !g_str_equal(all[end].shape, all[first].shape)) {
            all[first].leads = true;
            share_floor(all + first, all + end);
            first = end;
        }
}

Roofline *roofline_load(Database *db, const RooflineQuery *query, GError **error)
{
    g_autoptr(Roofline) roofline = g_new(Roofline, 1);
    *roofline = (Roofline){.device = query->device,
                           .points = g_array_new(FALSE, FALSE, sizeof(RoofPoint)),
                           .variants = g_ptr_array_new_with_free_func(g_free),
                           .peak_tflops = NAN,
                           .stream_gbps = NAN};
    g_autofree Result *result = g_new(Result, 1);
    g_autoptr(Ceilings) ceilings = ceilings_load(error);
    if (!ceilings || !choose_device(roofline, db, query, result, error))
        return NULL;
    const Device *device = &roofline->device;
    RunKey key = {.family = query->family->name,
                  .device_name = device->name,
                  .gfx = device->target.arch,
                  .cu_num = device->target.cu_count,
                  .hot_cache = query->hot_cache};
    g_autoptr(GArray) ids = standings_find(db, &key, error);
    if (!ids)
        return NULL;
    for (const Variant *const *variant = query->family->variants; variant && *variant; variant++)
        variant_place(roofline, (*variant)->name);
    for (guint i = 0; i < ids->len; i++) {
        if (!history_load(db, g_array_index(ids, int64_t, i), result, error))
            return NULL;
        if (!(result->flop > 0 && result->bytes > 0 && result->time_us.median > 0))
            continue;
        add_point(roofline, result);
        roofline->peak_tflops =
            fmax(roofline->peak_tflops, find_peak(query->family, result, ceilings));
    }
    rank_points(roofline->points);
    return g_steal_pointer(&roofline);
}

void roofline_free(Roofline *roofline)
{
    if (!roofline)
        return;
    g_array_unref(roofline->points);
    g_ptr_array_unref(roofline->variants);
    g_free(roofline);
}
