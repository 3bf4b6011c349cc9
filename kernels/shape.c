#include "kernels/shape.h"

#include <inttypes.h>

#define MAX_SIZE G_MAXINT32
#define MAX_PRODUCT 0x1p60

int family_field_count(const Family *family)
{
    int count = 0;
    while (family->fields[count].name)
        count++;
    return count;
}

int family_size_count(const Family *family)
{
    const Field *field = family->fields;
    while (field->name && !field->choices && field->default_size == 0)
        field++;
    return (int)(field - family->fields);
}

int family_field(const Family *family, const char *name)
{
    int found = -1;
    int matches = 0;
    for (int i = 0; family->fields[i].name; i++) {
        if (g_str_equal(family->fields[i].name, name))
            return i;
        if (g_ascii_strcasecmp(family->fields[i].name, name) == 0) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

char *family_field_names(const Family *family, int count, const char *separator)
{
    GString *names = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(names, "%s%s", i ? separator : "", family->fields[i].name);
    return g_string_free(names, FALSE);
}

Shape shape_defaults(const Family *family)
{
    Shape shape = {0};
    for (int i = 0; family->fields[i].name; i++)
        shape.value[i] = family->fields[i].default_size;
    return shape;
}

static bool parse_choice(const Field *field, const char *text, int64_t *value, GError **error)
{
    for (int i = 0; field->choices[i]; i++)
        if (g_ascii_strcasecmp(field->choices[i], text) == 0) {
            *value = i;
            return true;
        }
    g_autofree char *choices = g_strjoinv(", ", (char **)field->choices);
    return fail(error, "%s cannot be '%s'; it takes %s", field->name, text, choices);
}

static bool parse_size(const Field *field, const char *text, int64_t *value, GError **error)
{
    char *end = NULL;
    gint64 size = g_ascii_strtoll(text, &end, 10);
    /* Spreadsheets and pandas write 4096.0. */
    if (end == text || (*end && !g_regex_match_simple("^\\.0{1,2}$", end, 0, 0)))
        return fail(error, "%s must be a whole number, not '%s'", field->name, text);
    if (size <= 0)
        return fail(error, "%s is %s, but a size must be positive (at least 1)", field->name,
                    size ? text : "zero");
    if (size > MAX_SIZE)
        return fail(error, "%s=%s is too large; the limit is %d", field->name, text, MAX_SIZE);
    *value = size;
    return true;
}

bool shape_set(const Family *family, Shape *shape, int field, const char *text, GError **error)
{
    const Field *about = &family->fields[field];
    return (about->choices ? parse_choice : parse_size)(about, text, &shape->value[field], error);
}

bool shape_check(const Family *family, const Shape *shape, GError **error)
{
    double product = 1;
    for (int i = 0; i < family_size_count(family); i++) {
        if (shape->value[i] == 0)
            return fail(error, "the shape lacks %s (%s)", family->fields[i].name,
                        family->fields[i].help);
        product *= (double)shape->value[i];
    }
    if (product > MAX_PRODUCT)
        return fail(error, "the shape is too large: its sizes multiply to %.2g, which overflows",
                    product);
    const char *reason = family->refuse ? family->refuse(shape) : NULL;
    return !reason || fail(error, "%s: %s", family->name, reason);
}

static bool parse_sizes(const Family *family, const char *text, Shape *shape, unsigned *given,
                        GError **error)
{
    g_auto(GStrv) sizes = g_regex_split_simple("[xX]|×", text, 0, 0);
    int count = family_size_count(family);
    if ((int)g_strv_length(sizes) != count || *given) {
        g_autofree char *form = family_field_names(family, count, "x");
        return fail(error, "'%s' is not a shape of %s; write %s, or name the sizes as in %s=16",
                    text, family->name, form, family->fields[0].name);
    }
    *given = (1U << count) - 1;
    for (int i = 0; i < count; i++)
        if (!shape_set(family, shape, i, g_strstrip(sizes[i]), error))
            return false;
    return true;
}

static bool parse_setting(const Family *family, const char *text, Shape *shape, unsigned *given,
                          GError **error)
{
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    int field = family_field(family, g_strstrip(sides[0]));
    if (field < 0) {
        g_autofree char *names = family_field_names(family, family_field_count(family), ", ");
        return fail(error, "%s has no field '%s'; it has %s", family->name, sides[0], names);
    }
    if (*given & 1U << field)
        return fail(error, "%s is given twice", family->fields[field].name);
    *given |= 1U << field;
    return shape_set(family, shape, field, g_strstrip(sides[1]), error);
}

bool shape_parse(const Family *family, const char *text, Shape *shape, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    /* Commas part the settings, and so does a space before a name. */
    g_auto(GStrv) parts = g_regex_split_simple("[,;]|\\s+(?=[A-Za-z]\\w*\\s*=)", valid, 0, 0);
    unsigned given = 0;
    *shape = shape_defaults(family);
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part) && !(strchr(*part, '=') ? parse_setting : parse_sizes)(
                                      family, *part, shape, &given, error))
            return false;
    return shape_check(family, shape, error);
}

char *shape_field_text(const Family *family, const Shape *shape, int field)
{
    const char *const *choices = family->fields[field].choices;
    return choices ? g_strdup(choices[shape->value[field]])
                   : g_strdup_printf("%" PRId64, shape->value[field]);
}

static char *spell(const Family *family, const Shape *shape, bool with_defaults)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; family->fields[i].name; i++) {
        if (!with_defaults && shape->value[i] == family->fields[i].default_size)
            continue;
        g_autofree char *value = shape_field_text(family, shape, i);
        g_string_append_printf(text, "%s%s=%s", text->len ? "," : "", family->fields[i].name,
                               value);
    }
    return g_string_free(text, FALSE);
}

char *shape_text(const Family *family, const Shape *shape)
{
    return spell(family, shape, false);
}

char *shape_full_text(const Family *family, const Shape *shape)
{
    return spell(family, shape, true);
}

json_t *shape_to_json(const Family *family, const Shape *shape)
{
    json_t *object = json_object();
    for (int i = 0; family->fields[i].name; i++) {
        const char *const *choices = family->fields[i].choices;
        json_object_set_new(object, family->fields[i].name,
                            choices ? json_string(choices[shape->value[i]])
                                    : json_integer(shape->value[i]));
    }
    return object;
}
