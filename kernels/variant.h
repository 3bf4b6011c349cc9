/* A variant is one implementation of a family; a config is a variant with its parameters set. */
#pragma once

#include "base/error.h"
#include "kernels/plan.h"

enum { MAX_PARAMS = 12, MAX_PARAM_VALUES = 32 };

typedef struct {
    const char *name;
    const char *help;
    int values[MAX_PARAM_VALUES]; /* what tuning tries, and all that a config may hold */
    int value_count;
} Param;

#define VALUES(...)                                                                                \
    .values = {__VA_ARGS__}, .value_count = sizeof((int[]){__VA_ARGS__}) / sizeof(int)

/* For a Field. */
#define CHOICES(...)                                                                               \
    .choices = (const char *const[])                                                               \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

typedef struct {
    const Variant *variant;
    int value[MAX_PARAMS];
} Config;

/* What a variant is asked to plan. */
typedef struct {
    const Family *family;
    const Shape *shape;
    const Target *target;
    const Address *buffers; /* the caller's, by the family's buffer numbers */
} Request;

struct Variant {
    const char *name;
    const char *summary;
    const char *source;  /* the file that holds its code */
    const Param *params; /* ended by one with no name */
    unsigned needs;      /* of Feature */
    bool users_own;      /* from a file that the user named */
    bool peer;           /* another's code to measure against: never a default or a winner */
    bool in_python;
    const void *data;

    /* Optional: what else than `needs` keeps it from running, or NULL. It does not block. */
    const char *(*lacks)(const Variant *variant, const Target *target);
    /* Optional: sets parameters that suit the shape. They start at their first values. */
    void (*choose)(const Request *request, Config *config);
    /*
     * Optional, instead of `choose`: a rough time, or infinity for a config that is not worth
     * trying. The lowest is the default, and tuning tries the lowest few.
     */
    double (*estimate_us)(const Request *request, const Config *config);
    /* Adds the steps to the plan, or fails with the reason that the config does not apply. */
    bool (*plan)(const Request *request, const Config *config, Plan *plan, GError **error);
};

int variant_param_count(const Variant *variant);

/* Why the variant cannot run on the target, or NULL. */
const char *variant_unavailable(const Variant *variant, const Target *target);
