/* Which row of a duplicate key the user chose, by a fingerprint of the key's rows. */
#pragma once

#include "store/db/database.h"

/* A negative `kept` forgets the decision. */
bool decisions_put(Database *db, const char *fingerprint, int kept, GError **error);

/* From fingerprint to index (GINT_TO_POINTER). */
GHashTable *decisions_load(Database *db, GError **error);
