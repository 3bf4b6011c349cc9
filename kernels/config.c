#include "kernels/config.h"

#include "kernels/catalog.h"

/* Where the buffers lie makes no difference to whether a config applies. */
static const Address unbound[MAX_BUFFERS];

char *config_text(const Config *config)
{
    GString *text = g_string_new(config->variant->name);
    for (int i = 0; i < variant_param_count(config->variant); i++)
        g_string_append_printf(text, "%c%s=%d", i ? ',' : ':', config->variant->params[i].name,
                               config->value[i]);
    return g_string_free(text, FALSE);
}

Config config_default(const Family *family, const Variant *variant, const Shape *shape,
                      const Target *target)
{
    Config config = {.variant = variant};
    for (int i = 0; i < variant_param_count(variant); i++)
        config.value[i] = variant->params[i].values[0];
    if (variant->choose)
        variant->choose(&(Request){family, shape, target, unbound}, &config);
    return config;
}

static bool parse_value(const Param *param, const char *text, int *value, GError **error)
{
    gint64 number = 0;
    bool is_number = g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &number, NULL);
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (int i = 0; i < param->value_count; i++) {
        if (is_number && param->values[i] == number) {
            *value = param->values[i];
            return true;
        }
        g_string_append_printf(allowed, "%s%d", i ? ", " : "", param->values[i]);
    }
    return fail(error, "%s cannot be '%s'; it takes %s", param->name, text, allowed->str);
}

static bool parse_setting(const char *setting, Config *config, GError **error)
{
    const Variant *variant = config->variant;
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    if (!sides[1])
        return fail(error, "'%s' is not of the form parameter=value", setting);
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < variant_param_count(variant); i++) {
        if (g_ascii_strcasecmp(variant->params[i].name, g_strstrip(sides[0])) == 0)
            return parse_value(&variant->params[i], g_strstrip(sides[1]), &config->value[i], error);
        g_string_append_printf(names, "%s%s", i ? ", " : "", variant->params[i].name);
    }
    return fail(error, "%s has no parameter '%s'; it has %s", variant->name, sides[0],
                names->len ? names->str : "none");
}

bool config_parse(const Family *family, const Shape *shape, const Target *target, const char *text,
                  Config *config, GError **error)
{
    g_auto(GStrv) parts = g_strsplit_set(text, ":,", -1);
    const Variant *variant = catalog_variant(family, parts[0] ? g_strstrip(parts[0]) : "", error);
    if (!variant)
        return false;
    *config = config_default(family, variant, shape, target);
    for (char **setting = parts + 1; *setting; setting++)
        if (*g_strstrip(*setting) && !parse_setting(*setting, config, error))
            return false;
    return true;
}

Plan *config_plan(const Request *request, const Config *config, GError **error)
{
    const char *reason = variant_unavailable(config->variant, request->target);
    if (reason)
        return fail_null(error, "%s", reason);
    g_autoptr(Plan) plan = plan_new();
    return config->variant->plan(request, config, plan, error) ? g_steal_pointer(&plan) : NULL;
}

bool config_applies(const Family *family, const Config *config, const Shape *shape,
                    const Target *target, GError **error)
{
    g_autoptr(Plan) plan = config_plan(&(Request){family, shape, target, unbound}, config, error);
    return plan != NULL;
}

bool config_preferred(const Family *family, const Shape *shape, const Target *target,
                      Config *config, GError **error)
{
    g_autoptr(GError) reason = NULL;
    for (const Variant *const *variant = catalog_variants(family); *variant; variant++) {
        if ((*variant)->peer)
            continue;
        g_clear_error(&reason);
        *config = config_default(family, *variant, shape, target);
        if (config_applies(family, config, shape, target, &reason))
            return true;
    }
    return fail(error, "no variant of %s can run this shape on %s: %s", family->name, target->arch,
                reason ? reason->message : "it has no variants");
}

void config_enumerate(const Variant *variant, GArray *configs)
{
    int count = variant_param_count(variant);
    int64_t combinations = 1;
    for (int i = 0; i < count; i++)
        combinations *= variant->params[i].value_count;
    for (int64_t number = 0; number < combinations; number++) {
        Config config = {.variant = variant};
        int64_t digits = number;
        for (int i = count - 1; i >= 0; i--) {
            config.value[i] = variant->params[i].values[digits % variant->params[i].value_count];
            digits /= variant->params[i].value_count;
        }
        g_array_append_val(configs, config);
    }
}
