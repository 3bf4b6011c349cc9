#include "kernels/user/copy.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/source.h"
#include "kernels/user/loose_plan.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static bool make_plan(LoosePlan *loose, const Request *request, const Config *config,
                      GError **error)
{
    return loose_plan_make(loose, request->family, request->shape, request->target, config, error);
}

char *copy_source_text(const Request *request, const Config *config, GError **error)
{
    if (config->variant->in_python)
        return source_read(config->variant->source, error);
    g_auto(LoosePlan) loose = {0};
    if (!make_plan(&loose, request, config, error))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach (loose.plan->steps, index, step) {
        const char *source = json_get_text(step, "source");
        if (!*source || !g_hash_table_add(shown, (gpointer)source))
            continue;
        g_autofree char *whole = source_whole(source, SOURCE_FOR_READER, error);
        if (!whole)
            return NULL;
        g_autofree char *defines = source_defines(json_get_text(step, "defines"));
        g_string_append_printf(text, "%s/* %s */\n%s\n%s", text->len ? "\n" : "", source, defines,
                               whole);
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

static void append_params(GString *text, const Config *config)
{
    for (int i = 0; i < variant_param_count(config->variant); i++) {
        const Param *param = &config->variant->params[i];
        g_string_append_printf(text, "// kdeck: param %s = %d", param->name, config->value[i]);
        for (int other = 0; other < param->value_count; other++)
            if (param->values[other] != config->value[i])
                g_string_append_printf(text, ", %d", param->values[other]);
        g_string_append_printf(text, " // %s\n", param->help);
    }
}

/* False for an address that a declaration has no words for. */
static bool append_address(GString *text, const LoosePlan *loose, const json_t *json)
{
    LooseAddress address = loose_plan_address(loose, json);
    if (address.space == SPACE_BUFFERS)
        g_string_append(text, address.buffer);
    else
        g_string_append(text, address.space == SPACE_WORK       ? "work"
                              : address.space == SPACE_COUNTERS ? "counters"
                                                                : "0");
    return address.offset == 0;
}

static bool append_launch(GString *text, const LoosePlan *loose, const json_t *step)
{
    g_auto(GStrv) settings = g_strsplit(json_get_text(step, "defines"), " ", -1);
    bool sayable = true;
    for (char **setting = settings; *setting; setting++) {
        g_auto(GStrv) sides = g_strsplit(*setting, "=", 2);
        if (!sides[0])
            continue;
        sayable &=
            sides[1] && g_ascii_string_to_signed(sides[1], 10, G_MININT64, G_MAXINT64, NULL, NULL);
        g_string_append_printf(text, " *   define %s = %s\n", sides[0], sides[1] ? sides[1] : "");
    }
    g_autofree char *grid = loose_plan_dimensions(json_object_get(step, "grid"));
    g_autofree char *block = loose_plan_dimensions(json_object_get(step, "block"));
    g_string_append_printf(text, " *   launch %s<<<%s, %s, %lld>>>(", json_get_text(step, "entry"),
                           grid, block, json_get_integer(step, "shared_bytes"));
    size_t index = 0;
    json_t *arg = NULL;
    json_array_foreach (json_object_get(step, "args"), index, arg) {
        g_string_append(text, index ? ", " : "");
        if (json_is_integer(arg))
            g_string_append_printf(text, "%lld", json_integer_value(arg));
        else
            sayable &= json_is_array(arg) && append_address(text, loose, arg);
    }
    g_string_append(text, ")\n");
    return sayable;
}

/* The plan as statements, if they can say it: one launch, with no tensor map and no offset. */
static void append_own_launch(GString *text, const Request *request, const LoosePlan *loose)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (int i = 0; i < family_field_count(request->family); i++) {
        g_autofree char *value = shape_field_text(request->family, request->shape, i);
        g_string_append_printf(lines, "%s%s == %s", i ? " && " : " *   require ",
                               request->family->fields[i].name, value);
    }
    g_string_append_c(lines, '\n');
    const int64_t *bytes = loose->plan->space_bytes;
    if (bytes[SPACE_WORK])
        g_string_append_printf(lines, " *   workspace work = %" PRId64 "\n", bytes[SPACE_WORK]);
    if (bytes[SPACE_COUNTERS])
        g_string_append_printf(lines, " *   workspace counters = %" PRId64 "\n *   zero counters\n",
                               bytes[SPACE_COUNTERS]);
    if (json_array_size(loose->plan->steps) == 1 &&
        append_launch(lines, loose, json_array_get(loose->plan->steps, 0)))
        g_string_append_printf(
            text,
            " *\n * To launch it your own way, replace the `like` and `param` lines with these, "
            "each\n"
            " * after \"// kdeck:\". They are what `like` comes to for this shape on %s.\n *\n%s",
            request->target->arch, lines->str);
}

static char *copy_text(const Request *request, const Config *config, GError **error)
{
    const Variant *variant = config->variant;
    if (g_path_is_absolute(variant->source))
        return fail_null(error, "%s is not built in; its file is %s", variant->name,
                         variant->source);
    g_auto(LoosePlan) loose = {0};
    g_autofree char *code = make_plan(&loose, request, config, error)
                                ? source_whole(variant->source, SOURCE_FOR_READER, error)
                                : NULL;
    if (!code)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "// kdeck: family %s\n// kdeck: like %s\n", request->family->name,
                    variant->name);
    append_params(text, config);
    g_string_append_printf(
        text,
        "/*\n * A copy of %1$s, which gives it its grid, arguments and macros for any shape.\n"
        " * A `param` of your own becomes a macro, and is tuned with the rest.\n",
        variant->name);
    append_own_launch(text, request, &loose);
    g_string_append_printf(text, " */\n\n%s", code);
    return g_string_free(text, FALSE);
}

bool copy_write(const Request *request, const Config *config, const char *path, GError **error)
{
    g_autofree char *stem = g_path_get_basename(path);
    if (strrchr(stem, '.'))
        *strrchr(stem, '.') = '\0';
    const Variant *namesake = catalog_variant(request->family, stem, NULL);
    if (namesake && !namesake->users_own)
        return fail(
            error, "a variant is named after its file, and %s is taken; choose another name", stem);
    g_autofree char *text = copy_text(request, config, error);
    if (!text)
        return false;
    FILE *file = fopen(path, "wx");
    if (!file)
        return fail(error, "cannot create %s: %s", path, g_strerror(errno));
    bool written = fputs(text, file) >= 0;
    return (fclose(file) == 0 && written) ||
           fail(error, "cannot write %s: %s", path, g_strerror(errno));
}
