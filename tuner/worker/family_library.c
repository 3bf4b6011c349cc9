#include "tuner/worker/family_library.h"

#include "kernels/shape.h"
#include "kernels/source.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>

static bool run_compiler(const char *source, const char *output, GError **error)
{
    const char *compiler = g_getenv("KDECK_CC") ? g_getenv("KDECK_CC") : "cc";
    const char *argv[] = {compiler,
                          "-std=gnu17",
                          "-O2",
                          "-fopenmp",
                          "-fPIC",
                          "-shared",
                          "-Werror=implicit-function-declaration",
                          "-Werror=incompatible-pointer-types",
                          "-Werror=int-conversion",
                          "-fdiagnostics-color=never",
                          "-Wl,-z,defs",
                          "-o",
                          output,
                          source,
                          "-lm",
                          NULL};
    g_autofree char *messages = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, &messages,
                      &status, &failure))
        return fail(error, "a family needs a C compiler; install gcc or set KDECK_CC (%s)",
                    failure->message);
    return g_spawn_check_wait_status(status, NULL) ||
           fail(error, "does not compile:\n%s", g_strstrip(messages));
}

char *family_library_build(const char *path, GError **error)
{
    g_autofree char *text = source_whole(path, SOURCE_FOR_COMPILER, error);
    if (!text)
        return NULL;
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "kdeck", "families", NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    g_autofree char *library = g_strdup_printf("%s/%s.so", folder, key);
    if (g_file_test(library, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&library);

    /* It lands by a rename, so other processes see the whole file or none. */
    g_autofree char *source = g_strdup_printf("%s.%d.c", library, getpid());
    g_autofree char *draft = g_strdup_printf("%s.%d", library, getpid());
    g_mkdir_with_parents(folder, 0700);
    bool ok = g_file_set_contents(source, text, -1, error) && run_compiler(source, draft, error) &&
              (g_rename(draft, library) == 0 ||
               fail(error, "cannot write %s: %s", library, g_strerror(errno)));
    g_unlink(source);
    return ok ? g_steal_pointer(&library) : NULL;
}

static bool check_name(const char *name, const char *what, GError **error)
{
    return (name && g_regex_match_simple("^[A-Za-z_]\\w{0,39}\\z", name, G_REGEX_RAW, 0)) ||
           fail(error, "the name of %s must be a C identifier of up to 40 characters, not '%s'",
                what, name ? name : "");
}

static bool check_fields(const Family *family, GError **error)
{
    bool defaults_began = false;
    for (int i = 0; family->fields[i].name; i++) {
        const Field *field = &family->fields[i];
        if (i == MAX_FIELDS)
            return fail(error, "more than %d fields; does the list end with {0}?", MAX_FIELDS);
        if (!check_name(field->name, "a field", error))
            return false;
        for (int other = 0; other < i; other++)
            if (g_str_equal(family->fields[other].name, field->name))
                return fail(error, "two fields are named %s", field->name);
        if (field->choices ? !field->choices[0] || field->default_size : field->default_size < 0)
            return fail(error, "the field %s needs either choices or a positive default size",
                        field->name);
        for (int choice = 0; field->choices && field->choices[choice]; choice++)
            if (!check_name(field->choices[choice], "a choice", error))
                return false;
        bool has_default = field->choices || field->default_size;
        if (defaults_began && !has_default)
            return fail(error, "the field %s has no default, so it must come before those that do",
                        field->name);
        defaults_began = has_default;
    }
    return family_size_count(family) > 0 ||
           fail(error, "the first field must be a size without a default");
}

const Family *family_library_open(const char *library, GError **error)
{
    void *handle = dlopen(library, RTLD_NOW);
    if (!handle)
        return fail_null(error, "%s", dlerror());
    const Family *family = dlsym(handle, "kdeck_family");
    if (!family)
        return fail_null(error, "defines no family; add: const Family kdeck_family = {...};");
    if (!family->fields || !family->describe || !family->reference)
        return fail_null(error, "kdeck_family needs .fields, .describe and .reference");
    return check_name(family->name, "the family", error) && check_fields(family, error) ? family
                                                                                        : NULL;
}

json_t *family_library_outline(const Family *family)
{
    json_t *fields = json_array();
    for (const Field *field = family->fields; field->name; field++) {
        json_t *choices = json_array();
        for (const char *const *choice = field->choices; choice && *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_array_append_new(fields, json_pack("{ss so so sI}", "name", field->name, "help",
                                                json_text(field->help), "choices", choices,
                                                "default_size", (json_int_t)field->default_size));
    }
    return json_pack("{ss so so}", "name", family->name, "summary", json_text(family->summary),
                     "fields", fields);
}

bool family_library_check_buffers(const Buffer buffers[MAX_BUFFERS], GError **error)
{
    bool has_output = false;
    for (int i = 0; i < MAX_BUFFERS; i++) {
        const Buffer *buffer = &buffers[i];
        if (!buffer->name)
            continue;
        if (!check_name(buffer->name, "a buffer", error))
            return false;
        for (int other = 0; other < i; other++)
            if (!buffers[other].name || g_str_equal(buffers[other].name, buffer->name))
                return fail(error, "the buffer %s follows a gap or another of its name",
                            buffer->name);
        if ((unsigned)buffer->type > TYPE_I32 || (unsigned)buffer->role > ROLE_IN_PLACE ||
            buffer->rows < 0 || buffer->columns < 0)
            return fail(error, "the buffer %s has an unknown type or role, or a negative size",
                        buffer->name);
        has_output |= buffer->role != ROLE_IN;
    }
    return has_output ||
           fail(error, "describe gave no output buffer, so nothing could be verified");
}
