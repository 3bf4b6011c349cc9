/* A family's measurements on one kind of device, and the roofs above them. */
#pragma once

#include "tuner/session.h"

typedef struct {
    int64_t id; /* of the run */
    char shape[sizeof(Result){0}.shape];
    char config[sizeof(Result){0}.config];
    int variant;      /* among the roofline's */
    bool leads;       /* no variant is faster on its shape */
    double intensity; /* FLOP per byte that must move */
    double tflops, gbps, time_us, floor_us;
    bool compute_bound;
} RoofPoint;

typedef struct {
    Device device;
    int device_place, device_count; /* among those that have timed the family */
    GArray *points;                 /* of RoofPoint: by intensity, then shape, the fastest first */
    GPtrArray *variants;            /* their names, the family's preferred first */
    double peak_tflops;             /* from the ceilings; NaN if they list none */
    double stream_gbps; /* the best that the streaming floor of any point reached, or NaN */
} Roofline;

typedef struct {
    const Family *family;
    bool hot_cache;
    Device device; /* goes first if it has timed the family */
    int skip;      /* so many devices on from the first, and round again */
} RooflineQuery;

/* It has no points if nothing was measured. */
Roofline *roofline_load(Database *db, const RooflineQuery *query, GError **error);
void roofline_free(Roofline *roofline);

static inline const RoofPoint *roofline_point(const Roofline *roofline, int index)
{
    return &g_array_index(roofline->points, RoofPoint, index);
}

/* The lower of the roofs that are known, in TFLOPS; NaN if neither is. */
static inline double roofline_roof(const Roofline *roofline, double intensity)
{
    return fmin(roofline->peak_tflops, roofline->stream_gbps * intensity / 1e3);
}

/* The intensity at which the roofs meet; NaN unless both are known. */
static inline double roofline_ridge(const Roofline *roofline)
{
    return roofline->peak_tflops * 1e3 / roofline->stream_gbps;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roofline, roofline_free)
