#include "kernels/config.h"

#include "kernels/catalog.h"

#define NEAR_ESTIMATE 1.5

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
    if (variant->estimate_us) {
        g_autoptr(GArray) best =
            config_shortlist(family, (const Variant *[]){variant, NULL}, shape, target, 1);
        config = best->len ? g_array_index(best, Config, 0) : config;
    }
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
    g_autoptr(GArray) best = config_shortlist(family, catalog_variants(family), shape, target, 1);
    if (best->len) {
        *config = g_array_index(best, Config, 0);
        return true;
    }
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

typedef struct {
    double time_us;
    Config config;
} Guess;

static int by_guessed_time(gconstpointer a, gconstpointer b)
{
    double difference = ((const Guess *)a)->time_us - ((const Guess *)b)->time_us;
    return (difference > 0) - (difference < 0);
}

static void add_guesses(GArray *guesses, const Request *request, const Variant *variant)
{
    g_autoptr(GArray) configs = g_array_new(FALSE, FALSE, sizeof(Config));
    config_enumerate(variant, configs);
    for (guint i = 0; i < configs->len; i++) {
        Guess guess = {.config = g_array_index(configs, Config, i)};
        guess.time_us = variant->estimate_us(request, &guess.config);
        if (isfinite(guess.time_us))
            g_array_append_val(guesses, guess);
    }
}

GArray *config_shortlist(const Family *family, const Variant *const *variants, const Shape *shape,
                         const Target *target, int length)
{
    g_autoptr(GArray) guesses = g_array_new(FALSE, FALSE, sizeof(Guess));
    for (; *variants; variants++)
        if ((*variants)->estimate_us && !variant_unavailable(*variants, target))
            add_guesses(guesses, &(Request){family, shape, target, unbound}, *variants);
    g_array_sort(guesses, by_guessed_time);

    GArray *shortlist = g_array_new(FALSE, FALSE, sizeof(Config));
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    const Guess *first = (const Guess *)guesses->data;
    for (guint i = 0; i < guesses->len; i++) {
        const Variant *variant = first[i].config.variant;
        int of_variant = GPOINTER_TO_INT(g_hash_table_lookup(taken, variant));
        /* Estimates compare worst across variants, so each one that is near gets its chance. */
        if ((int)i < length ||
            (of_variant < length / 4 && first[i].time_us < NEAR_ESTIMATE * first->time_us)) {
            g_array_append_val(shortlist, first[i].config);
            g_hash_table_insert(taken, (gpointer)variant, GINT_TO_POINTER(of_variant + 1));
        }
    }
    return shortlist;
}
