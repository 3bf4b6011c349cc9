/* Compiles a kernel into a shared object with the host's C++ compiler, since HIP is C++. */
#include "kernels/target.h"
#include "tuner/worker/device/compile.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

/* Spreads an array of argument pointers over the kernel's parameters. Braces fix the order. */
#define SPREAD                                                                                     \
    "struct KdeckCall { template <class F, class... A> KdeckCall(F f, A... a) { f(a...); } };\n"   \
    "template <class... A> static void kdeck_spread(void (*f)(A...), void **args)\n"               \
    "{ KdeckCall{f, *(A *)*args++...}; }\n"

#define TRAMPOLINE                                                                                 \
    "\n#line 1 \"launch\"\n"                                                                       \
    "extern \"C\" void kdeck_entry(void **kdeck_args) { kdeck_spread(%s, kdeck_args); }\n"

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

/* No macro can turn an array's declaration into a pointer to the block's dynamic shared memory. */
static char *bind_dynamic_shared(const char *text)
{
    g_autoptr(GRegex) declaration = g_regex_new(
        "\\b(?:extern\\b([ \\w()]*?)__shared__|__shared__\\s+extern)\\b([^;\\[]*?)(\\w+)"
        "\\s*\\[\\s*\\]((?:\\[[^\\]]*\\])*)[^;]*;",
        0, 0, NULL);
    return g_regex_replace(
        declaration, text, -1, 0,
        "static thread_local \\1\\2 (*\\3)\\4 = (decltype(\\3))kdeck_place_shared();", 0, NULL);
}

/* A file in memory, since a compiler that is killed would leave one on disk behind. */
static char *scratch_path(int *descriptor)
{
    if (*descriptor < 0)
        *descriptor = memfd_create("kdeck-compile", MFD_CLOEXEC);
    return g_strdup_printf("/proc/%d/fd/%d", getpid(), *descriptor);
}

GBytes *compile_unit(const Unit *unit, GError **error)
{
    static int source_file = -1;
    static int object_file = -1;
    g_autofree char *source = scratch_path(&source_file);
    g_autofree char *object = scratch_path(&object_file);
    g_autofree char *bound = bind_dynamic_shared(unit->text);
    g_autofree char *text =
        g_strdup_printf("#define KDECK_CPU\n#define LANES %d\n" SPREAD "%s" TRAMPOLINE,
                        target_for_arch(unit->arch).lanes, bound, unit->entry);
    /* The worker has libc and libm loaded, so only the compiler's helpers are linked. */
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
                          "-xc++",
                          source,
                          "-lgcc",
                          NULL};
    char *code = NULL;
    gsize size = 0;
    if (ftruncate(source_file, 0) != 0 || pwrite(source_file, text, strlen(text), 0) < 0)
        return fail_null(error, "cannot hand the source to the compiler: %s", g_strerror(errno));
    bool ok = run_compiler(argv, NULL, error) && g_file_get_contents(object, &code, &size, error);
    return ok ? g_bytes_new_take(code, size) : NULL;
}

char *compile_version(GError **error)
{
    g_autofree char *output = NULL;
    if (!run_compiler((const char *[]){compiler(), "--version", NULL}, &output, error))
        return NULL;
    return g_strndup(output, strcspn(output, "\n"));
}
