#include "kernels/user/python_packages.h"

#include "base/json.h"
#include "base/paths.h"

#include <stdbool.h>

#define SURVEY_LIMIT_S 30
#define ADVICE "; KDECK_PYTHON chooses the interpreter"

static GMutex lock;
static GCond finished;
static json_t *versions; /* by package: text, false if it is missing, null until it is asked for */
static json_t *interpreter; /* the latest survey's answer */
static const char *failure; /* of the latest survey */
static bool out_of_date;
static bool surveying;

const char *python_interpreter(void)
{
    const char *chosen = g_getenv("KDECK_PYTHON");
    return chosen && *chosen ? chosen : "python3";
}

void python_expect(const GPtrArray *packages)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!versions)
        versions = json_object();
    for (guint i = 0; i < packages->len; i++)
        if (!json_is_string(json_object_get(versions, packages->pdata[i]))) {
            json_object_set_new(versions, packages->pdata[i], json_null());
            out_of_date = true;
        }
}

static const char *lasting(char *text)
{
    g_autofree char *owned = text;
    return g_intern_string(owned);
}

/* Its answer is its last line, since a Python's start-up can print. */
static json_t *ask(char **argv, GError **error)
{
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &complaint, NULL,
                      error))
        return NULL;
    const char *last = strrchr(g_strchomp(output), '\n');
    json_t *answer = json_loads(last ? last : output, 0, NULL);
    if (!answer) {
        last = strrchr(g_strchomp(complaint), '\n');
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "%s gave no answer%s%s", argv[0],
                    *complaint ? ": " : "", last ? last + 1 : complaint);
    }
    return answer;
}

static gpointer survey(gpointer command)
{
    g_auto(GStrv) argv = command;
    g_autoptr(GError) error = NULL;
    json_t *answer = ask(argv, &error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    failure =
        answer ? NULL
               : lasting(g_strdup_printf("needs Python 3.10 or later (%s)" ADVICE, error->message));
    json_object_update(versions, json_object_get(answer, "packages"));
    json_decref(interpreter);
    interpreter = answer;
    surveying = false;
    g_cond_broadcast(&finished);
    return NULL;
}

static void start_survey_if_needed(void)
{
    if (surveying || !out_of_date)
        return;
    g_autofree char *script = paths_data_file("python/kdeck_survey.py");
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    g_strv_builder_add_many(argv, python_interpreter(), script, NULL);
    const char *package = NULL;
    json_t *version = NULL;
    json_object_foreach (versions, package, version)
        g_strv_builder_add(argv, package);
    failure = NULL;
    out_of_date = false;
    surveying = true;
    g_thread_unref(g_thread_new("python", survey, g_strv_builder_end(argv)));
}

void python_await_survey(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    gint64 deadline = g_get_monotonic_time() + SURVEY_LIMIT_S * G_TIME_SPAN_SECOND;
    for (start_survey_if_needed(); surveying && !failure; start_survey_if_needed())
        if (!g_cond_wait_until(&finished, &lock, deadline))
            failure = lasting(g_strdup_printf("%s gave no answer within %d s" ADVICE,
                                              python_interpreter(), SURVEY_LIMIT_S));
}

const char *python_lacks(const GPtrArray *packages, const char *device_kind)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    start_survey_if_needed();
    if (failure || !interpreter)
        return failure;
    const char *path = json_get_text(interpreter, "path");
    for (guint i = 0; i < packages->len; i++)
        if (json_is_false(json_object_get(versions, packages->pdata[i])))
            return lasting(g_strdup_printf("needs the package %s, which %s lacks" ADVICE,
                                           (char *)packages->pdata[i], path));
    if (g_str_equal(device_kind, "cpu") ||
        g_str_equal(device_kind, json_get_text(interpreter, "torch_device")))
        return NULL;
    return lasting(g_strdup_printf("needs a torch built for %s, which that of %s is not" ADVICE,
                                   g_str_equal(device_kind, "hip") ? "ROCm" : "CUDA", path));
}

char *python_versions(const GPtrArray *packages)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    GString *text = g_string_new("Python ");
    g_string_append(text, json_get_text(interpreter, "version"));
    for (guint i = 0; i < packages->len; i++)
        g_string_append_printf(text, ", %s %s", (char *)packages->pdata[i],
                               json_get_text(versions, packages->pdata[i]));
    return g_string_free(text, FALSE);
}
