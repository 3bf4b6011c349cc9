/* A loop over a GPtrArray that declares its element: EACH (const TunedRow, row, rows) { ... } */
#pragma once

#include <glib.h>

/* The array holds no NULL and does not change meanwhile. */
#define EACH(Type, item, array)                                                                    \
    for (Type **item##_at = (Type **)(array)->pdata, *item = NULL;                                 \
         item##_at && item##_at < (Type **)(array)->pdata + (array)->len && (item = *item##_at);   \
         item##_at++)

/* "1 row" and "2 rows", for a format of "%d row%s". */
#define PLURAL(count) (int)(count), (count) == 1 ? "" : "s"
