/* g_ptr_array_foreach on several threads. */
#pragma once

#include <glib.h>

/* Items are started in order. Unlike a GThreadPool's, every thread has ended when it returns. */
void parallel_each(const GPtrArray *items, GFunc work, gpointer data);
