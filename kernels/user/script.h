/* The statements of a user's declaration that make a plan: require, define, workspace, zero,
 * launch. */
#pragma once

#include "kernels/variant.h"

typedef struct {
    int line;
    char *text;
} Statement;

/* A variant's `plan` for one whose `data` is a GArray of Statement. */
bool script_plan(const Request *request, const Config *config, Plan *plan, GError **error);

/* Finds the mistakes that do not depend on the shape or the config. */
bool script_check(const Family *family, const Variant *variant, GError **error);
