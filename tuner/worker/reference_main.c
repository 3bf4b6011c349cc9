/* The reference process: it draws a workload's inputs and computes what the outputs should be. */
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "tuner/layout.h"
#include "tuner/worker/serve.h"

#include <sys/mman.h>

static const Family *family;
static Problem problem;

static json_t *work_to_json(const Work *work)
{
    return json_pack("{so si so so}", "flop", json_measure(work->flop), "matrix_bits",
                     work->matrix_bits, "bytes_read", json_measure(work->bytes_read),
                     "bytes_written", json_measure(work->bytes_written));
}

static double bytes_apart_from(Role role)
{
    double bytes = 0;
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (problem.buffers[i].role != role)
            bytes += buffers_bytes((Buffer[]){problem.buffers[i], {0}});
    return bytes;
}

static json_t *answer_describe(const json_t *request, GError **error)
{
    problem = (Problem){.target = target_from_json(json_object_get(request, "target")),
                        .seed = (uint64_t)json_get_integer(request, "seed")};
    family = catalog_family(json_get_text(request, "family"), error);
    if (!family || !shape_parse(family, json_get_text(request, "shape"), &problem.shape, error))
        return NULL;
    family->describe(family, &problem);
    if (problem.work.bytes_read == 0)
        problem.work.bytes_read = bytes_apart_from(ROLE_OUT);
    if (problem.work.bytes_written == 0)
        problem.work.bytes_written = bytes_apart_from(ROLE_IN);
    json_t *reply = work_to_json(&problem.work);
    json_object_set_new(reply, "buffers", buffers_to_json(problem.buffers));
    return reply;
}

/* NaN in bf16, f16 and f32, so that a stray read spoils the output; varied, so that a stray copy
 * shows. */
static void fill_guard(uint8_t *memory, int64_t start, int64_t end)
{
    for (int64_t at = start; at < end; at++)
        memory[at] = at % 2 ? 0xFF : (uint8_t)(0x81 + at / 2 % 113);
}

static void fill_guards(uint8_t *memory, const Layout *layout)
{
    for (int64_t start = 0; start < layout->image_bytes;) {
        Placement next = {.offset = layout->image_bytes};
        for (int i = 0; i < layout->count; i++)
            if (layout->placements[i].offset > start && layout->placements[i].offset < next.offset)
                next = layout->placements[i];
        fill_guard(memory, start, next.offset);
        start = next.offset + next.bytes;
    }
}

/* A NaN that no arithmetic gives, or for an integer the value farthest from the right one. */
static void poison(void *output, const void *expected, const Buffer *buffer)
{
    ElementType type = buffer->type;
    uint32_t nan = type == TYPE_FP8_FNUZ ? 0x80 : type == TYPE_FP8_OCP ? 0xFF : 0xFFFAFFFA;
    bool is_integer = format_of(type).mantissa_bits == 0;
    uint32_t top_bit = 1U << (8 * format_of(type).bytes - 1);
#pragma omp parallel for
    for (int64_t i = 0; i < buffer->rows * buffer->columns; i++)
        element_set_code(type, output, i,
                         is_integer ? element_code(type, expected, i) ^ top_bit : nan);
}

static json_t *answer_compute(const json_t *request, GError **error)
{
    Layout layout = layout_buffers(problem.buffers);
    uint8_t *memory = serve_map(json_get_text(request, "memory"), layout.reference_bytes, error);
    if (!memory)
        return NULL;
    for (int i = 0; i < layout.count; i++) {
        const Placement *place = &layout.placements[i];
        problem.input[i] = place->buffer.role == ROLE_OUT ? NULL : memory + place->offset;
        problem.expected[i] = is_output(&place->buffer) ? memory + place->expected_offset : NULL;
        problem.tolerance[i] =
            is_output(&place->buffer) ? (uint16_t *)(memory + place->tolerance_offset) : NULL;
    }
    family->reference(family, &problem);
    for (int i = 0; i < layout.count; i++)
        if (problem.buffers[i].role == ROLE_OUT)
            poison(memory + layout.placements[i].offset, problem.expected[i], &problem.buffers[i]);
    fill_guards(memory, &layout);
    munmap(memory, (size_t)layout.reference_bytes);
    return work_to_json(&problem.work);
}

int main(void)
{
    return serve(
        (const Operation[]){{"describe", answer_describe}, {"compute", answer_compute}, {0}});
}
