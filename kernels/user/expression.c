#include "kernels/user/expression.h"

#define MAX_DEPTH 64

/* Longer tokens come before those that they start with. */
static const struct {
    const char *token;
    int precedence;
} operators[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<=", 4}, {">=", 4}, {"<", 4},
                 {">", 4},  {"+", 5},  {"-", 5},  {"*", 6},  {"/", 6},  {"%", 6}};

void scanner_define(Scanner *scanner, const char *name, int64_t value)
{
    g_hash_table_insert(scanner->names, g_strdup(name), g_memdup2(&value, sizeof value));
}

static const char *skip_space(Scanner *scanner)
{
    return scanner->at += strspn(scanner->at, " \t\r");
}

bool scanner_accept(Scanner *scanner, const char *token)
{
    if (!g_str_has_prefix(skip_space(scanner), token))
        return false;
    scanner->at += strlen(token);
    return true;
}

char *scanner_name(Scanner *scanner)
{
    const char *start = skip_space(scanner);
    if (g_ascii_isdigit(*start))
        return NULL;
    while (g_ascii_isalnum(*scanner->at) || *scanner->at == '_')
        scanner->at++;
    return scanner->at > start ? g_strndup(start, (gsize)(scanner->at - start)) : NULL;
}

static bool fail_expecting(Scanner *scanner, const char *what, GError **error)
{
    return *skip_space(scanner) ? fail(error, "expected %s before '%.20s'", what, scanner->at)
                                : fail(error, "expected %s at the end of the line", what);
}

bool scanner_expect(Scanner *scanner, const char *token, GError **error)
{
    g_autofree char *quoted = g_strdup_printf("'%s'", token);
    return scanner_accept(scanner, token) || fail_expecting(scanner, quoted, error);
}

bool scanner_expect_end(Scanner *scanner, GError **error)
{
    return !*skip_space(scanner) || scanner_accept(scanner, "//") ||
           fail_expecting(scanner, "the end of the line", error);
}

static bool compare(const char *token, int64_t a, int64_t b)
{
    switch (token[0]) {
    case '|':
        return a || b;
    case '&':
        return a && b;
    case '=':
        return a == b;
    case '!':
        return a != b;
    case '<':
        return token[1] ? a <= b : a < b;
    default:
        return token[1] ? a >= b : a > b;
    }
}

static bool apply(const Scanner *scanner, const char *token, int64_t *value, int64_t operand,
                  GError **error)
{
    bool overflow = false;
    if (*token == '/' || *token == '%') {
        if (operand <= 0)
            return scanner->syntax_only || fail(error, "division by %" G_GINT64_FORMAT, operand);
        *value = *token == '/' ? *value / operand : *value % operand;
    } else if (*token == '+') {
        overflow = __builtin_add_overflow(*value, operand, value);
    } else if (*token == '-') {
        overflow = __builtin_sub_overflow(*value, operand, value);
    } else if (*token == '*') {
        overflow = __builtin_mul_overflow(*value, operand, value);
    } else {
        *value = compare(token, *value, operand);
    }
    return !overflow || scanner->syntax_only || fail(error, "the arithmetic overflows 64 bits");
}

static bool read_call(Scanner *scanner, const char *function, int64_t *value, GError **error)
{
    int64_t second = 0;
    if (!g_strv_contains((const char *[]){"min", "max", "ceil_div", NULL}, function))
        return fail(error, "unknown function '%s'; there are ceil_div, min and max", function);
    if (!scanner_expression(scanner, value, error) || !scanner_expect(scanner, ",", error) ||
        !scanner_expression(scanner, &second, error) || !scanner_expect(scanner, ")", error))
        return false;
    if (g_str_equal(function, "ceil_div"))
        return apply(scanner, "+", value, MAX(second, 1) - 1, error) &&
               apply(scanner, "/", value, second, error);
    *value = g_str_equal(function, "min") ? MIN(*value, second) : MAX(*value, second);
    return true;
}

static bool look_up(const Scanner *scanner, const char *name, int64_t *value, GError **error)
{
    const int64_t *known = g_hash_table_lookup(scanner->names, name);
    if (known) {
        *value = *known;
        return true;
    }
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(scanner->names), (GCompareFunc)strcmp);
    g_autoptr(GString) list = g_string_new(NULL);
    for (const GList *item = names; item; item = item->next)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", (const char *)item->data);
    return fail(error, "unknown name '%s'; the numbers here are %s", name, list->str);
}

static bool read_operand(Scanner *scanner, int64_t *value, GError **error)
{
    bool negated = scanner_accept(scanner, "-");
    bool inverted = scanner_accept(scanner, "!");
    g_autofree char *name = scanner_name(scanner);
    bool ok = true;
    if (name)
        ok = (scanner_accept(scanner, "(") ? read_call(scanner, name, value, error)
                                           : look_up(scanner, name, value, error));
    else if (g_ascii_isdigit(*scanner->at))
        *value = g_ascii_strtoll(scanner->at, (char **)&scanner->at, 0);
    else if (scanner_accept(scanner, "("))
        ok = scanner_expression(scanner, value, error) && scanner_expect(scanner, ")", error);
    else
        ok = fail_expecting(scanner, "a number or a name", error);
    if (ok && inverted)
        *value = !*value;
    return ok && (!negated || apply(scanner, "*", value, -1, error));
}

static int next_operator(Scanner *scanner)
{
    const char *at = skip_space(scanner);
    if (g_str_has_prefix(at, ">>>") || g_str_has_prefix(at, "//"))
        return -1;
    for (int i = 0; i < (int)G_N_ELEMENTS(operators); i++)
        if (g_str_has_prefix(at, operators[i].token))
            return i;
    return -1;
}

static bool read_tighter_than(Scanner *scanner, int precedence, int64_t *value, GError **error)
{
    if (!read_operand(scanner, value, error))
        return false;
    for (int i; (i = next_operator(scanner)) >= 0 && operators[i].precedence > precedence;) {
        int64_t operand = 0;
        scanner_accept(scanner, operators[i].token);
        if (!read_tighter_than(scanner, operators[i].precedence, &operand, error) ||
            !apply(scanner, operators[i].token, value, operand, error))
            return false;
    }
    return true;
}

bool scanner_expression(Scanner *scanner, int64_t *value, GError **error)
{
    bool ok = ++scanner->depth <= MAX_DEPTH ? read_tighter_than(scanner, 0, value, error)
                                            : fail(error, "the expression is nested too deeply");
    if (ok && scanner_accept(scanner, "?")) {
        int64_t branches[2] = {0};
        ok = scanner_expression(scanner, &branches[1], error) &&
             scanner_expect(scanner, ":", error) &&
             scanner_expression(scanner, &branches[0], error);
        *value = branches[*value != 0];
    }
    scanner->depth--;
    return ok;
}
