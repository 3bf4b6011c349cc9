/* Which of a variant's configs led when a shape was tuned. */
#pragma once

#include "store/db/runs.h"

/* The fastest config of the variant that tuning found right on an unshared device, or NULL. */
char *leaders_find(Database *db, const RunKey *key, const char *variant);
