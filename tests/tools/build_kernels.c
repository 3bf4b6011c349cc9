/*
 * build_kernels BACKEND ARCH FAMILY VARIANT|all SHAPE...
 * Compiles the default config of each variant that applies, and the check and floor kernels, for a
 * target that this machine need not have. Prints a line of JSON for each. The backend "none" prints
 * each kernel's source instead.
 */
#include "kernels/catalog.h"
#include "kernels/config.h"
#include "kernels/shape.h"
#include "kernels/source.h"
#include "kernels/target.h"
#include "tuner/program.h"
#include "tuner/service_plans.h"

#include <stdio.h>

static void add_plans(GPtrArray *plans, GPtrArray *names, const Family *family, const char *wanted,
                      const Shape *shape, const Target *target)
{
    Problem problem = {.shape = *shape, .target = *target};
    family->describe(family, &problem);
    Layout layout = layout_buffers(problem.buffers);
    Address buffers[MAX_BUFFERS] = {0};
    for (const Variant *const *variant = family->variants; *variant; variant++) {
        if (!g_str_equal(wanted, "all") && !g_str_equal(wanted, (*variant)->name))
            continue;
        Config config = config_default(family, *variant, shape, target);
        Plan *plan = config_plan(&(Request){family, shape, target, buffers}, &config, NULL);
        if (plan) {
            g_ptr_array_add(plans, plan);
            g_ptr_array_add(names, config_text(&config));
        }
    }
    g_ptr_array_add(plans, check_plan(&layout, target));
    g_ptr_array_add(names, g_strdup("check"));
    g_ptr_array_add(
        plans, floor_plan(&layout, &(Work){.bytes_read = 2048, .bytes_written = 1024}, target, 0));
    g_ptr_array_add(names, g_strdup("floor"));
}

static void print_steps(const char *name, const Plan *plan, bool with_text)
{
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach (plan->steps, index, step) {
        if (!json_object_get(step, "source"))
            continue;
        g_autofree char *text = with_text ? source_unit(json_get_text(step, "source"),
                                                        json_get_text(step, "defines"), NULL)
                                          : NULL;
        json_object_update_new(step, json_pack("{ss ss?}", "config", name, "text", text));
        json_dumpf(step, stdout, JSON_COMPACT);
        putchar('\n');
    }
}

static bool compile_all(const char *backend, const char *arch, const GPtrArray *plans,
                        const GPtrArray *names, GError **error)
{
    g_autoptr(Compilers) compilers = compilers_new(backend, arch, "test", error);
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
    for (guint i = 0; compilers && i < plans->len; i++)
        g_ptr_array_add(programs, program_new(compilers, plans->pdata[i], NULL));
    for (guint i = 0; i < programs->len; i++)
        if (!program_wait(programs->pdata[i], NULL, error)) {
            g_prefix_error(error, "%s: ", (const char *)names->pdata[i]);
            return false;
        }
    return compilers != NULL;
}

static bool build(char **args, GError **error)
{
    Target target = target_for_arch(args[1]);
    const Family *family = catalog_family(args[2], error);
    g_autoptr(GPtrArray) plans = g_ptr_array_new_with_free_func((GDestroyNotify)plan_free);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (char **text = args + 4; *text; text++) {
        Shape shape;
        if (!family || !shape_parse(family, *text, &shape, error))
            return false;
        add_plans(plans, names, family, args[3], &shape, &target);
    }
    bool compiles = !g_str_equal(args[0], "none");
    if (compiles && !compile_all(args[0], target.arch, plans, names, error))
        return false;
    for (guint i = 0; i < plans->len; i++)
        print_steps(names->pdata[i], plans->pdata[i], !compiles);
    return true;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc > 5 && build(argv + 1, &error))
        return 0;
    fprintf(stderr, "%s\n",
            error ? error->message
                  : "usage: build_kernels BACKEND ARCH FAMILY VARIANT|all SHAPE...");
    return 1;
}
