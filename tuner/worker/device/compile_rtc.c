/* Compiles with hiprtc, or with NVRTC by the same names. */
#include "tuner/worker/device/compile.h"
#include "tuner/worker/device/vendor.h"

#include <dlfcn.h>
#include <stdlib.h>

#ifdef KDECK_CUDA
#define ARCH_OPTION "--gpu-architecture="
#define OPTIONS "-std=c++17"
#else
#define ARCH_OPTION "--offload-arch="
#define OPTIONS "-std=c++17", "-O3"
#endif

static void report_log(hiprtcProgram program, hiprtcResult status, GError **error)
{
    size_t size = 0;
    hiprtcGetProgramLogSize(program, &size);
    g_autofree char *log = g_malloc0(size + 1);
    if (size)
        hiprtcGetProgramLog(program, log);
    (void)fail(error, "%s", *g_strstrip(log) ? log : hiprtcGetErrorString(status));
}

/* hiprtc 5 cannot lower a name that is a macro, but it lists a descriptor for each kernel. */
static char *sole_mangled_kernel(const GString *code)
{
    g_autoptr(GRegex) descriptor = g_regex_new("_Z\\w+(?=\\.kd)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *symbol = NULL;
    g_regex_match_full(descriptor, code->str, (gssize)code->len, 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        if (symbol && !g_str_equal(symbol, found))
            return NULL;
        if (!symbol)
            symbol = g_steal_pointer(&found);
    }
    return g_steal_pointer(&symbol);
}

static void append_symbol(GString *code, hiprtcProgram program, const char *entry)
{
    const char *lowered = NULL;
    bool known =
        hiprtcGetLoweredName(program, entry, &lowered) == HIPRTC_SUCCESS && lowered && *lowered;
    g_autofree char *symbol = known ? g_strdup(lowered) : sole_mangled_kernel(code);
    if (symbol && !g_str_equal(symbol, entry))
        g_string_append_printf(code, "\n%s", symbol);
}

static GBytes *take_code(hiprtcProgram program, const Unit *unit, GError **error)
{
    size_t size = 0;
    hiprtcResult status = hiprtcGetCodeSize(program, &size);
    g_autoptr(GString) code = g_string_set_size(g_string_new(NULL), size);
    if (status == HIPRTC_SUCCESS)
        status = hiprtcGetCode(program, code->str);
    if (status != HIPRTC_SUCCESS)
        return fail_null(error, "the compiler gave no code: %s", hiprtcGetErrorString(status));
    if (!unit->built_in)
        append_symbol(code, program, unit->entry);
    return g_string_free_to_bytes(g_steal_pointer(&code));
}

static GBytes *compile(const Unit *unit, bool without_header, GError **error)
{
    hiprtcProgram program = NULL;
    hiprtcResult status = hiprtcCreateProgram(&program, unit->text, "kernel.hip", 0, NULL, NULL);
    if (status != HIPRTC_SUCCESS)
        return fail_null(error, "the compiler refused the source: %s",
                         hiprtcGetErrorString(status));
    if (!unit->built_in)
        hiprtcAddNameExpression(program, unit->entry);
    g_autofree char *arch = g_strconcat(ARCH_OPTION, unit->arch, NULL);
    /* Without -nogpuinc, newer releases would read the host's C++ headers instead of hiprtc's. */
    const char *options[] = {arch, OPTIONS, "--hiprtc-no-builtin-header", "-nogpuinc"};
    int count = (int)G_N_ELEMENTS(options) - (without_header ? 0 : 2);
    status = hiprtcCompileProgram(program, count, options);
    GBytes *code = NULL;
    if (status == HIPRTC_SUCCESS)
        code = take_code(program, unit, error);
    else
        report_log(program, status, error);
    hiprtcDestroyProgram(&program);
    return code;
}

GBytes *compile_unit(const Unit *unit, GError **error)
{
#ifndef KDECK_CUDA
    /* Most of a small compile goes on reading hiprtc's header, which kdeck's kernels do not need.
     * Releases before 6.3 refuse to leave it out, and AMD may drop the option again. */
    static bool refused;
    if (unit->built_in && !refused) {
        GBytes *code = compile(unit, true, NULL);
        if (!code)
            refused = (code = compile(unit, false, error)) != NULL;
        return code;
    }
#endif
    return compile(unit, false, error);
}

/* hiprtcVersion gives 9.0 in every release; the library's file name tells them apart. */
char *compile_version(GError **error)
{
    Dl_info library;
    g_autofree char *path =
        dladdr((void *)hiprtcCompileProgram, &library) ? realpath(library.dli_fname, NULL) : NULL;
    return path ? g_path_get_basename(path)
                : fail_null(error, "cannot find the compiler's library");
}
