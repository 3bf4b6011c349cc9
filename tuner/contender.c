#include "tuner/contender.h"

#include "kernels/shape.h"

#include <inttypes.h>

static void set_status(Result *result, Status status, const char *message)
{
    result->status = status;
    result->time_us = stats_median(NULL, 0);
    result->sample_count = 0;
    g_strlcpy(result->message, message, sizeof result->message);
}

void result_begin(Result *result, const Device *device, const Workload *workload,
                  const Config *config, Purpose purpose)
{
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    g_autofree char *fields = shape_full_text(workload->family, &workload->shape);
    g_autofree char *name = config_text(config);
    result_clear(result);
    result->when = g_get_real_time() / G_USEC_PER_SEC;
    result->purpose = purpose;
    result->device = *device;
    result->seed = workload->seed;
    result->hot_cache = workload->hot_cache;
    g_strlcpy(result->family, workload->family->name, sizeof result->family);
    g_strlcpy(result->shape, shape, sizeof result->shape);
    g_strlcpy(result->fields, fields, sizeof result->fields);
    g_strlcpy(result->config, name, sizeof result->config);
    g_strlcpy(result->kdeck_version, KDECK_VERSION, sizeof result->kdeck_version);
}

Contender contender_enter(Rig *rig, const Config *config, Purpose purpose, Result *result)
{
    const Workload *workload = &rig_fixture(rig)->workload;
    result_begin(result, rig_device(rig), workload, config, purpose);

    g_autoptr(GError) reason = NULL;
    Contender contender = {*config, rig_program(rig, config, &reason), result};
    if (contender.program)
        g_strlcpy(result->plan_hash, contender.program->key, sizeof result->plan_hash);
    else
        set_status(result, STATUS_UNSUPPORTED, reason->message);
    return contender;
}

void contender_clear(Contender *contender)
{
    g_clear_pointer(&contender->program, program_free);
}

GArray *contenders_new(void)
{
    GArray *contenders = g_array_new(FALSE, FALSE, sizeof(Contender));
    g_array_set_clear_func(contenders, (GDestroyNotify)contender_clear);
    return contenders;
}

bool contenders_any_ok(const Contender *contenders, int count)
{
    for (int i = 0; i < count; i++)
        if (contender_is_ok(&contenders[i]))
            return true;
    return false;
}

/* Puts a failure in the contender's result, unless it is a cancellation, which is passed on. */
static bool blame(Contender *contender, Status status, const GError *failure, GError **error)
{
    if (g_error_matches(failure, KDECK_ERROR, KDECK_ERROR_CANCELLED)) {
        g_propagate_error(error, g_error_copy(failure));
        return false;
    }
    if (g_error_matches(failure, KDECK_ERROR, KDECK_ERROR_TIMEOUT))
        status = STATUS_TIMEOUT;
    else if (g_error_matches(failure, KDECK_ERROR, KDECK_ERROR_CRASHED))
        status = STATUS_FAULT;
    else if (g_error_matches(failure, KDECK_ERROR, KDECK_ERROR_COMPILE))
        status = STATUS_COMPILE_ERROR;
    set_status(contender->result, status, failure->message);
    return true;
}

static void explain_wrong(Result *result, const Fixture *fixture, const char *buffer,
                          const Element *worst, const DeviceCheck *check)
{
    g_autofree char *counts = verdict_text(&result->verdict);
    g_autoptr(GString) message = g_string_new(counts);
    if (worst->grade == GRADE_UNWRITTEN)
        g_string_append_printf(message, "; the first is %s[%" PRId64 ", %" PRId64 "]", buffer,
                               worst->row, worst->column);
    else if (worst->grade >= GRADE_WRONG)
        g_string_append_printf(message, "; %s[%" PRId64 ", %" PRId64 "] is %g, expected %g", buffer,
                               worst->row, worst->column, worst->got, worst->expected);
    if (check->changed_bytes) {
        g_autofree char *place = fixture_locate(fixture, check->first_changed);
        g_string_append_printf(message, "; the first stray write is %s", place);
    }
    set_status(result, STATUS_WRONG, message->str);
}

static void compare_on_host(const Fixture *fixture, const DeviceCheck *check, Result *result)
{
    Element worst = {0};
    const char *worst_buffer = "";
    result->verdict = (Verdict){.out_of_bounds = check->changed_bytes};
    for (int i = 0; i < fixture->layout.count; i++) {
        Output output = fixture_output(fixture, i);
        if (!is_output(&output.buffer))
            continue;
        Comparison comparison;
        compare_output(&output, &comparison, NULL);
        verdict_add(&result->verdict, &comparison.verdict);
        if (comparison.worst_count && comparison.worst[0].grade > worst.grade) {
            worst = comparison.worst[0];
            worst_buffer = output.buffer.name;
        }
    }
    result->verdict.wrong = MAX(result->verdict.wrong, check->wrong);
    if (!verdict_passed(&result->verdict))
        explain_wrong(result, fixture, worst_buffer, &worst, check);
}

static int64_t output_elements(const Layout *layout)
{
    int64_t elements = 0;
    for (int i = 0; i < layout->count; i++)
        if (is_output(&layout->placements[i].buffer))
            elements += layout->placements[i].buffer.rows * layout->placements[i].buffer.columns;
    return elements;
}

bool contender_verify(Rig *rig, Contender *contender, VerifyDepth depth, const Watcher *watcher,
                      GError **error)
{
    if (!contender_is_ok(contender))
        return true;
    if (!rig_load(rig, watcher, error))
        return false;
    Result *result = contender->result;
    const Fixture *fixture = rig_fixture(rig);
    const Program *program = contender->program;
    result->flop = fixture->work.flop;
    result->bytes = fixture->work.bytes_read + fixture->work.bytes_written;

    g_autoptr(GError) failure = NULL;
    if (!program_wait(program, watcher->cancel, &failure))
        return blame(contender, STATUS_COMPILE_ERROR, failure, error);
    g_autoptr(json_t) installed = rig_install(rig, &program, 1, watcher->cancel, &failure);
    if (!installed)
        return blame(contender, STATUS_UNSUPPORTED, failure, error);
    result_read_kernels(result, json_array_get(json_object_get(installed, "kernels"), 0));
    DeviceCheck check;
    if (!rig_check(rig, program, &check, watcher->cancel, &failure))
        return blame(contender, STATUS_FAULT, failure, error);

    result->verdict.elements = output_elements(&fixture->layout);
    if (depth == VERIFY_ON_DEVICE && !check.wrong && !check.changed_bytes)
        return true;
    if (!rig_download(rig, watcher->cancel, error))
        return false;
    compare_on_host(fixture, &check, result);
    return true;
}

/* Sets `failure` if a program failed, and `error` if the rig did. */
static bool time_together(Rig *rig, Contender *const *contenders, int count, int rounds,
                          const Watcher *watcher, GError **failure, GError **error)
{
    g_autofree const Program **programs = g_new(const Program *, count);
    g_autofree double *samples_us = g_new(double, (size_t)count *rounds);
    for (int i = 0; i < count; i++)
        programs[i] = contenders[i]->program;
    if (!rig_load(rig, watcher, error))
        return false;
    Telemetry telemetry;
    g_autoptr(json_t) installed = rig_install(rig, programs, count, watcher->cancel, failure);
    if (installed &&
        rig_time(rig, programs, count, rounds, samples_us, &telemetry, watcher->cancel, failure))
        for (int i = 0; i < count; i++)
            result_add_samples(contenders[i]->result, samples_us + (size_t)i * rounds, rounds,
                               &telemetry);
    return true;
}

int contenders_time(Rig *rig, Contender *const *contenders, int count, int rounds,
                    const Watcher *watcher, GError **error)
{
    g_autofree Contender **fit = g_new(Contender *, count);
    int fit_count = 0;
    for (int i = 0; i < count; i++)
        if (contender_is_ok(contenders[i]))
            fit[fit_count++] = contenders[i];
    g_autoptr(GError) failure = NULL;
    if (fit_count && !time_together(rig, fit, fit_count, rounds, watcher, &failure, error))
        return -1;
    if (!failure)
        return fit_count;
    if (fit_count == 1)
        return blame(fit[0], STATUS_FAULT, failure, error) ? 0 : -1;

    /* One of them failed after passing its check. Alone, each shows whether it is the one. */
    int survivors = 0;
    for (int i = 0; i < fit_count; i++) {
        int survived = contenders_time(rig, &fit[i], 1, rounds, watcher, error);
        if (survived < 0)
            return -1;
        survivors += survived;
    }
    if (survivors < fit_count)
        return survivors;
    (void)fail(error, "timing failed, though no config fails on its own: %s", failure->message);
    return -1;
}
