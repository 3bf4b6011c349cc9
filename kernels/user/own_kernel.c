#include "kernels/user/own_kernel.h"

#include "kernels/catalog.h"
#include "kernels/config.h"
#include "kernels/user/declaration.h"
#include "kernels/user/hip_file.h"

/* The variant that a file is launched like. `like` is the one statement of its script. */
static const Variant *model_of(const Family *family, const Variant *variant, GError **error)
{
    const Declaration *declaration = variant->data;
    Scanner scanner = {.at = g_array_index(declaration->script, Statement, 0).rest};
    g_autofree char *name = scanner_name(&scanner);
    const Variant *model = scanner_expect_end(&scanner, error)
                               ? catalog_variant(family, name ? name : "", error)
                               : NULL;
    if (model && g_path_is_absolute(model->source))
        return fail_null(error, "%s is not one of kdeck's own kernels", model->name);
    return model;
}

static int param_number(const Variant *variant, const char *name)
{
    for (int i = 0; i < variant_param_count(variant); i++)
        if (g_ascii_strcasecmp(variant->params[i].name, name) == 0)
            return i;
    return -1;
}

/* The model's config with the file's values. A parameter that the file leaves out has its first. */
static Config as_model(const Request *request, const Config *config)
{
    const Variant *model = model_of(request->family, config->variant, NULL);
    g_assert(model); /* the file would not have loaded */
    Config modelled = {.variant = model};
    for (int i = 0; i < variant_param_count(model); i++) {
        int number = param_number(config->variant, model->params[i].name);
        modelled.value[i] = number >= 0 ? config->value[number] : model->params[i].values[0];
    }
    return modelled;
}

/* The model's plan, with the file in place of the model's, and the file's own parameters defined.
 */
static bool plan_like(const Request *request, const Config *config, Plan *plan, GError **error)
{
    const Variant *variant = config->variant;
    Config modelled = as_model(request, config);
    const Variant *model = modelled.variant;
    g_autoptr(GString) own = g_string_new(NULL);
    for (int i = 0; i < variant_param_count(variant); i++)
        if (param_number(model, variant->params[i].name) < 0)
            g_string_append_printf(own, " %s=%d", variant->params[i].name, config->value[i]);
    size_t first = json_array_size(plan->steps);
    if (!model->plan(request, &modelled, plan, error))
        return false;
    for (size_t i = first; i < json_array_size(plan->steps); i++) {
        json_t *step = json_array_get(plan->steps, i);
        if (!g_str_equal(json_get_text(step, "source"), model->source))
            continue;
        g_autofree char *defines = g_strconcat(json_get_text(step, "defines"), own->str, NULL);
        json_object_set_new(step, "source", json_text(variant->source));
        json_object_set_new(step, "defines", json_string(defines));
    }
    return true;
}

static bool takes_value(const Param *param, int value)
{
    for (int i = 0; i < param->value_count; i++)
        if (param->values[i] == value)
            return true;
    return false;
}

/* The file's first values, unless they cannot run the shape; then the model's choice. */
static void choose_like(const Request *request, Config *config)
{
    if (config_applies(request->family, config, request->shape, request->target, NULL))
        return;
    const Variant *model = model_of(request->family, config->variant, NULL);
    Config chosen = config_default(request->family, model, request->shape, request->target);
    for (int i = 0; i < variant_param_count(config->variant); i++) {
        const Param *param = &config->variant->params[i];
        int number = param_number(model, param->name);
        if (number >= 0 && takes_value(param, chosen.value[number]))
            config->value[i] = chosen.value[number];
    }
}

/* The file's first values come first, as its default, wherever they can run. */
static double estimate_like(const Request *request, const Config *config)
{
    bool first_values = true;
    for (int i = 0; i < variant_param_count(config->variant); i++)
        first_values &= config->value[i] == config->variant->params[i].values[0];
    if (first_values &&
        config_applies(request->family, config, request->shape, request->target, NULL))
        return 0;
    Config modelled = as_model(request, config);
    return modelled.variant->estimate_us(request, &modelled);
}

/* The model's plan runs in this process, so it gets only values that it was written for. */
static bool adopt_model(Variant *variant, const Family *family, GError **error)
{
    const Variant *model = model_of(family, variant, error);
    if (!model)
        return false;
    for (const Param *param = variant->params;
         param < variant->params + variant_param_count(variant); param++) {
        int number = param_number(model, param->name);
        for (int i = 0; number >= 0 && i < param->value_count; i++)
            if (!takes_value(&model->params[number], param->values[i]))
                return fail(error, "%s cannot launch with %s=%d; kdeck list %s shows its values",
                            model->name, param->name, param->values[i], family->name);
    }
    if (variant->plan == plan_like && !model->estimate_us != !variant->estimate_us)
        return fail(error, "its families do not share one variant named %s", model->name);
    variant->plan = plan_like;
    variant->needs |= model->needs;
    variant->choose = model->estimate_us ? NULL : choose_like;
    variant->estimate_us = model->estimate_us ? estimate_like : NULL;
    return true;
}

static const Variant *load_like(const char *path, const GArray *statements, const Statement *like,
                                const Family **family, GError **error)
{
    g_autoptr(Declaration) declaration = declaration_new(path);
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        if (statement != like && !declaration_add(declaration, statement, error))
            return NULL;
        if (declaration->script->len)
            return fail_null(error,
                             "%s:%d: a file with `like` takes only family, param and summary", path,
                             statement->line);
    }
    if (!declaration_check(declaration, error) || !declaration_add(declaration, like, error))
        return NULL;
    for (guint i = 0; i < declaration->families->len; i++)
        if (!adopt_model(&declaration->variant, declaration->families->pdata[i], error)) {
            g_prefix_error(error, "%s:%d: ", path, like->line);
            return NULL;
        }
    if (family)
        *family = declaration->families->pdata[0];
    return declaration_publish(g_steal_pointer(&declaration));
}

const Variant *own_kernel_load(const char *path, const Family **family, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GArray) statements = statements_read(absolute, "//", error);
    if (!statements)
        return NULL;
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        if (g_str_equal(statement->keyword, "like"))
            return load_like(absolute, statements, statement, family, error);
    }
    return hip_file_load(path, family, error);
}
