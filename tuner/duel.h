/* A duel's sides from one shape to the next, and what their paired samples show. */
#pragma once

#include "tuner/session.h"

enum { MAX_SIDES = 6 };

typedef enum {
    SIDE_PINNED,  /* this very config */
    SIDE_DEFAULT, /* its variant, untuned */
    SIDE_TUNED,   /* its variant, tuned if it has been */
    SIDE_WINNER,  /* the shape's winner, else the preferred default */
} SideRule;

/* As text, so that it follows a user's file when that is read again. */
typedef struct {
    char config[sizeof(Result){0}.config];
    SideRule rule;
} DuelSide;

/* The variant's best config for the workload. False if it has not been tuned there. */
bool duel_tuned_config(Database *db, const Device *device, const Workload *workload,
                       const Variant *variant, Config *config);

/* What a side runs on this workload, and whether tuning chose that. */
bool duel_choose(Database *db, const Device *device, const Workload *workload, const DuelSide *side,
                 Config *config, bool *tuned, GError **error);

typedef enum {
    MARGIN_NONE,      /* one of the two failed, or has not been timed */
    MARGIN_UNDECIDED, /* too few pairs for an interval */
    MARGIN_LEVEL,
    MARGIN_FASTER,
    MARGIN_SLOWER,
} MarginKind;

typedef struct {
    MarginKind kind;
    Estimate speedup;
    int pairs;
} Margin;

/* For two results that were timed together. */
Margin duel_margin(const Result *baseline, const Result *result);
