/* Lets one thread stop the engine's work on another. */
#pragma once

#include "base/error.h"

/* Starts zeroed. Wherever one is taken, NULL stands for work that is never cancelled. */
typedef struct {
    _Atomic bool requested;
} Cancel;

static inline bool cancel_requested(const Cancel *cancel)
{
    return cancel && cancel->requested;
}

/* False, with KDECK_ERROR_CANCELLED, once the work is to stop. */
static inline bool cancel_check(const Cancel *cancel, GError **error)
{
    if (!cancel_requested(cancel))
        return true;
    g_set_error_literal(error, KDECK_ERROR, KDECK_ERROR_CANCELLED, "cancelled");
    return false;
}
