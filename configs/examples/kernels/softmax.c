/* A family of one's own: the softmax of each row. softmax_rows.hip is a variant of it. */
#include "kernels/family.h"

enum { FIELD_T, FIELD_V, FIELD_DTYPE };
enum { X, Y };

/* The longest row that the tolerance below was worked out for. */
#define MAX_WIDTH (1 << 20)

static const char *refuse(const Shape *shape)
{
    return shape->value[FIELD_V] > MAX_WIDTH ? "V is at most 1048576" : NULL;
}

static void describe(const Family *family, Problem *problem)
{
    (void)family;
    const int64_t *size = problem->shape.value;
    ElementType type = size[FIELD_DTYPE] ? TYPE_F16 : TYPE_BF16;
    problem->buffers[X] = (Buffer){"x", type, ROLE_IN, size[FIELD_T], size[FIELD_V]};
    problem->buffers[Y] = (Buffer){"y", type, ROLE_OUT, size[FIELD_T], size[FIELD_V]};
    problem->work.flop = 5.0 * (double)size[FIELD_T] * (double)size[FIELD_V];
}

static void reference(const Family *family, Problem *problem)
{
    (void)family;
    const Buffer *x = &problem->buffers[X];
    uint64_t stream = random_bits(problem->seed, X);
#pragma omp parallel for
    for (int64_t row = 0; row < x->rows; row++) {
        int64_t first = row * x->columns;
        double sum = 0;
        for (int64_t at = first; at < first + x->columns; at++) {
            element_set(x->type, problem->input[X], at, 3 * random_normal(stream, at));
            sum += exp(element_get(x->type, problem->input[X], at));
        }
        /* A sum in f32 can tip the rounding of the result, and no more. */
        for (int64_t at = first; at < first + x->columns; at++) {
            float y = (float)(exp(element_get(x->type, problem->input[X], at)) / sum);
            problem_expect(problem, Y, at, y, format_ulp(x->type, y));
        }
    }
}

const Family kdeck_family = {
    .name = "softmax",
    .summary = "The softmax of each row",
    .fields =
        (const Field[]){
            [FIELD_T] = {.name = "T", .help = "rows"},
            [FIELD_V] = {.name = "V", .help = "the length of a row"},
            [FIELD_DTYPE] = {.name = "dtype",
                             .help = "the element type",
                             .choices = (const char *const[]){"bf16", "f16", NULL}},
            {0},
        },
    .refuse = refuse,
    .describe = describe,
    .reference = reference,
};
