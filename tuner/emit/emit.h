/* A family's tuned winners as source that builds apart from kdeck. */
#pragma once

#include "kernels/user/loose_plan.h"
#include "store/db/database.h"

typedef struct {
    Shape shape;
    char *shape_text;
    char *config;
    double time_us;
    LoosePlan loose;
    bool portable; /* it needs no feature, and is planned alike for the other wave width and FP8
                      format */
} EmitWinner;

typedef struct {
    const Family *family;
    char *name; /* of the function and the files: kdeck_<family> */
    Target target;
    char *device_name;
    GPtrArray *winners;    /* of EmitWinner, by shape */
    GPtrArray *left_out;   /* for each other tuned shape, why */
    GArray *buffers;       /* of Buffer: the function's parameters */
    int64_t counter_bytes; /* the workspace starts with the counters */
    int64_t workspace_bytes;
} Emission;

/*
 * `gpu` is "gfx942" or "gfx942/304", or NULL if the family was tuned on one kind of GPU only. A
 * winner whose code has changed since is left out. Fails, saying what to do, if none remains.
 */
Emission *emission_new(Database *db, const Family *family, const char *gpu, GError **error);
void emission_free(Emission *emission);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Emission, emission_free)

/* Creates the folder if need be. Returns the paths: the header, the source, then what it includes.
 */
GStrv emission_write(const Emission *emission, const char *folder, GError **error);

/* One command line for each compiler that can build it. */
GStrv emission_build_commands(const Emission *emission);
