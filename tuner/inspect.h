/* A config's output beside the reference, element by element. */
#pragma once

#include "tuner/compare.h"
#include "tuner/session.h"

/* Holds all that it shows, so any thread can read it while the session goes on. */
typedef struct Inspection Inspection;

/* NULL, with the reason, if the config gave no output: it did not compile, crashed or hung. */
Inspection *inspect(Session *session, const Workload *workload, const Config *config,
                    const Watcher *watcher, GError **error);
void inspection_free(Inspection *inspection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inspection, inspection_free)

/* The verdict and its message; not timed. */
const Result *inspection_result(const Inspection *inspection);

int inspection_output_count(const Inspection *inspection);
const Buffer *inspection_buffer(const Inspection *inspection, int output);
const Comparison *inspection_comparison(const Inspection *inspection, int output);

Element inspection_element(const Inspection *inspection, int output, int64_t row, int64_t column);

/* The worst grade in a rectangle, which is cut to the buffer. Reads several gigabytes a second. */
Grade inspection_worst(const Inspection *inspection, int output, int64_t row, int64_t column,
                       int64_t rows, int64_t columns);
