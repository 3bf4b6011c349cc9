/* The host's side of piece.hip: rows cut into pieces of eight elements. */
#pragma once

#include "kernels/common/divider.h"
#include "kernels/variant.h"

enum { PIECE_ELEMENTS = 8, GROUP_COLUMNS = 128, GROUP_PIECES = 16 };

typedef struct {
    bool vector;
    bool whole; /* none reaches past its row's end */
    int64_t in_row;
    int64_t count;
    Divider divider;
} Pieces;

/* The data of a variant that moves pieces in one access. That of its scalar twin is NULL. */
#define VECTOR_ACCESS "vector"

#define STREAMING_PARAM                                                                            \
    {                                                                                              \
        .name = "streaming", .help = "1 marks the data as used once", VALUES(0, 1)                 \
    }

static inline Pieces pieces_of(const Variant *variant, int64_t rows, int64_t width)
{
    bool vector = variant->data != NULL;
    int64_t in_row =
        vector ? ceil_div(width, PIECE_ELEMENTS) : ceil_div(width, GROUP_COLUMNS) * GROUP_PIECES;
    return (Pieces){.vector = vector,
                    .whole = in_row * PIECE_ELEMENTS == width,
                    .in_row = in_row,
                    .count = rows * in_row,
                    .divider = divider_for(in_row)};
}

static inline bool pieces_check(const Pieces *pieces, GError **error)
{
    if (pieces->vector && !pieces->whole)
        return fail(error, "needs a width that is a multiple of %d", PIECE_ELEMENTS);
    return pieces->count <= G_MAXINT32 || fail(error, "takes fewer than 2^34 elements");
}

/* What spot_at takes. */
#define PIECES_ARGS(pieces)                                                                        \
    INTEGER((pieces).count), INTEGER((pieces).in_row), INTEGER((pieces).divider.multiplier),       \
        INTEGER((pieces).divider.shift)

/* With fewer than these, latency decides and not bandwidth. */
static inline bool pieces_are_few(const Pieces *pieces, const Target *target)
{
    return pieces->count < (int64_t)target->cu_count * 2048;
}
