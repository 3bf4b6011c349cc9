/* The reference process: it draws a workload's inputs and computes what the outputs should be. */
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "tuner/layout.h"
#include "tuner/worker/family_library.h"
#include "tuner/worker/serve.h"

#include <cblas.h>
#include <inttypes.h>
#include <sys/mman.h>

/* A NaN, which no tolerance is. */
#define NO_TOLERANCE 0xFFFF

static const Family *family;
static bool users_own;
static Problem problem;

static void multiply_add(int m, int n, int k, const double *a, const double *w, double *c)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, k, 1, a, k, w, k, 1, c, n);
}

static double bytes_apart_from(Role role)
{
    double bytes = 0;
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (problem.buffers[i].role != role)
            bytes += buffers_bytes((Buffer[]){problem.buffers[i], {0}});
    return bytes;
}

static json_t *answer_load(const json_t *request, GError **error)
{
    g_autofree char *library = family_library_build(json_get_text(request, "file"), error);
    const Family *own = library ? family_library_open(library, error) : NULL;
    return own ? json_pack("{so so}", "library", json_text(library), "family",
                           family_library_outline(own))
               : NULL;
}

/* The buffers for any values at all, whether or not the family would refuse them. */
static json_t *answer_buffers(const json_t *request, GError **error)
{
    const Family *own = family_library_open(json_get_text(request, "library"), error);
    if (!own)
        return NULL;
    Problem asked = {.target = target_from_json(json_object_get(request, "target"))};
    for (size_t i = 0; i < MAX_FIELDS; i++)
        asked.shape.value[i] =
            json_integer_value(json_array_get(json_object_get(request, "values"), i));
    const char *refusal =
        own->refuse && json_get_flag(request, "may_refuse") ? own->refuse(&asked.shape) : NULL;
    if (refusal)
        return fail_null(error, "%s", refusal);
    own->describe(own, &asked);
    if (!family_library_check_buffers(asked.buffers, error))
        return NULL;
    json_t *reply = work_to_json(&asked.work);
    json_object_set_new(reply, "buffers", buffers_to_json(asked.buffers));
    return reply;
}

static json_t *answer_describe(const json_t *request, GError **error)
{
    problem = (Problem){.target = target_from_json(json_object_get(request, "target")),
                        .multiply_add = multiply_add,
                        .seed = (uint64_t)json_get_integer(request, "seed")};
    const char *library = json_get_text(request, "library");
    users_own = *library != '\0';
    family = users_own ? family_library_open(library, error)
                       : catalog_family(json_get_text(request, "family"), error);
    if (!family || !shape_parse(family, json_get_text(request, "shape"), &problem.shape, error))
        return NULL;
    family->describe(family, &problem);
    if (users_own && !family_library_check_buffers(problem.buffers, error))
        return NULL;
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

/* An element that a user's reference passed over would be blamed on the kernel. */
static bool run_own_reference(GError **error)
{
    for (int i = 0; i < MAX_BUFFERS; i++)
        if (problem.tolerance[i])
            memset(problem.tolerance[i], NO_TOLERANCE & 0xFF,
                   (size_t)(problem.buffers[i].rows * problem.buffers[i].columns) *
                       sizeof(uint16_t));
    family->reference(family, &problem);
    for (int i = 0; i < MAX_BUFFERS; i++) {
        const Buffer *buffer = &problem.buffers[i];
        for (int64_t at = 0; problem.tolerance[i] && at < buffer->rows * buffer->columns; at++)
            if (!(format_decode(TYPE_BF16, problem.tolerance[i][at]) >= 0))
                return fail(error, "the reference %s %s[%" PRId64 ", %" PRId64 "]",
                            problem.tolerance[i][at] == NO_TOLERANCE
                                ? "did not call problem_expect for"
                                : "gave a negative or NaN tolerance for",
                            buffer->name, at / buffer->columns, at % buffer->columns);
    }
    return true;
}

/* Where each buffer, and each output's expected values and tolerances, lie in the memory. */
static json_t *offsets_to_json(const Layout *layout)
{
    json_t *list = json_array();
    for (const Placement *place = layout->placements; place < layout->placements + layout->count;
         place++)
        json_array_append_new(list, json_pack("[III]", (json_int_t)place->offset,
                                              (json_int_t)place->expected_offset,
                                              (json_int_t)place->tolerance_offset));
    return list;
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
    bool ok = true;
    if (users_own)
        ok = run_own_reference(error);
    else
        family->reference(family, &problem);
    for (int i = 0; i < layout.count; i++)
        if (problem.buffers[i].role == ROLE_OUT)
            poison(memory + layout.placements[i].offset, problem.expected[i], &problem.buffers[i]);
    fill_guards(memory, &layout);
    munmap(memory, (size_t)layout.reference_bytes);
    if (!ok)
        return NULL;
    json_t *reply = work_to_json(&problem.work);
    json_object_update_new(reply, json_pack("{so sI sI}", "offsets", offsets_to_json(&layout),
                                            "image_bytes", (json_int_t)layout.image_bytes,
                                            "reference_bytes", (json_int_t)layout.reference_bytes));
    return reply;
}

int main(void)
{
    return serve((const Operation[]){{"load", answer_load},
                                     {"buffers", answer_buffers},
                                     {"describe", answer_describe},
                                     {"compute", answer_compute},
                                     {0}});
}
