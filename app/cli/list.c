#include "app/cli/engine.h"
#include "app/cli/output.h"
#include "kernels/catalog.h"
#include "kernels/model.h"
#include "kernels/shape.h"
#include "kernels/user/python_packages.h"

#define DEFAULT_TP 8

static char *model_name;
static int tp = DEFAULT_TP;

static json_t *strings_to_json(const char *const *strings)
{
    json_t *list = json_array();
    for (; *strings; strings++)
        json_array_append_new(list, json_string(*strings));
    return list;
}

static json_t *family_to_json(const Family *family)
{
    json_t *fields = json_array();
    for (const Field *field = family->fields; field->name; field++)
        json_array_append_new(
            fields,
            json_pack("{ss ss so* so*}", "name", field->name, "help", field->help, "choices",
                      field->choices ? strings_to_json(field->choices) : NULL, "default",
                      field->choices        ? json_string(field->choices[0])
                      : field->default_size ? json_integer(field->default_size)
                                            : NULL));
    return json_pack("{ss ss so}", "name", family->name, "summary", family->summary, "fields",
                     fields);
}

static void list_families(bool as_json)
{
    if (as_json) {
        json_t *families = json_array();
        for (const Family *const *family = catalog_families(); *family; family++)
            json_array_append_new(families, family_to_json(*family));
        output_json(json_pack("{so}", "families", families));
        return;
    }
    OutputTable *table = output_table_new("family\tshape\tcomputes");
    for (const Family *const *family = catalog_families(); *family; family++) {
        g_autofree char *sizes = family_field_names(*family, family_size_count(*family), ",");
        output_table_row(table, "%s\t%s\t%s", (*family)->name, sizes, (*family)->summary);
    }
    output_table_finish(table);
}

static json_t *variant_to_json(const Family *family, const Variant *variant, const Target *target)
{
    json_t *params = json_array();
    for (int i = 0; i < variant_param_count(variant); i++) {
        const Param *param = &variant->params[i];
        json_t *values = json_array();
        for (int v = 0; v < param->value_count; v++)
            json_array_append_new(values, json_integer(param->values[v]));
        json_array_append_new(params, json_pack("{ss ss so}", "name", param->name, "help",
                                                param->help, "values", values));
    }
    const char *reason = variant_unavailable(variant, target);
    const Variant *stand_in = reason && !variant->peer ? catalog_stand_in(family, target) : NULL;
    return json_pack("{ss sb so sb so ss? so}", "name", variant->name, "peer", variant->peer,
                     "summary", json_text(variant->summary), "available", !reason, "reason",
                     json_text(reason), "stand_in", stand_in ? stand_in->name : NULL, "params",
                     params);
}

static json_t *shapes_to_json(const Family *family, const Rank *rank, const Target *target)
{
    int token_count = 0;
    const int64_t *tokens = default_tokens(target, &token_count);
    g_autoptr(GArray) shapes = rank_shapes(rank, family, tokens, token_count);
    json_t *list = json_array();
    for (guint i = 0; i < shapes->len; i++) {
        const LayerShape *layer = &g_array_index(shapes, LayerShape, i);
        g_autofree char *text = shape_text(family, &layer->shape);
        json_t *item = shape_to_json(family, &layer->shape);
        json_object_update_new(item, json_pack("{ss ss}", "text", text, "layer", layer->layer));
        json_array_append_new(list, item);
    }
    return list;
}

static char *describe_values(const json_t *values)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        g_string_append(text, i ? " " : "");
        if (json_is_string(value))
            g_string_append(text, json_string_value(value));
        else
            g_string_append_printf(text, "%lld", json_integer_value(value));
    }
    return g_string_free(text, FALSE);
}

/* Fields and parameters alike have a name, a help text and perhaps a list of values. */
static void print_settings(const char *headings, const json_t *settings, const char *values_key)
{
    if (json_array_size(settings) == 0)
        return;
    OutputTable *table = output_table_new(headings);
    for (size_t i = 0; i < json_array_size(settings); i++) {
        const json_t *setting = json_array_get(settings, i);
        g_autofree char *values = describe_values(json_object_get(setting, values_key));
        output_table_row(table, "  %s\t%s\t%s", json_get_text(setting, "name"), values,
                         json_get_text(setting, "help"));
    }
    output_table_finish(table);
}

static void print_family(const json_t *family, const Rank *rank, const Device *device)
{
    g_autofree char *title = device_title(device);
    output_line("%s: %s", json_get_text(family, "name"), json_get_text(family, "summary"));
    print_settings("  field\tchoices\tmeaning", json_object_get(family, "fields"), "choices");

    output_line("\nVariants on %s", title);
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(family, "variants"), index, item) {
        output_line("\n%s%s: %s", json_get_text(item, "name"),
                    json_get_flag(item, "peer") ? " (peer)" : "", json_get_text(item, "summary"));
        if (json_get_flag(item, "available"))
            print_settings("  parameter\tvalues\tmeaning", json_object_get(item, "params"),
                           "values");
        else if (json_get_flag(item, "peer"))
            output_line("  unavailable: %s", json_get_text(item, "reason"));
        else
            output_line("  unavailable: %s; %s stands in", json_get_text(item, "reason"),
                        *json_get_text(item, "stand_in") ? json_get_text(item, "stand_in")
                                                         : "nothing");
    }

    output_line("\nShapes of %s at TP%d", rank->model.name, rank->tp);
    OutputTable *table = output_table_new("  shape\tlayer");
    json_array_foreach (json_object_get(family, "shapes"), index, item)
        output_table_row(table, "  %s\t%s", json_get_text(item, "text"),
                         json_get_text(item, "layer"));
    output_table_finish(table);
}

static bool list_family(const Invocation *invocation, GError **error)
{
    const Family *family = catalog_family(invocation->args[0], error);
    Model model;
    Rank rank;
    if (!family || !model_load(model_name ? model_name : "glm5", &model, error) ||
        !model_rank(&model, tp, 1, &rank, error))
        return false;
    g_autoptr(Session) session = session_open(invocation->device, NULL, NULL, error);
    if (!session)
        return false;
    const Device *device = session_device(session);
    python_await_survey();
    json_t *variants = json_array();
    for (const Variant *const *variant = catalog_variants(family); *variant; variant++)
        json_array_append_new(variants, variant_to_json(family, *variant, &device->target));
    g_autoptr(json_t) json = family_to_json(family);
    json_object_update_new(json, json_pack("{so so}", "variants", variants, "shapes",
                                           shapes_to_json(family, &rank, &device->target)));
    if (invocation->json)
        output_json(g_steal_pointer(&json));
    else
        print_family(json, &rank, device);
    return true;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (invocation->arg_count > 1)
        return trouble(error, "list takes one family at most");
    if (invocation->arg_count == 1)
        return list_family(invocation, error) ? EXIT_FINE : EXIT_TROUBLE;
    list_families(invocation->json);
    return EXIT_FINE;
}

const Command list_command = {
    .name = "list",
    .arguments = "[FAMILY]",
    .summary = "List the families, or one family's variants and shapes",
    .options =
        (const GOptionEntry[]){
            {"model", 0, 0, G_OPTION_ARG_FILENAME, &model_name,
             "Whose shapes to list: a preset or a config.json (default: glm5)", "NAME"},
            {"tp", 0, 0, G_OPTION_ARG_INT, &tp, "The tensor-parallel degree (default: 8)", "N"},
            G_OPTION_ENTRY_NULL},
    .prints_json = true,
    .uses_device = true,
    .run = run,
};
