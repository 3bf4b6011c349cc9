/* The little of a Result that a row of a listing shows, and the cells that show it. */
#pragma once

#include "app/tui/widgets/label.h"
#include "app/tui/widgets/listing.h"
#include "tuner/result.h"

typedef struct {
    int64_t id;
    int race; /* scores with the same number were timed together */
    char config[sizeof(Result){0}.config];
    Status status;
    char reason[200]; /* the start of the message */
    double time_us, floor_share, gbps, tflops;
    KernelUse use;
    bool simulated, shared_gpu;
} Score;

Score score_of(const Result *result);

/* The most that any of the result's kernels takes. */
KernelUse score_peak_use(const Result *result);

Style score_style(Status status);

/* "✓ ok" or "✗ wrong". */
Label score_status(Status status);

/* Microseconds, after "~" if simulated and "!" if the GPU was shared. */
void score_put_time(ListingCell *cell, const Score *score);
void score_put_floor(ListingCell *cell, const Score *score);

/* After "≈" unless the two were timed together. `baseline` may be NULL. */
void score_put_speedup(ListingCell *cell, const Score *baseline, const Score *score);

/* The columns that follow a config's name, wherever configs are compared. */
// clang-format off
#define SCORE_COLUMNS \
    {.title = "µs", .numeric = true}, \
    {.title = "of floor", .numeric = true, .bar = 12, .least = 8}, \
    {.title = "speed-up", .numeric = true}, \
    {.title = "GB/s", .numeric = true, .optional = 1}, \
    {.title = "TFLOPS", .numeric = true, .optional = 2}, \
    {.title = "regs", .numeric = true, .optional = 3}, \
    {.title = "spill", .numeric = true, .optional = 4}, \
    {.title = "ok"}
// clang-format on

/* Fills one of those. A config that failed has its reason across them; NULL has dashes. */
void score_fill(ListingCell *cell, const Score *score, int column, const Score *baseline);
