/* Compiles a kernel into a shared object with the host's C++ compiler, since HIP is C++. */
#include "kernels/target.h"
#include "tuner/worker/device/compile.h"

#include <glib/gstdio.h>

/* Spreads an array of argument pointers over the kernel's parameters. Braces fix the order. */
#define TRAMPOLINE                                                                                 \
    "\n#line 1 \"launch\"\n"                                                                       \
    "struct KdeckCall { template <class F, class... A> KdeckCall(F f, A... a) { f(a...); } };\n"   \
    "template <class... A> static void kdeck_spread(void (*f)(A...), void **args)\n"               \
    "{ KdeckCall{f, *(A *)*args++...}; }\n"                                                        \
    "extern \"C\" void kdeck_entry(void **args) { kdeck_spread(%s, args); }\n"

static const char *compiler(void)
{
    const char *named = g_getenv("KDECK_CXX");
    return named ? named : "c++";
}

static bool run_compiler(const char **argv, char **output, GError **error)
{
    g_autofree char *messages = NULL;
    g_autoptr(GError) failure = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, output, &messages,
                      &status, &failure))
        return fail(error, "the CPU device needs a C++ compiler; install g++ or set KDECK_CXX (%s)",
                    failure->message);
    return g_spawn_check_wait_status(status, NULL) || fail(error, "%s", g_strstrip(messages));
}

GBytes *compile_unit(const Unit *unit, GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("kdeck-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *source = g_build_filename(folder, "kernel.cpp", NULL);
    g_autofree char *object = g_build_filename(folder, "kernel.so", NULL);
    g_autofree char *text =
        g_strdup_printf("#define KDECK_CPU\n#define LANES %d\n%s" TRAMPOLINE,
                        target_for_arch(unit->arch).lanes, unit->text, unit->entry);
    /* The worker has libc and libm loaded, so nothing is linked. */
    const char *argv[] = {compiler(),
                          "-std=c++17",
                          "-O1",
                          "-w",
                          "-fPIC",
                          "-shared",
                          "-nostdlib",
                          "-pipe",
                          "-fno-exceptions",
                          "-fno-strict-aliasing",
                          "-fno-threadsafe-statics",
                          "-fdiagnostics-color=never",
                          "-o",
                          object,
                          source,
                          NULL};
    char *code = NULL;
    gsize size = 0;
    bool ok = g_file_set_contents(source, text, -1, error) && run_compiler(argv, NULL, error) &&
              g_file_get_contents(object, &code, &size, error);
    g_unlink(source);
    g_unlink(object);
    g_rmdir(folder);
    return ok ? g_bytes_new_take(code, size) : NULL;
}

char *compile_version(GError **error)
{
    g_autofree char *output = NULL;
    if (!run_compiler((const char *[]){compiler(), "--version", NULL}, &output, error))
        return NULL;
    return g_strndup(output, strcspn(output, "\n"));
}
