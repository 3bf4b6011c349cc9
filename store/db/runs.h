/* The table of runs. Each is a JSON document, with columns for what runs are found by. */
#pragma once

#include "base/json.h"
#include "store/db/database.h"

/* What a time may be compared within. */
typedef struct {
    const char *family;
    const char *shape;
    const char *device_name;
    const char *gfx;
    int cu_num;
    bool hot_cache;
} RunKey;

typedef struct {
    RunKey key;
    const char *purpose;
    const char *config;
    const char *plan_hash;
    const char *status;
    double time_us;
    bool shared_gpu;
    const json_t *document;
} RunRow;

typedef enum {
    RUNS_BY_WHEN,
    RUNS_BY_FAMILY,
    RUNS_BY_SHAPE,
    RUNS_BY_CONFIG,
    RUNS_BY_DEVICE,
    RUNS_BY_STATUS,
    RUNS_BY_TIME,
} RunOrder;

typedef struct {
    /* Words that must each occur in the family, shape, config, device, status or purpose. */
    const char *filter;
    bool with_candidates; /* also each config that tuning tried */
    RunOrder order;
    bool descending;
} RunQuery;

bool runs_add(Database *db, const RunRow *row, int64_t *id, GError **error);

/* An array of int64_t ids. */
GArray *runs_find(Database *db, const RunQuery *query, GError **error);

/* The first column of every row. Takes the statement; NULL passes through. */
GArray *runs_collect_ids(Database *db, sqlite3_stmt *statement, GError **error);

json_t *runs_document(Database *db, int64_t id, GError **error);

/* The id of the latest run of that purpose, or 0. A NULL hash matches any. */
int64_t runs_latest(Database *db, const RunKey *key, const char *purpose, const char *plan_hash);

/* The id of a later run that found the same code wrong on the same shape and GPU, or 0. */
int64_t runs_refutation(Database *db, int64_t id);

/*
 * The ids of the latest cold-cache winner for each family, shape, gfx and CU count. Winners timed
 * on a shared GPU are passed over; `shared_count` is the number of shapes that have no other.
 */
GArray *runs_winners(Database *db, int *shared_count, GError **error);
