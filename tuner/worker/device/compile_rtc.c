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

static GBytes *take_code(hiprtcProgram program, const Unit *unit, GError **error)
{
    const char *symbol = NULL;
    bool mangled = !unit->built_in &&
                   hiprtcGetLoweredName(program, unit->entry, &symbol) == HIPRTC_SUCCESS &&
                   symbol && !g_str_equal(symbol, unit->entry);
    g_autofree char *last_line = mangled ? g_strconcat("\n", symbol, NULL) : g_strdup("");
    size_t size = 0;
    hiprtcResult status = hiprtcGetCodeSize(program, &size);
    g_autofree char *code = g_malloc(size + strlen(last_line) + 1);
    if (status == HIPRTC_SUCCESS)
        status = hiprtcGetCode(program, code);
    if (status != HIPRTC_SUCCESS)
        return fail_null(error, "the compiler gave no code: %s", hiprtcGetErrorString(status));
    size = (size_t)(g_stpcpy(code + size, last_line) - code);
    return g_bytes_new_take(g_steal_pointer(&code), size);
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
