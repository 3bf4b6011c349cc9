#include "kernels/plan.h"

#include "base/error.h"

#define ALIGNMENT 256
#define MAX_BLOCK_THREADS 1024
#define MAX_GRID_HEIGHT 65535

Plan *plan_new(void)
{
    Plan *plan = g_new0(Plan, 1);
    plan->steps = json_array();
    return plan;
}

void plan_free(Plan *plan)
{
    if (plan)
        json_decref(plan->steps);
    g_free(plan);
}

Address plan_reserve(Plan *plan, Space space, int64_t bytes)
{
    Address start = {space, plan->space_bytes[space]};
    plan->space_bytes[space] += round_up(bytes, ALIGNMENT);
    return start;
}

static json_t *address_to_json(Address address)
{
    return json_pack("[iI]", address.space, (json_int_t)address.offset);
}

static json_t *map_to_json(const TensorMap *map)
{
    json_t *dimensions = json_array();
    for (int i = 0; i < map->rank; i++)
        json_array_append_new(dimensions, json_pack("[IIi]", (json_int_t)map->size[i],
                                                    (json_int_t)map->stride_bytes[i], map->box[i]));
    return json_pack("{so si si so}", "base", address_to_json(map->base), "element_bytes",
                     map->element_bytes, "swizzle_bytes", map->swizzle_bytes, "dimensions",
                     dimensions);
}

/* A scalar is a number, an address a pair, and a tensor map an object. */
static json_t *args_to_json(const Arg *args)
{
    json_t *list = json_array();
    for (const Arg *arg = args; arg < args + MAX_ARGS && arg->kind != ARG_END; arg++)
        json_array_append_new(list, arg->kind == ARG_SCALAR    ? json_integer(arg->bits)
                                    : arg->kind == ARG_ADDRESS ? address_to_json(arg->address)
                                                               : map_to_json(arg->map));
    return list;
}

bool plan_launch(Plan *plan, const Target *target, const Launch *launch, GError **error)
{
    json_int_t grid[3] = {launch->grid[0], MAX(launch->grid[1], 1), MAX(launch->grid[2], 1)};
    int block[3] = {launch->block[0], MAX(launch->block[1], 1), MAX(launch->block[2], 1)};
    double threads = (double)block[0] * block[1] * block[2];
    if (threads < 1 || threads > MAX_BLOCK_THREADS)
        return fail(error, "a block of %.0f threads; the limit is %d", threads, MAX_BLOCK_THREADS);
    if (launch->shared_bytes > target->shared_bytes)
        return fail(error, "needs %d KiB of shared memory; %s has %d KiB",
                    (int)ceil_div(launch->shared_bytes, 1024), target->arch,
                    target->shared_bytes / 1024);
    /* AMD counts a grid's width in threads, in 32 bits. */
    if (grid[0] < 0 || (double)grid[0] * block[0] > G_MAXUINT32 || grid[0] > G_MAXINT32 ||
        MAX(grid[1], grid[2]) > MAX_GRID_HEIGHT)
        return fail(error, "a grid of %lldx%lldx%lld blocks is past the limit", grid[0], grid[1],
                    grid[2]);
    if (grid[0] > 0)
        json_array_append_new(
            plan->steps,
            json_pack("{so ss ss s[III] s[iii] si so}", "source", json_text(launch->source),
                      "entry", launch->entry, "defines", launch->defines ? launch->defines : "",
                      "grid", grid[0], grid[1], grid[2], "block", block[0], block[1], block[2],
                      "shared_bytes", launch->shared_bytes, "args", args_to_json(launch->args)));
    return true;
}

void plan_fill(Plan *plan, Address start, int64_t bytes, uint8_t value)
{
    if (bytes > 0)
        json_array_append_new(plan->steps, json_pack("{so sI si}", "fill", address_to_json(start),
                                                     "bytes", (json_int_t)bytes, "value", value));
}

void plan_callback(Plan *plan, json_t *call)
{
    json_array_append_new(plan->steps, json_pack("{so}", "callback", call));
}

json_t *plan_to_json(const Plan *plan)
{
    return json_pack("{sO sI sI}", "steps", plan->steps, "work_bytes",
                     (json_int_t)plan->space_bytes[SPACE_WORK], "counter_bytes",
                     (json_int_t)plan->space_bytes[SPACE_COUNTERS]);
}
