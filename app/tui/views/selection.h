/* The four listings that narrow down to one kernel: family, shape, config and parameter. */
#pragma once

#include "app/tui/workbench.h"
#include "tuner/duel.h"

typedef enum { ORIGIN_DEFAULT, ORIGIN_TUNED, ORIGIN_EDITED } Origin;

typedef struct {
    Config config;
    char text[sizeof(Score){0}.config];
    Origin origin;
    char refusal[200]; /* why it cannot run here, or empty */
} ConfigRow;

typedef struct {
    Workbench *bench;
    Listing families, shapes, configs, params;
    const Family *family;
    ListingColumn shape_columns[MAX_FIELDS + 3];
    GArray *shape_rows, *config_rows;
    GArray *typed_shapes, *edited_configs; /* of every family */
    ConfigRow marks[MAX_SIDES];            /* for a duel */
    int mark_count;
    int setup_revision, history_revision, code_revision;
    int winner_query;      /* tells the latest query's answer from older ones */
    const char *favourite; /* the name of the variant that the cursor starts on, or NULL */
    bool config_chosen;    /* by the user; until then the cursor follows the best config */
} Selection;

void selection_init(Selection *selection, Workbench *bench);
void selection_clear(Selection *selection);

/* Catches up with the workbench. */
void selection_update(Selection *selection);

/* False if no shape is selected. */
bool selection_workload(const Selection *selection, Workload *workload);

/* NULL if there is none. */
const ConfigRow *selection_config(const Selection *selection);
const ConfigRow *selection_config_at(const Selection *selection, int row);
const Param *selection_param(const Selection *selection);

/* The config that speed-ups are stated against: the slowest default that was timed. */
const ConfigRow *selection_baseline(const Selection *selection);

/* Whether the row is the one that was marked, perhaps on another shape. */
bool selection_is_mark(const ConfigRow *mark, const ConfigRow *row);

/* The row's place among the marks, or -1. */
int selection_find_mark(const Selection *selection, const ConfigRow *row);

/* What was last measured for the row on the selected shape, or NULL. */
const Score *selection_score(const Selection *selection, const ConfigRow *row);

/* The shapes that the filter lets through, as an array of Workload. */
GArray *selection_workloads(const Selection *selection);

void selection_set_family(Selection *selection, const Family *family);

/* Puts the cursor on the variant, now or as soon as there is a shape to list it for. */
void selection_set_variant(Selection *selection, const Family *family, const Variant *variant);

/* These add the shape or the config if it is not listed yet. */
void selection_set_shape(Selection *selection, const Family *family, const Shape *shape);
void selection_set_config(Selection *selection, const Config *config);
