#include "tuner/inspect.h"

#include "tuner/contender.h"

typedef struct {
    Output output;
    void *got; /* a copy, since the fixture's is overwritten by the next check */
    uint8_t *grades;
    Comparison comparison;
} InspectedOutput;

struct Inspection {
    Fixture *fixture;
    Result result;
    InspectedOutput outputs[MAX_BUFFERS];
    int output_count;
};

static void add_output(Inspection *inspection, int buffer)
{
    InspectedOutput *inspected = &inspection->outputs[inspection->output_count++];
    Output *output = &inspected->output;
    *output = fixture_output(inspection->fixture, buffer);
    output->got = inspected->got =
        g_memdup2(output->got, (gsize)inspection->fixture->layout.placements[buffer].bytes);
    inspected->grades = g_malloc((gsize)(output->buffer.rows * output->buffer.columns));
    compare_output(output, &inspected->comparison, inspected->grades);
}

Inspection *inspect(Session *session, const Workload *workload, const Config *config,
                    const Watcher *watcher, GError **error)
{
    Rig *rig = session_rig(session, workload, watcher, error);
    if (!rig)
        return NULL;
    g_autoptr(Inspection) inspection = g_new0(Inspection, 1);
    inspection->fixture = fixture_ref(rig_fixture(rig));
    Result *result = &inspection->result;
    Contender contender = contender_enter(rig, config, PURPOSE_RUN, result);
    bool ran = contender_verify(rig, &contender, VERIFY_ON_HOST, watcher, error);
    contender_clear(&contender);
    if (!ran)
        return NULL;
    if (result->status != STATUS_OK && result->status != STATUS_WRONG)
        return fail_null(error, "%s gave no output (%s): %s", result->config,
                         status_name(result->status), result->message);

    watcher_stage(watcher, "grading every element", NAN);
    const Layout *layout = &inspection->fixture->layout;
    for (int i = 0; i < layout->count; i++)
        if (is_output(&layout->placements[i].buffer))
            add_output(inspection, i);
    return g_steal_pointer(&inspection);
}

void inspection_free(Inspection *inspection)
{
    if (!inspection)
        return;
    for (int i = 0; i < inspection->output_count; i++) {
        g_free(inspection->outputs[i].got);
        g_free(inspection->outputs[i].grades);
    }
    fixture_unref(inspection->fixture);
    g_free(inspection);
}

const Result *inspection_result(const Inspection *inspection)
{
    return &inspection->result;
}

int inspection_output_count(const Inspection *inspection)
{
    return inspection->output_count;
}

const Buffer *inspection_buffer(const Inspection *inspection, int output)
{
    return &inspection->outputs[output].output.buffer;
}

const Comparison *inspection_comparison(const Inspection *inspection, int output)
{
    return &inspection->outputs[output].comparison;
}

Element inspection_element(const Inspection *inspection, int output, int64_t row, int64_t column)
{
    const Output *values = &inspection->outputs[output].output;
    return compare_element(values, row * values->buffer.columns + column);
}

Grade inspection_worst(const Inspection *inspection, int output, int64_t row, int64_t column,
                       int64_t rows, int64_t columns)
{
    const Buffer *buffer = inspection_buffer(inspection, output);
    int64_t start = MAX(column, 0);
    int64_t end = MIN(column + columns, buffer->columns);
    uint8_t worst = GRADE_EXACT;
    for (int64_t r = MAX(row, 0); r < MIN(row + rows, buffer->rows); r++) {
        const uint8_t *grades = inspection->outputs[output].grades + r * buffer->columns;
#pragma omp simd reduction(max : worst)
        for (int64_t c = start; c < end; c++)
            worst = MAX(worst, grades[c]);
    }
    return (Grade)worst;
}
