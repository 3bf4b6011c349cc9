/* What each architecture can do. */
#pragma once

#include "base/json.h"
#include "kernels/family.h"

/* The target for an architecture such as gfx942 or sm_90a, with the sizes of its usual product. */
Target target_for_arch(const char *arch);

json_t *target_to_json(const Target *target);
Target target_from_json(const json_t *json);
