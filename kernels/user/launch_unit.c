#include "kernels/user/launch_unit.h"

#include "base/embedded.h"
#include "kernels/catalog.h"
#include "kernels/source.h"

#define DECLARATION "^[ \\t]*//\\s*kdeck\\s*:\\s*"
/* Below this, the bits of a float are subnormal, so they were meant as an integer. */
#define SMALLEST_FLOAT_BITS (1 << 23)

typedef struct {
    const char *description;
    const char *test; /* of the parameter P, in the terms of signature.hip */
} Expectation;

static Expectation expectation_for(const json_t *arg)
{
    json_int_t bits = json_integer_value(arg);
    if (json_is_array(arg))
        return (Expectation){"a buffer, but the parameter is not a pointer", "P::pointer"};
    if (json_is_object(arg))
        return (Expectation){"a tensor map, but the parameter is not one", "P::bytes == 128"};
    if (bits == 0)
        return (Expectation){"a number, but the parameter is a structure",
                             "P::bytes <= 8 || P::integer"};
    if (bits < G_MININT32 || bits > G_MAXUINT32)
        return (Expectation){"an integer past 32 bits, but the parameter is not a 64-bit integer",
                             "P::integer && P::bytes >= 8"};
    if (bits < SMALLEST_FLOAT_BITS)
        return (Expectation){"an integer, but the parameter is not (a float is written 2.0f)",
                             "P::integer"};
    return (Expectation){"a number, but the parameter is not an integer or a float",
                         "P::integer || P::real"};
}

/* The line of the first statement that starts so, or 0. `rest` gets the pattern's group. */
static int find_statement(const char *text, const char *pattern, char **rest)
{
    g_autofree char *whole = g_strconcat(DECLARATION, pattern, NULL);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (!g_regex_match(regex, text, 0, &match) || !g_match_info_fetch_pos(match, 0, &start, NULL))
        return 0;
    if (rest)
        *rest = g_match_info_fetch(match, 1);
    int line = 1;
    for (int i = 0; i < start; i++)
        line += text[i] == '\n';
    return line;
}

static void append_checks(GString *unit, const json_t *step, const char *file_text)
{
    const char *entry = json_get_text(step, "entry");
    const json_t *args = json_object_get(step, "args");
    g_autofree char *pattern = g_strdup_printf("(?:launch\\s+%s\\b|like\\b)", entry);
    g_autofree char *file = g_strescape(json_get_text(step, "source"), NULL);
    g_autofree char *place = g_strdup_printf(
        "#line %d \"%s\"\n", MAX(find_statement(file_text, pattern, NULL), 1), file);

    g_string_append_printf(unit, "%stypedef kdeck_signature::Of<decltype(+%s)> KdeckKernel;\n",
                           place, entry);
    g_string_append_printf(
        unit,
        "%sstatic_assert(KdeckKernel::kdeck_count == %zu, \"the launch gives %zu "
        "arguments, but %s has another number of parameters\");\n",
        place, json_array_size(args), json_array_size(args), entry);
    for (size_t i = 0; i < json_array_size(args); i++) {
        Expectation expected = expectation_for(json_array_get(args, i));
        g_autoptr(GString) test = g_string_new(expected.test);
        g_autofree char *parameter = g_strdup_printf("KdeckKernel::At<%zu>::kdeck_", i);
        g_string_replace(test, "P::", parameter, 0);
        g_string_append_printf(unit, "%sstatic_assert(%s, \"argument %zu of %s is %s\");\n", place,
                               test->str, i + 1, entry, expected.description);
    }
}

/* Makes it another kernel once the user's family changes, so that no old verdict is recalled. */
static void append_family_version(GString *unit, const char *file_text)
{
    g_autofree char *name = NULL;
    const Family *family =
        find_statement(file_text, "family\\s+(\\w+)", &name) ? catalog_family(name, NULL) : NULL;
    const char *library = family ? catalog_library(family) : NULL;
    if (library)
        g_string_append_printf(unit, "// %s\n", strrchr(library, '/'));
}

char *launch_unit(const json_t *step, GError **error)
{
    const char *source = json_get_text(step, "source");
    g_autofree char *text = source_unit(source, json_get_text(step, "defines"), error);
    if (!text || !g_path_is_absolute(source))
        return g_steal_pointer(&text);
    g_autofree char *file_text = source_read(source, error);
    if (!file_text)
        return NULL;
    GString *unit = g_string_new(embedded_text("kernels/compat/signature.hip"));
    g_string_append(unit, text);
    append_checks(unit, step, file_text);
    append_family_version(unit, file_text);
    return g_string_free(unit, FALSE);
}
