/* A plan that is bound to no memory, so that its addresses can be written out by name. */
#pragma once

#include "kernels/config.h"

typedef struct {
    Plan *plan;
    Buffer buffers[MAX_BUFFERS];
} LoosePlan;

/* Fails with the reason if the config does not apply, or if it calls Python. */
bool loose_plan_make(LoosePlan *loose, const Family *family, const Shape *shape,
                     const Target *target, const Config *config, GError **error);
void loose_plan_clear(LoosePlan *loose);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoosePlan, loose_plan_clear)

typedef struct {
    Space space;
    const char *buffer; /* in SPACE_BUFFERS */
    int64_t offset;
} LooseAddress;

LooseAddress loose_plan_address(const LoosePlan *loose, const json_t *address);

/* "dim3(4, 2)", or "4" if the rest are 1. */
char *loose_plan_dimensions(const json_t *sizes);
