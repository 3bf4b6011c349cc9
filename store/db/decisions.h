/* Which row of a duplicate key the user chose, by a fingerprint of the key's rows. */
#pragma once

#include "store/db/database.h"

/* From a fingerprint to the index of the kept row (GINT_TO_POINTER). */
GHashTable *decisions_new(void);

/* A negative index forgets that decision; those of other fingerprints stay. */
bool decisions_save(Database *db, GHashTable *decisions, GError **error);
GHashTable *decisions_load(Database *db, GError **error);
