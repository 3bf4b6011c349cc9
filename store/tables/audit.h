/* Everything that is wrong with a tree's tables. */
#pragma once

#include "store/tables/tree.h"

/* Findings, errors first and then by kind. They point into the tree. */
GPtrArray *audit_tree(const TunedTree *tree);

/* Those of `findings` that concern a row which had no such finding in `base`. */
GPtrArray *audit_added(const GPtrArray *findings, const GPtrArray *base);

int audit_count_errors(const GPtrArray *findings);
