/* The report of `kdeck bench` as a piece of a Markdown page. */
#pragma once

#include "base/json.h"

char *bench_markdown(const json_t *report);
