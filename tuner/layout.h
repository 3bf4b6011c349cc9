/*
 * Where a workload's data lies in the memory that kdeck, the reference and the worker share:
 *
 *   image      guard, input, guard, ... output, guard: what one launch is given
 *   reference  the image, then each output's expected values and tolerances
 *   results    an image again, into which outputs are downloaded
 */
#pragma once

#include "base/json.h"
#include "kernels/family.h"

typedef struct {
    Buffer buffer;
    int64_t bytes;
    int64_t offset;
    int64_t expected_offset; /* these two for outputs only */
    int64_t tolerance_offset;
} Placement;

typedef struct {
    Placement placements[MAX_BUFFERS]; /* by buffer number */
    int count;
    int64_t first_output_offset; /* every input lies before it */
    int64_t image_bytes;
    int64_t reference_bytes;
    int64_t total_bytes;
} Layout;

/* The bytes of the buffers, as a number that cannot overflow. Check it before laying them out. */
double buffers_bytes(const Buffer *buffers);

Layout layout_buffers(const Buffer *buffers);

json_t *buffers_to_json(const Buffer *buffers);
void buffers_from_json(const json_t *json, Buffer buffers[MAX_BUFFERS]);

json_t *work_to_json(const Work *work);
Work work_from_json(const json_t *json);

static inline bool is_output(const Buffer *buffer)
{
    return buffer->role != ROLE_IN;
}
