#include "app/cli/tune_shapes.h"

#include "app/cli/output.h"
#include "kernels/catalog.h"
#include "kernels/model.h"
#include "kernels/shape.h"
#include "tuner/session.h"
#include "tuner/shape_list.h"

/* The family of the user's own kernels, if they are all of one. */
static const Family *family_of_own_code(void)
{
    const Family *found = NULL;
    for (const Family *const *family = catalog_families(); *family; family++)
        for (const Variant *const *variant = catalog_variants(*family); *variant; variant++) {
            if ((*variant)->users_own && found && found != *family)
                return NULL;
            found = (*variant)->users_own ? *family : found;
        }
    return found;
}

static bool add_typed(GArray *workloads, const Family *family, char **texts, GError **error)
{
    for (; *texts; texts++) {
        Workload workload = {.family = family};
        if (!family)
            return fail(error, "name the family before the shape %s; `kdeck list` shows them",
                        *texts);
        if (!shape_parse(family, *texts, &workload.shape, error))
            return false;
        g_array_append_val(workloads, workload);
    }
    return true;
}

static bool add_file(GArray *workloads, const Family *family, const char *path, GError **error)
{
    g_autoptr(ShapeList) list = shape_list_read(path, family, error);
    if (!list)
        return false;
    g_array_append_vals(workloads, list->workloads->data, list->workloads->len);
    EACH (const char, note, list->notes)
        output_message("%s", note);
    return true;
}

static GArray *read_tokens(const char *text, const Target *target, GError **error)
{
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int count = 0;
    const int64_t *usual = default_tokens(target, &count);
    if (!text)
        g_array_append_vals(tokens, usual, (guint)count);
    g_auto(GStrv) words = g_strsplit_set(text ? text : "", ", ", -1);
    for (char **word = words; *word; word++) {
        gint64 value = 0;
        if (!**word)
            continue;
        if (!g_ascii_string_to_signed(*word, 10, 1, G_MAXINT32, &value, NULL))
            return fail_null(error, "--tokens takes positive counts such as 1,16,1024, not '%s'",
                             *word);
        g_array_append_val(tokens, value);
    }
    return g_steal_pointer(&tokens);
}

static bool add_model(GArray *workloads, const Family *only, const ShapeOptions *options,
                      const Target *target, GError **error)
{
    Model model;
    Rank rank;
    if (!model_load(options->model, &model, error) ||
        (options->quant && !quant_parse(options->quant, &model.quant, error)))
        return false;
    if (!options->tp)
        return fail(error, "--model needs --tp N, the tensor-parallel degree (1 or more)");
    g_autoptr(GArray) tokens = model_rank(&model, options->tp, options->ep, &rank, error)
                                   ? read_tokens(options->tokens, target, error)
                                   : NULL;
    if (!tokens)
        return false;
    guint before = workloads->len;
    for (const Family *const *family = catalog_families(); *family; family++) {
        if (only ? *family != only : !model_runs(&model, *family))
            continue;
        g_autoptr(GArray) shapes =
            rank_shapes(&rank, *family, (int64_t *)tokens->data, (int)tokens->len);
        for (guint i = 0; i < shapes->len; i++)
            g_array_append_val(workloads,
                               ((Workload){.family = *family,
                                           .shape = g_array_index(shapes, LayerShape, i).shape}));
    }
    return workloads->len > before ||
           fail(error, "%s has no shapes for %s", model.name, only ? only->name : "any family");
}

GArray *tune_shapes(const Invocation *invocation, const ShapeOptions *options, const Target *target,
                    GError **error)
{
    char **texts = invocation->args;
    const Family *family = family_of_own_code();
    bool names_family = *texts && g_ascii_isalpha(**texts) && !strchr(*texts, '=');
    if (names_family && !(family = catalog_family(*texts++, error)))
        return NULL;
    if (!options->model && (options->tp || options->ep != 1 || options->quant || options->tokens))
        return fail_null(error,
                         "--tp, --ep, --quant and --tokens refine --model, which is missing");

    g_autoptr(GArray) workloads = g_array_new(FALSE, FALSE, sizeof(Workload));
    if (!add_typed(workloads, family, texts, error) ||
        (options->file && !add_file(workloads, family, options->file, error)) ||
        (options->model && !add_model(workloads, family, options, target, error)))
        return NULL;
    if (workloads->len == 0)
        return fail_null(error,
                         "nothing to tune: give shapes, --shapes FILE, or --model NAME --tp N");
    return g_steal_pointer(&workloads);
}
