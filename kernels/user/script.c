#include "kernels/user/script.h"

#include "kernels/config.h"
#include "kernels/shape.h"
#include "kernels/target.h"
#include "kernels/user/declaration.h"
#include "kernels/user/python_step.h"

#define MAX_WORKSPACE_BYTES (INT64_C(1) << 40)

typedef struct {
    Address start;
    int64_t bytes;
} Region;

typedef struct {
    Scanner scanner;
    const Request *request;
    const Variant *variant;
    Plan *plan;
    GHashTable *regions;
    GString *defines;
    json_t *values; /* the same, for Python */
    bool refused;   /* the config does not apply, which is no mistake in the file */
} Script;

static void add_region(Script *script, const char *name, Address start, int64_t bytes)
{
    g_hash_table_insert(script->regions, g_strdup(name),
                        g_memdup2(&(Region){start, bytes}, sizeof(Region)));
}

static void add_define(Script *script, const char *name, int64_t value)
{
    scanner_define(&script->scanner, name, value);
    g_string_append_printf(script->defines, "%s=%" G_GINT64_FORMAT " ", name, value);
    json_object_set_new(script->values, name, json_integer(value));
}

static void bind_names(Script *script, const Config *config)
{
    const Request *request = script->request;
    const Family *family = request->family;
    scanner_define(&script->scanner, "LANES", request->target->lanes);
    scanner_define(&script->scanner, "CU_COUNT", request->target->cu_count);
    for (int i = 0; i < family_field_count(family); i++) {
        const Field *field = &family->fields[i];
        scanner_define(&script->scanner, field->name, request->shape->value[i]);
        for (int choice = 0; field->choices && field->choices[choice]; choice++)
            scanner_define(&script->scanner, field->choices[choice], choice);
    }
    for (int i = 0; i < variant_param_count(config->variant); i++)
        add_define(script, config->variant->params[i].name, config->value[i]);

    Problem problem = {.shape = *request->shape, .target = *request->target};
    family->describe(family, &problem);
    for (int i = 0; i < MAX_BUFFERS && problem.buffers[i].name; i++)
        add_region(script, problem.buffers[i].name, request->buffers[i],
                   buffer_bytes(&problem.buffers[i]));
}

static bool run_require(Script *script, GError **error)
{
    const char *condition = script->scanner.at;
    int64_t holds = 0;
    if (!scanner_expression(&script->scanner, &holds, error))
        return false;
    script->refused = !holds && !script->scanner.syntax_only;
    return !script->refused ||
           fail(error, "requires%.*s", (int)(script->scanner.at - condition), condition);
}

static char *read_assignment(Script *script, int64_t *value, GError **error)
{
    g_autofree char *name = scanner_name(&script->scanner);
    if (!name)
        return fail_null(error, "expected NAME = expression");
    if (!scanner_expect(&script->scanner, "=", error) ||
        !scanner_expression(&script->scanner, value, error))
        return NULL;
    return g_steal_pointer(&name);
}

static bool run_define(Script *script, GError **error)
{
    int64_t value = 0;
    g_autofree char *name = read_assignment(script, &value, error);
    if (name)
        add_define(script, name, value);
    return name != NULL;
}

static bool run_workspace(Script *script, GError **error)
{
    int64_t bytes = 0;
    g_autofree char *name = read_assignment(script, &bytes, error);
    if (!name)
        return false;
    if (script->scanner.syntax_only)
        bytes = 0;
    if (bytes < 0 || bytes > MAX_WORKSPACE_BYTES)
        return fail(error, "a workspace cannot have %" G_GINT64_FORMAT " bytes", bytes);
    add_region(script, name, plan_reserve(script->plan, SPACE_WORK, bytes), bytes);
    return true;
}

/* Consumes nothing unless a buffer or workspace is named next. */
static const Region *read_region(Script *script)
{
    const char *start = script->scanner.at;
    g_autofree char *name = scanner_name(&script->scanner);
    const Region *region = name ? g_hash_table_lookup(script->regions, name) : NULL;
    if (!region)
        script->scanner.at = start;
    return region;
}

static bool run_zero(Script *script, GError **error)
{
    const Region *region = read_region(script);
    if (region)
        plan_fill(script->plan, region->start, region->bytes, 0);
    return region || fail(error, "expected the name of a buffer or a workspace");
}

static bool read_dimensions(Scanner *scanner, int64_t sizes[3], GError **error)
{
    bool several = scanner_accept(scanner, "dim3(");
    int count = 0;
    do {
        if (!scanner_expression(scanner, &sizes[count], error))
            return false;
        if (sizes[count] < 1 && !scanner->syntax_only)
            return fail(error, "a launch dimension of %" G_GINT64_FORMAT, sizes[count]);
    } while (several && ++count < 3 && scanner_accept(scanner, ","));
    return !several || scanner_expect(scanner, ")", error);
}

static bool read_geometry(Scanner *scanner, Launch *launch, GError **error)
{
    int64_t block[3] = {0};
    int64_t shared_bytes = 0;
    bool ok =
        scanner_expect(scanner, "<<<", error) && read_dimensions(scanner, launch->grid, error) &&
        scanner_expect(scanner, ",", error) && read_dimensions(scanner, block, error) &&
        (!scanner_accept(scanner, ",") || scanner_expression(scanner, &shared_bytes, error)) &&
        scanner_expect(scanner, ">>>", error);
    for (int i = 0; i < 3; i++)
        launch->block[i] = (int)CLAMP(block[i], 0, G_MAXINT);
    launch->shared_bytes = (int)CLAMP(shared_bytes, 0, G_MAXINT);
    return ok;
}

static bool read_arg(Script *script, Arg *arg, GError **error)
{
    const Region *region = read_region(script);
    if (region) {
        *arg = POINTER(region->start);
        return true;
    }
    const char *start = script->scanner.at;
    char *end = NULL;
    double real = g_ascii_strtod(start, &end);
    if (end > start && *end == 'f') {
        script->scanner.at = end + 1;
        *arg = REAL((float)real);
        return true;
    }
    *arg = INTEGER(0);
    return scanner_expression(&script->scanner, &arg->bits, error);
}

static bool run_launch(Script *script, GError **error)
{
    Scanner *scanner = &script->scanner;
    g_autofree char *entry = scanner_name(scanner);
    Launch launch = {
        .source = script->variant->source, .entry = entry, .defines = script->defines->str};
    if (!entry)
        return fail(error, "expected kernel<<<grid, block>>>(arguments)");
    if (!read_geometry(scanner, &launch, error) || !scanner_expect(scanner, "(", error))
        return false;
    for (int count = 0; !scanner_accept(scanner, ")"); count++) {
        if (count == MAX_ARGS)
            return fail(error, "more than %d arguments", MAX_ARGS);
        if ((count && !scanner_expect(scanner, ",", error)) ||
            !read_arg(script, &launch.args[count], error))
            return false;
    }
    script->refused = !scanner->syntax_only &&
                      !plan_launch(script->plan, script->request->target, &launch, error);
    return !script->refused;
}

static bool add_python_step(Script *script, bool prepares, GError **error)
{
    g_autofree char *function = scanner_name(&script->scanner);
    if (!function)
        return fail(error, "expected the name of a function");
    return script->scanner.syntax_only ||
           python_step(script->request, script->variant,
                       &(PythonCall){function, prepares, script->values}, script->plan, error);
}

static bool run_call(Script *script, GError **error)
{
    return add_python_step(script, false, error);
}

static bool run_prepare(Script *script, GError **error)
{
    return add_python_step(script, true, error);
}

static bool run_statement(Script *script, const Statement *statement, GError **error)
{
    enum { HIP = 1, PYTHON = 2 };
    static const struct {
        const char *keyword;
        bool (*run)(Script *script, GError **error);
        unsigned languages;
    } kinds[] = {{"require", run_require, HIP | PYTHON},
                 {"define", run_define, HIP | PYTHON},
                 {"zero", run_zero, HIP | PYTHON},
                 {"workspace", run_workspace, HIP},
                 {"launch", run_launch, HIP},
                 {"call", run_call, PYTHON},
                 {"prepare", run_prepare, PYTHON}};
    unsigned language = script->variant->in_python ? PYTHON : HIP;
    script->scanner.at = statement->rest;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (kinds[i].languages & language && g_str_equal(kinds[i].keyword, statement->keyword)) {
            if (!kinds[i].run(script, error))
                return false;
            scanner_accept(&script->scanner, ";");
            return scanner_expect_end(&script->scanner, error);
        }
    return fail(error, "expected family, param, require, define, %s",
                language == HIP ? "workspace, zero or launch"
                                : "variant, summary, needs, device, zero, call or prepare");
}

static bool run_script(const Request *request, const Config *config, Plan *plan, bool syntax_only,
                       GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) defines = g_string_new(NULL);
    g_autoptr(json_t) values = json_object();
    Script script = {{.names = names, .syntax_only = syntax_only},
                     request,
                     config->variant,
                     plan,
                     regions,
                     defines,
                     values,
                     false};
    bind_names(&script, config);
    const GArray *statements = ((const Declaration *)config->variant->data)->script;
    for (guint i = 0; i < statements->len; i++) {
        const Statement *statement = &g_array_index(statements, Statement, i);
        if (run_statement(&script, statement, error))
            continue;
        if (!script.refused)
            g_prefix_error(error, "%s:%d: ", config->variant->source, statement->line);
        return false;
    }
    return true;
}

bool script_plan(const Request *request, const Config *config, Plan *plan, GError **error)
{
    return run_script(request, config, plan, false, error);
}

bool script_check(const Family *family, const Variant *variant, GError **error)
{
    Shape shape = shape_defaults(family);
    for (int i = 0; i < family_size_count(family); i++)
        shape.value[i] = 1;
    Target target = target_for_arch("cpu");
    Config config = config_default(family, variant, &shape, &target);
    g_autoptr(Plan) plan = plan_new();
    return run_script(&(Request){family, &shape, &target, (Address[MAX_BUFFERS]){{0}}}, &config,
                      plan, true, error);
}
