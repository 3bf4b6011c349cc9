#include "kernels/user/loose_plan.h"

/* Each buffer is put in the middle of a range far larger than any memory. */
#define RANGE (INT64_C(1) << 48)

bool loose_plan_make(LoosePlan *loose, const Family *family, const Shape *shape,
                     const Target *target, const Config *config, GError **error)
{
    Problem problem = {.shape = *shape, .target = *target};
    family->describe(family, &problem);
    memcpy(loose->buffers, problem.buffers, sizeof loose->buffers);
    Address addresses[MAX_BUFFERS];
    for (int i = 0; i < MAX_BUFFERS; i++)
        addresses[i] = (Address){SPACE_BUFFERS, i * RANGE + RANGE / 2};
    loose->plan = config_plan(&(Request){family, shape, target, addresses}, config, error);
    for (size_t i = 0; loose->plan && i < json_array_size(loose->plan->steps); i++)
        if (json_object_get(json_array_get(loose->plan->steps, i), "callback"))
            return fail(error, "%s is not HIP code", config->variant->name);
    return loose->plan != NULL;
}

void loose_plan_clear(LoosePlan *loose)
{
    g_clear_pointer(&loose->plan, plan_free);
}

LooseAddress loose_plan_address(const LoosePlan *loose, const json_t *address)
{
    Space space = (Space)json_integer_value(json_array_get(address, 0));
    int64_t offset = json_integer_value(json_array_get(address, 1));
    if (space != SPACE_BUFFERS)
        return (LooseAddress){space, NULL, offset};
    return (LooseAddress){space, loose->buffers[offset / RANGE].name, offset % RANGE - RANGE / 2};
}

char *loose_plan_dimensions(const json_t *sizes)
{
    json_int_t x = 1;
    json_int_t y = 1;
    json_int_t z = 1;
    json_unpack((json_t *)sizes, "[III]", &x, &y, &z);
    return y == 1 && z == 1 ? g_strdup_printf("%lld", x)
                            : g_strdup_printf("dim3(%lld, %lld, %lld)", x, y, z);
}
