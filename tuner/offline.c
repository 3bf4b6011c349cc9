#include "tuner/offline.h"

#include "kernels/target.h"
#include "kernels/user/loose_plan.h"
#include "store/tables/each.h"
#include "tuner/backend.h"
#include "tuner/layout.h"
#include "tuner/program.h"

#include <glib/gstdio.h>

/* Distributions number their LLVM tools. One that is too old for a GPU fails, and the next is
 * tried. */
enum { NEWEST_LLVM = 30, OLDEST_LLVM = 14 };

typedef struct {
    const char *backend;
    const char *program;
    const char *options[3];
    const char *root_variable, *root, *folder; /* where its SDK keeps it, if not on the PATH */
    const char *advice;
} Disassembler;

static const Disassembler disassemblers[] = {
    {"hip",
     "llvm-objdump",
     {"-d", "-C"},
     "ROCM_PATH",
     "/opt/rocm",
     "llvm/bin",
     "llvm-objdump, from ROCm or from a recent llvm package"},
    {"cuda",
     "nvdisasm",
     {"-c"},
     "CUDA_PATH",
     "/usr/local/cuda",
     "bin",
     "nvdisasm, from the CUDA toolkit"},
    {"cpu", "objdump", {"-d", "-C"}, NULL, NULL, NULL, "objdump, from binutils"},
};

static const Backend *backend_of(const Device *device)
{
    const Backend *backend = backends;
    while (backend[1].name && !g_str_has_prefix(device->id, backend->name))
        backend++;
    return backend;
}

bool offline_device(const char *arch, Device *device, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(arch, -1);
    if (!g_regex_match_simple("^(gfx[0-9a-f]{3,4}|sm_\\d{2,3}[af]?)\\z", lower, G_REGEX_RAW, 0))
        return fail(error, "'%s' is not an architecture such as gfx942 or sm_90a", arch);
    *device = (Device){.target = target_for_arch(lower)};
    g_strlcpy(device->id, *lower == 'g' ? "hip" : "cuda", sizeof device->id);
    const char *missing = backend_of(device)->why_not_built;
    return !*missing || fail(error, "%s", missing);
}

/* They share their cache with the device's sessions. */
static Compilers *offline_compilers(const Device *device, GError **error)
{
    return compilers_new(backend_of(device)->name, device->target.arch, device->versions, error);
}

char *offline_plan_hash(const Device *device, const Workload *workload, const Config *config,
                        GError **error)
{
    Problem problem = {.shape = workload->shape, .target = device->target};
    workload->family->describe(workload->family, &problem);
    Layout layout = layout_buffers(problem.buffers);
    Address buffers[MAX_BUFFERS] = {0};
    for (int i = 0; i < layout.count; i++)
        buffers[i] = (Address){SPACE_BUFFERS, layout.placements[i].offset};
    g_autoptr(Plan) plan = config_plan(
        &(Request){workload->family, &workload->shape, &device->target, buffers}, config, error);
    g_autoptr(Compilers) compilers = plan ? offline_compilers(device, error) : NULL;
    g_autoptr(Program) program = compilers ? program_new(compilers, plan, error) : NULL;
    return program ? g_strdup(program->key) : NULL;
}

static GStrv candidates(const Disassembler *tool)
{
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    if (tool->root) {
        const char *root = g_getenv(tool->root_variable);
        g_autofree char *own =
            g_build_filename(root ? root : tool->root, tool->folder, tool->program, NULL);
        g_strv_builder_add(programs, own);
    }
    for (int version = NEWEST_LLVM;
         g_str_has_prefix(tool->program, "llvm") && version >= OLDEST_LLVM; version--) {
        g_autofree char *numbered = g_strdup_printf("%s-%d", tool->program, version);
        g_strv_builder_add(programs, numbered);
    }
    g_strv_builder_add(programs, tool->program);
    return g_strv_builder_end(programs);
}

static char *disassemble_file(const Disassembler *tool, const char *path, GError **error)
{
    g_auto(GStrv) names = candidates(tool);
    g_autofree char *complaint = NULL;
    for (char **name = names; *name; name++) {
        g_autofree char *program = g_find_program_in_path(*name);
        g_autofree char *listing = NULL;
        g_autofree char *messages = NULL;
        const char *argv[] = {program, path, tool->options[0], tool->options[1], NULL};
        int status = 0;
        if (!program || !g_spawn_sync(NULL, (char **)argv, NULL, 0, NULL, NULL, &listing, &messages,
                                      &status, NULL))
            continue;
        if (status == 0) /* the first lines name the file in the cache */
            return g_utf8_make_valid(
                strstr(listing, "Disassembly") ? strstr(listing, "Disassembly") : listing, -1);
        if (!complaint)
            complaint = g_strdup_printf("%s failed: %.300s", program, g_strstrip(messages));
    }
    return fail_null(error, "%s; install %s", complaint ? complaint : "there is no disassembler",
                     tool->advice);
}

static bool append_listings(GString *text, const Device *device, const Program *program,
                            GError **error)
{
    const Disassembler *tool = disassemblers;
    while (!g_str_equal(tool->backend, backend_of(device)->name))
        tool++;
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    EACH (Build, build, program->builds) {
        if (!g_hash_table_add(shown, build))
            continue;
        g_autofree char *listing = disassemble_file(tool, build_path(build), error);
        if (!listing)
            return false;
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", listing);
    }
    return true;
}

char *offline_disassemble(const Device *device, const Workload *workload, const Config *config,
                          const Cancel *cancel, GError **error)
{
    g_auto(LoosePlan) loose = {0};
    if (!loose_plan_make(&loose, workload->family, &workload->shape, &device->target, config,
                         error))
        return NULL;
    g_autoptr(Compilers) compilers = offline_compilers(device, error);
    g_autoptr(Program) program = compilers ? program_new(compilers, loose.plan, error) : NULL;
    if (!program)
        return NULL;
    GString *text = g_string_new(NULL);
    bool ok = program_wait(program, cancel, error) && append_listings(text, device, program, error);
    /* hiprtc dies on an architecture that is newer than itself. */
    if (!ok && error && !*device->versions && strstr((*error)->message, "the compiler crashed"))
        g_prefix_error(error, "this compiler may be too old for %s: ", device->target.arch);
    /* Without a device the compiler's release is unknown, so its code must not be found again. */
    if (!*device->versions)
        EACH (const Build, build, program->builds)
            g_unlink(build_path(build));
    return g_string_free(text, !ok);
}
