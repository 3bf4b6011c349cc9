/* The results in the database. */
#pragma once

#include "store/db/runs.h"
#include "tuner/session.h"

/* Sets the result's id. */
bool history_save(Database *db, Result *result, GError **error);

/* runs_find gives the ids. */
bool history_load(Database *db, int64_t id, Result *result, GError **error);

/*
 * The latest winner for the workload on this kind of device, if there is one and its config still
 * exists and was never found wrong. `result` may be NULL.
 */
bool history_winner(Database *db, const Device *device, const Workload *workload, Config *config,
                    Result *result);

/* Fails, saying what to do, if a later run found this winner wrong. */
bool history_winner_stands(Database *db, int64_t id, const Result *winner, GError **error);

/* What to run when no config is named: the winner if there is one, else the preferred default. */
bool history_best_config(Database *db, const Device *device, const Workload *workload,
                         Config *config, GError **error);

/* What an earlier tuning measured for the same plan on the same inputs as `result`. */
bool history_recall(Database *db, Result *result);
