#include "kernels/user/declaration.h"

#include "kernels/catalog.h"
#include "kernels/source.h"
#include "kernels/user/script.h"

#define MAX_COMBINATIONS 20000

static void statement_clear(gpointer statement)
{
    g_free(((Statement *)statement)->keyword);
    g_free(((Statement *)statement)->rest);
}

static GArray *statements_new(void)
{
    GArray *statements = g_array_new(FALSE, FALSE, sizeof(Statement));
    g_array_set_clear_func(statements, statement_clear);
    return statements;
}

GArray *statements_read(const char *path, const char *comment, GError **error)
{
    g_autofree char *text = source_read(path, error);
    if (!text)
        return NULL;
    g_autofree char *pattern = g_strconcat("^\\s*", comment, "\\s*kdeck\\s*:\\s*(\\w*)(.*)", NULL);
    g_autoptr(GRegex) marker = g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GArray *statements = statements_new();
    for (int i = 0; lines[i]; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(marker, lines[i], 0, &match))
            continue;
        g_autofree char *keyword = g_match_info_fetch(match, 1);
        Statement statement = {i + 1, g_ascii_strdown(keyword, -1), g_match_info_fetch(match, 2)};
        g_array_append_val(statements, statement);
    }
    return statements;
}

static const char *name_for(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    char *extension = strrchr(name, '.');
    if (extension && extension > name)
        *extension = '\0';
    return g_intern_string(g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.", '_'));
}

Declaration *declaration_new(const char *path)
{
    Declaration *declaration = g_new(Declaration, 1);
    *declaration = (Declaration){.variant = {.name = name_for(path),
                                             .summary = g_intern_string(path),
                                             .source = g_intern_string(path),
                                             .params = declaration->params,
                                             .users_own = true,
                                             .data = declaration,
                                             .plan = script_plan},
                                 .families = g_ptr_array_new(),
                                 .script = statements_new(),
                                 .packages = g_ptr_array_new(),
                                 .devices = g_ptr_array_new()};
    return declaration;
}

void declaration_free(Declaration *declaration)
{
    g_ptr_array_unref(declaration->families);
    g_array_unref(declaration->script);
    g_ptr_array_unref(declaration->packages);
    g_ptr_array_unref(declaration->devices);
    g_free(declaration);
}

static bool read_param(Declaration *declaration, Scanner *scanner, GError **error)
{
    int count = variant_param_count(&declaration->variant);
    g_autofree char *name = scanner_name(scanner);
    if (!name || !scanner_accept(scanner, "="))
        return fail(error, "expected param NAME = value, value, ...");
    if (count == MAX_PARAMS)
        return fail(error, "more than %d parameters", MAX_PARAMS);
    double combinations = 1;
    for (int i = 0; i < count; i++) {
        if (g_ascii_strcasecmp(declaration->params[i].name, name) == 0)
            return fail(error, "%s is declared twice", name);
        combinations *= declaration->params[i].value_count;
    }
    Param *param = &declaration->params[count];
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

/* What a name in a list stands for; it lasts as long as the process. */
typedef const void *(*Lookup)(const char *name, GError **error);

static bool read_list(Scanner *scanner, Lookup lookup, GPtrArray *list, GError **error)
{
    do {
        g_autofree char *name = scanner_name(scanner);
        const void *member = lookup(name ? name : "", error);
        if (!member)
            return false;
        if (!g_ptr_array_find(list, member, NULL))
            g_ptr_array_add(list, (gpointer)member);
    } while (scanner_accept(scanner, ","));
    return scanner_expect_end(scanner, error);
}

static const void *find_family(const char *name, GError **error)
{
    return catalog_family(name, error);
}

static const void *find_package(const char *name, GError **error)
{
    return *name ? g_intern_string(name)
                 : fail_null(error, "expected a package, as it is imported");
}

static const void *find_device(const char *name, GError **error)
{
    static const char *const kinds[] = {"hip", "cuda", "cpu", NULL};
    g_autofree char *kind = g_ascii_strdown(name, -1);
    return g_strv_contains(kinds, kind) ? g_intern_string(kind)
                                        : fail_null(error, "expected hip, cuda or cpu");
}

static bool read_statement(Declaration *declaration, const Statement *statement, GError **error)
{
    g_autoptr(GHashTable) no_names = g_hash_table_new(g_str_hash, g_str_equal);
    Scanner scanner = {.at = statement->rest, .names = no_names};
    const char *keyword = statement->keyword;
    if (g_str_equal(keyword, "param"))
        return read_param(declaration, &scanner, error);
    if (g_str_equal(keyword, "family"))
        return read_list(&scanner, find_family, declaration->families, error);
    if (g_str_equal(keyword, "needs") && declaration->variant.in_python)
        return read_list(&scanner, find_package, declaration->packages, error);
    if (g_str_equal(keyword, "device") && declaration->variant.in_python)
        return read_list(&scanner, find_device, declaration->devices, error);

    g_autofree char *words = g_strstrip(g_strdup(statement->rest));
    if (g_str_equal(keyword, "summary")) {
        declaration->variant.summary = g_intern_string(words);
    } else if (g_str_equal(keyword, "variant") && declaration->variant.in_python) {
        if (!g_regex_match_simple("^[A-Za-z0-9_.-]{1,40}$", words, 0, 0))
            return fail(error, "expected a name of up to 40 letters, digits and _ - .");
        declaration->variant.name = g_intern_string(words);
    } else {
        Statement step = {statement->line, g_strdup(keyword), g_strdup(statement->rest)};
        g_array_append_val(declaration->script, step);
    }
    return true;
}

bool declaration_add(Declaration *declaration, const Statement *statement, GError **error)
{
    if (read_statement(declaration, statement, error))
        return true;
    g_prefix_error(error, "%s:%d: ", declaration->variant.source, statement->line);
    return false;
}

bool declaration_has(const Declaration *declaration, const char *keyword)
{
    for (guint i = 0; i < declaration->script->len; i++)
        if (g_str_equal(g_array_index(declaration->script, Statement, i).keyword, keyword))
            return true;
    return false;
}

bool declaration_check(const Declaration *declaration, GError **error)
{
    const Variant *variant = &declaration->variant;
    if (declaration->families->len == 0)
        return fail(error, "%s names no family; add a line such as: %s kdeck: family silu_and_mul",
                    variant->source, variant->in_python ? "#" : "//");
    for (guint i = 0; i < declaration->families->len; i++) {
        const Family *family = declaration->families->pdata[i];
        if (!script_check(family, variant, error))
            return false;
        const Variant *namesake = catalog_variant(family, variant->name, NULL);
        if (namesake && !g_str_equal(namesake->source, variant->source))
            return fail(error, "%s already has a variant named %s; rename %s%s", family->name,
                        namesake->name, variant->in_python ? "the one in " : "", variant->source);
    }
    return true;
}

const Variant *declaration_publish(Declaration *declaration)
{
    for (guint i = 0; i < declaration->families->len; i++)
        catalog_add_variant(declaration->families->pdata[i], &declaration->variant);
    return &declaration->variant;
}
