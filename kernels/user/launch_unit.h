/* The text to compile for one launch of a plan. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/*
 * The step's source_unit. For a user's file it ends in checks that fail to compile, at the line of
 * the declaration, unless the launch's arguments suit the kernel's parameters.
 */
char *launch_unit(const json_t *step, GError **error);
