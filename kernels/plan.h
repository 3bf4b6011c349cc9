/* A plan is the steps that compute one result, as data that the worker executes. */
#pragma once

#include "base/json.h"
#include "kernels/family.h"

enum { MAX_ARGS = 24, MAX_MAP_RANK = 5 };

typedef enum {
    SPACE_NONE,      /* a null pointer */
    SPACE_BUFFERS,   /* the copy of the family's buffers whose turn it is */
    SPACE_REFERENCE, /* their untouched original, and the expected outputs */
    SPACE_WORK,      /* the plan's scratch memory, which starts poisoned */
    SPACE_COUNTERS,  /* zeroed once; every run must leave it zeroed */
    SPACE_COUNT,
} Space;

typedef struct {
    Space space;
    int64_t offset;
} Address;

/* A tiled view of a buffer for Hopper's copy engine. The first dimension is contiguous. */
typedef struct {
    Address base;
    int element_bytes;
    int rank;
    int64_t size[MAX_MAP_RANK];
    int64_t stride_bytes[MAX_MAP_RANK];
    int box[MAX_MAP_RANK];
    int swizzle_bytes; /* 0, 32, 64 or 128 */
} TensorMap;

typedef enum { ARG_END, ARG_SCALAR, ARG_ADDRESS, ARG_MAP } ArgKind;

typedef struct {
    ArgKind kind;
    int64_t bits; /* a kernel that takes 32 bits reads the low half */
    Address address;
    const TensorMap *map;
} Arg;

#define INTEGER(value) ((Arg){.kind = ARG_SCALAR, .bits = (int64_t)(value)})
#define REAL(value) ((Arg){.kind = ARG_SCALAR, .bits = bits_of_float(value)})
#define POINTER(to) ((Arg){.kind = ARG_ADDRESS, .address = (to)})
#define MAP(view) ((Arg){.kind = ARG_MAP, .map = (view)})

typedef struct {
    const char *source;  /* an embedded file, or the absolute path of a user's */
    const char *entry;   /* the kernel, which also names the step */
    const char *defines; /* "BLOCK=256 UNROLL=2" */
    int64_t grid[3];     /* a second or third dimension of 0 means 1; a first of 0, no launch */
    int block[3];
    int shared_bytes; /* dynamic */
    Arg args[MAX_ARGS];
} Launch;

typedef struct {
    json_t *steps;
    int64_t space_bytes[SPACE_COUNT];
} Plan;

Plan *plan_new(void);
void plan_free(Plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plan, plan_free)

/* Reserves memory in SPACE_WORK or SPACE_COUNTERS. */
Address plan_reserve(Plan *plan, Space space, int64_t bytes);

/* Fails if the target's limits rule the launch out. */
bool plan_launch(Plan *plan, const Target *target, const Launch *launch, GError **error);

void plan_fill(Plan *plan, Address start, int64_t bytes, uint8_t value);

/* A step that the worker's host enqueues on the worker's stream. Takes the reference to `call`. */
void plan_callback(Plan *plan, json_t *call);

json_t *plan_to_json(const Plan *plan);

static inline Address address_plus(Address address, int64_t bytes)
{
    return (Address){address.space, address.offset + bytes};
}

static inline int64_t ceil_div(int64_t amount, int64_t unit)
{
    return (amount + unit - 1) / unit;
}

static inline int64_t round_up(int64_t amount, int64_t unit)
{
    return ceil_div(amount, unit) * unit;
}
