/* The statements of a declaration that make a plan, such as require, launch and call. */
#pragma once

#include "kernels/variant.h"

/* A variant's `plan` for one whose `data` is a Declaration. */
bool script_plan(const Request *request, const Config *config, Plan *plan, GError **error);

/* Finds the mistakes that do not depend on the shape or the config. */
bool script_check(const Family *family, const Variant *variant, GError **error);
