#include "tuner/own_family.h"

#include "base/paths.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "tuner/child.h"
#include "tuner/layout.h"

#define LOAD_LIMIT_S 120
#define CALL_LIMIT_S 5

typedef struct {
    Family family;
    Field fields[MAX_FIELDS + 1];
    const char *path;
    const char *library;
    /* The latest answer, since every config of a shape asks the same. */
    Problem described;
} Proxy;

/* One child serves every proxy. */
static GMutex lock;
static Child *child;

/* Takes the reference to the request. Called with the lock held. */
static json_t *ask(json_t *request, double limit_s, GError **error)
{
    g_autoptr(json_t) owned = request;
    if (!child_is_alive(child)) {
        g_autofree char *program = paths_helper("kdeck-reference");
        child_stop(child);
        child = child_start("its code", (const char *[]){program, NULL}, error);
    }
    return child ? child_call(child, g_steal_pointer(&owned), limit_s, NULL, error) : NULL;
}

static bool ask_buffers(Proxy *proxy, const Shape *shape, const Target *target, bool may_refuse,
                        GError **error)
{
    json_t *values = json_array();
    for (int i = 0; i < MAX_FIELDS; i++)
        json_array_append_new(values, json_integer(shape->value[i]));
    g_autoptr(json_t) reply =
        ask(json_pack("{ss so so so sb}", "op", "buffers", "library", json_text(proxy->library),
                      "values", values, "target", target_to_json(target), "may_refuse", may_refuse),
            CALL_LIMIT_S, error);
    if (!reply)
        return false;
    proxy->described = (Problem){*shape, *target, .work = work_from_json(reply)};
    buffers_from_json(json_object_get(reply, "buffers"), proxy->described.buffers);
    return true;
}

/* It cannot fail, so it falls back on the last answer; running the shape then gives the cause. */
static void describe(const Family *family, Problem *problem)
{
    Proxy *proxy = (Proxy *)family->data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!shape_equal(&proxy->described.shape, &problem->shape) ||
        !g_str_equal(proxy->described.target.arch, problem->target.arch))
        ask_buffers(proxy, &problem->shape, &problem->target, false, NULL);
    memcpy(problem->buffers, proxy->described.buffers, sizeof problem->buffers);
    problem->work = proxy->described.work;
}

/* `refuse` is not told its family, so each family has a function of its own. */
#define SLOTS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
enum { SLOT_COUNT = 8 };
static Proxy *slots[SLOT_COUNT];

static const char *refuse(int slot, const Shape *shape)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_autoptr(GError) reason = NULL;
    Target target = target_for_arch("cpu");
    return ask_buffers(slots[slot], shape, &target, true, &reason)
               ? NULL
               : g_intern_string(reason->message);
}

#define DEFINE(slot)                                                                               \
    static const char *refuse_##slot(const Shape *shape)                                           \
    {                                                                                              \
        return refuse(slot, shape);                                                                \
    }
SLOTS(DEFINE)

#define LIST(slot) refuse_##slot,
static const char *(*const refusers[SLOT_COUNT])(const Shape *shape) = {SLOTS(LIST)};

static const char *intern(const json_t *object, const char *key)
{
    return g_intern_string(json_get_text(object, key));
}

static void read_outline(Proxy *proxy, const json_t *outline)
{
    proxy->family =
        (Family){.name = intern(outline, "name"),
                 .summary = *intern(outline, "summary") ? intern(outline, "summary") : proxy->path,
                 .fields = proxy->fields,
                 .data = proxy,
                 .describe = describe};
    size_t index = 0;
    json_t *field = NULL;
    json_array_foreach (json_object_get(outline, "fields"), index, field) {
        const json_t *names = json_object_get(field, "choices");
        const char **choices =
            json_array_size(names) ? g_new0(const char *, json_array_size(names) + 1) : NULL;
        for (size_t i = 0; choices && i < json_array_size(names); i++)
            choices[i] = g_intern_string(json_string_value(json_array_get(names, i)));
        proxy->fields[index] = (Field){.name = intern(field, "name"),
                                       .help = intern(field, "help"),
                                       .choices = choices,
                                       .default_size = json_get_integer(field, "default_size")};
    }
}

static void proxy_free(Proxy *proxy)
{
    for (const Field *field = proxy->fields; field->name; field++)
        g_free((gpointer)field->choices);
    g_free(proxy);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proxy, proxy_free)

/* A kernel's declaration is checked before any shape is known, and needs the buffers' names. */
static bool learn_buffer_names(Proxy *proxy, GError **error)
{
    Shape shape = shape_defaults(&proxy->family);
    for (int i = 0; i < family_size_count(&proxy->family); i++)
        shape.value[i] = 1;
    Target target = target_for_arch("cpu");
    if (ask_buffers(proxy, &shape, &target, false, error))
        return true;
    g_prefix_error(error, "describe, with every size at 1: ");
    return false;
}

static bool take_slot(Proxy *proxy, GError **error)
{
    const Family *namesake = catalog_family(proxy->family.name, NULL);
    if (namesake &&
        (!catalog_library(namesake) || ((const Proxy *)namesake->data)->path != proxy->path))
        return fail(error, "there is already a family named %s", namesake->name);
    int slot = 0;
    while (slot < SLOT_COUNT && slots[slot] && &slots[slot]->family != namesake)
        slot++;
    if (slot == SLOT_COUNT)
        return fail(error, "more than %d families of your own", SLOT_COUNT);
    slots[slot] = proxy;
    proxy->family.refuse = refusers[slot];
    return true;
}

static const Family *load(const char *path, GError **error)
{
    g_autoptr(json_t) reply =
        ask(json_pack("{ss so}", "op", "load", "file", json_text(path)), LOAD_LIMIT_S, error);
    if (!reply)
        return NULL;
    g_autoptr(Proxy) proxy = g_new0(Proxy, 1);
    proxy->path = g_intern_string(path);
    proxy->library = intern(reply, "library");
    read_outline(proxy, json_object_get(reply, "family"));
    const Family *earlier = catalog_family(proxy->family.name, NULL);
    if (earlier && catalog_library(earlier) == proxy->library)
        return earlier;
    if (!learn_buffer_names(proxy, error) || !take_slot(proxy, error))
        return NULL;
    catalog_add_family(&proxy->family, proxy->library);
    return &g_steal_pointer(&proxy)->family;
}

const Family *own_family_load(const char *path, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const Family *family = load(absolute, error);
    if (!family)
        g_prefix_error(error, "%s: ", path);
    return family;
}
