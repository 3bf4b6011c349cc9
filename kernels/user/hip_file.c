#include "kernels/user/hip_file.h"

#include "kernels/catalog.h"
#include "kernels/source.h"
#include "kernels/user/expression.h"
#include "kernels/user/script.h"

#define MAX_COMBINATIONS 20000

typedef struct {
    Variant variant;
    const Family *family;
    Param params[MAX_PARAMS + 1];
    GArray *statements;
    int launches;
} HipFile;

static void statement_clear(gpointer statement)
{
    g_free(((Statement *)statement)->text);
}

static void hip_file_free(HipFile *file)
{
    g_array_unref(file->statements);
    g_free(file);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(HipFile, hip_file_free)

static bool read_param(HipFile *file, Scanner *scanner, GError **error)
{
    int count = variant_param_count(&file->variant);
    g_autofree char *name = scanner_name(scanner);
    if (!name || !scanner_accept(scanner, "="))
        return fail(error, "expected param NAME = value, value, ...");
    if (count == MAX_PARAMS)
        return fail(error, "more than %d parameters", MAX_PARAMS);
    double combinations = 1;
    for (int i = 0; i < count; i++) {
        if (g_ascii_strcasecmp(file->params[i].name, name) == 0)
            return fail(error, "%s is declared twice", name);
        combinations *= file->params[i].value_count;
    }
    Param *param = &file->params[count];
    *param = (Param){.name = g_intern_string(name), .help = "declared in the file"};
    do {
        int64_t value = 0;
        if (!scanner_expression(scanner, &value, error))
            return false;
        if (param->value_count == MAX_PARAM_VALUES || value != (int)value)
            return fail(error, "a parameter takes up to %d values of 32 bits", MAX_PARAM_VALUES);
        param->values[param->value_count++] = (int)value;
    } while (scanner_accept(scanner, ","));
    if (combinations * param->value_count > MAX_COMBINATIONS)
        return fail(error, "the parameters make more than %d configs", MAX_COMBINATIONS);
    return scanner_expect_end(scanner, error);
}

static bool read_statement(HipFile *file, const char *text, int line, GError **error)
{
    g_autoptr(GHashTable) no_names = g_hash_table_new(g_str_hash, g_str_equal);
    Scanner scanner = {.at = text, .names = no_names};
    g_autofree char *word = scanner_name(&scanner);
    g_autofree char *keyword = g_ascii_strdown(word ? word : "", -1);
    if (g_str_equal(keyword, "param"))
        return read_param(file, &scanner, error);
    if (g_str_equal(keyword, "family")) {
        g_autofree char *name = scanner_name(&scanner);
        file->family = catalog_family(name ? name : "", error);
        return file->family && scanner_expect_end(&scanner, error);
    }
    file->launches += g_str_equal(keyword, "launch");
    g_array_append_val(file->statements, ((Statement){line, g_strdup(text)}));
    return true;
}

static bool read_declaration(HipFile *file, const char *text, GError **error)
{
    const char *path = file->variant.source;
    g_autoptr(GRegex) marker = g_regex_new("^\\s*//\\s*kdeck\\s*:(.*)", G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (int i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *statement =
            g_regex_match(marker, lines[i], 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        if (statement && !read_statement(file, statement, i + 1, error)) {
            g_prefix_error(error, "%s:%d: ", path, i + 1);
            return false;
        }
    }
    if (!file->family)
        return fail(error, "%s names no family; add a line such as: // kdeck: family silu_and_mul",
                    path);
    if (!file->launches)
        return fail(error,
                    "%s launches nothing; add a line such as: // kdeck: launch my_kernel<<<T, "
                    "256>>>(y, x, d)",
                    path);
    return script_check(file->family, &file->variant, error);
}

static const char *name_for(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    char *extension = strrchr(name, '.');
    if (extension && extension > name)
        *extension = '\0';
    return g_intern_string(g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.", '_'));
}

const Variant *hip_file_load(const char *path, const Family **family, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *text = source_read(absolute, error);
    if (!text)
        return NULL;
    g_autoptr(HipFile) file = g_new0(HipFile, 1);
    file->statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    g_array_set_clear_func(file->statements, statement_clear);
    file->variant = (Variant){.name = name_for(absolute),
                              .summary = g_intern_string(absolute),
                              .source = g_intern_string(absolute),
                              .params = file->params,
                              .users_own = true,
                              .data = file->statements,
                              .plan = script_plan};
    if (!read_declaration(file, text, error))
        return NULL;
    const Variant *namesake = catalog_variant(file->family, file->variant.name, NULL);
    if (namesake && !g_str_equal(namesake->source, absolute))
        return fail_null(error, "%s already has a variant named %s; rename %s", file->family->name,
                         namesake->name, path);
    if (family)
        *family = file->family;
    catalog_add_variant(file->family, &file->variant);
    return &g_steal_pointer(&file)->variant;
}
