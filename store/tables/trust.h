/* Which rows' times can be believed. This is worked out on reading, so before any deletion. */
#pragma once

#include "store/tables/ceilings.h"
#include "store/tables/table.h"

/* Sets each series' ceiling, and each row's doubts and twin. */
void trust_assess(TunedTable *table, const Ceilings *ceilings);

/* One word for the gravest doubt ("copied"), or "" for a trusted row. */
const char *trust_label(const TunedRow *row);

/* What follows the row's name in a sentence: "implies 1161 TFLOPS, and ...". */
char *trust_explain_doubt(const TunedRow *row, Doubt doubt);

/* The same for all of its doubts; "" for a trusted row. */
char *trust_explain(const TunedRow *row);
