/*
 * One translation unit holds every winner. Each kernel's file is included once for each set of
 * defines, in a namespace of its own, and takes its macros back at its end.
 */
#include "base/embedded.h"
#include "kernels/compat/stand_ins.h"
#include "kernels/shape.h"
#include "store/tables/each.h"
#include "tuner/emit/text.h"

#include <inttypes.h>

static const char *const guards[] = {
    [VENDOR_EITHER] = "",
    [VENDOR_AMD] = "#ifdef __CUDACC__\n#error \"These winners were planned for an AMD GPU: build "
                   "them with hipcc\"\n#endif\n",
    [VENDOR_NVIDIA] = "#if !defined(__CUDACC__) && !defined(KDECK_CPU)\n#error \"These winners "
                      "were planned for an NVIDIA GPU: build them with nvcc\"\n#endif\n",
};

typedef struct {
    const Emission *emission;
    json_t *files;
    json_t *included; /* the name of the emitted file, by source */
    json_t *units;    /* the number of the namespace, by source, entry and defines */
    GString *namespaces;
    GString *includes; /* the #include lines of users' files */
} Writer;

/* The distinct texts of the pattern's first group. */
static json_t *find_all(const char *pattern, const char *text)
{
    json_t *found = json_object();
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        json_object_set_new(found, group, json_null());
    }
    return found;
}

/* Appends the code so that no macro that it defines outlasts it. */
static void append_scoped(GString *text, const char *code)
{
    g_autoptr(json_t) macros = find_all("^[ \\t]*#[ \\t]*(?:define|undef)[ \\t]+(\\w+)", code);
    g_autoptr(GString) pops = g_string_new(NULL);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (macros, name, unused) {
        g_string_append_printf(text, "#pragma push_macro(\"%s\")\n", name);
        g_string_append_printf(pops, "#pragma pop_macro(\"%s\")\n", name);
    }
    g_string_append_printf(text, "%s%s", code, pops->str);
}

/* Headers cannot be read inside a namespace, so they are read before, and not again. */
static void hoist_includes(Writer *writer, GString *code)
{
    g_autoptr(json_t) headers =
        find_all("^[ \\t]*#[ \\t]*include[ \\t]*(<.*?>|\"(?!kernels/).*?\")", code->str);
    const char *header = NULL;
    json_t *unused = NULL;
    json_object_foreach (headers, header, unused)
        g_string_append_printf(writer->includes, "#if __has_include(%1$s)\n#include %1$s\n#endif\n",
                               header);
    g_free(stand_ins_take(code, SOURCE_FOR_EMIT));
}

static const char *include_source(Writer *writer, const char *source, GError **error)
{
    if (json_object_get(writer->included, source))
        return json_get_text(writer->included, source);
    g_autofree char *whole = source_whole(source, SOURCE_FOR_EMIT, error);
    if (!whole)
        return NULL;
    /* With C's linkage, the same kernel could not be in two namespaces. */
    g_autoptr(GRegex) linkage = g_regex_new("extern\\s*\"C\"(?=\\s*\\{|[^;{]*global)", 0, 0, NULL);
    g_autofree char *relinked =
        g_regex_replace_literal(linkage, whole, -1, 0, "extern \"C++\"", 0, NULL);
    g_autoptr(GString) code = g_string_new(relinked);
    if (g_path_is_absolute(source)) {
        g_string_append(writer->includes, "\n");
        hoist_includes(writer, code);
    }
    g_string_append(code, "\nstatic inline auto kdeck_kernel() { return KDECK_ENTRY; }\n");
    g_autoptr(GString) text = g_string_new(NULL);
    append_scoped(text, code->str);

    g_autofree char *stem = g_path_get_basename(source);
    stem[strcspn(stem, ".")] = '\0';
    g_autofree char *name =
        g_strdup_printf("%s_%zu_%s.inc", writer->emission->name, json_object_size(writer->included),
                        g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'));
    json_object_set_new(writer->files, name, json_text(text->str));
    json_object_set_new(writer->included, source, json_string(name));
    return json_get_text(writer->included, source);
}

/* The number of the step's namespace, or -1. */
static int add_unit(Writer *writer, const json_t *step, GError **error)
{
    const char *source = json_get_text(step, "source");
    g_autofree char *settings = g_strdup_printf("%s KDECK_ENTRY=%s", json_get_text(step, "defines"),
                                                json_get_text(step, "entry"));
    g_autofree char *key = g_strconcat(source, "\n", settings, NULL);
    if (json_object_get(writer->units, key))
        return (int)json_get_integer(writer->units, key);
    const char *file = include_source(writer, source, error);
    if (!file)
        return -1;
    int number = (int)json_object_size(writer->units);
    json_object_set_new(writer->units, key, json_integer(number));

    g_autofree char *defines = source_defines(settings);
    g_string_append_printf(writer->namespaces, "namespace %s_%d {\n%s#include \"%s\"\n",
                           writer->emission->name, number, defines, file);
    g_autoptr(json_t) macros = find_all("^#define (\\w+)", defines);
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach (macros, name, unused)
        g_string_append_printf(writer->namespaces, "#undef %s\n", name);
    g_string_append(writer->namespaces, "}\n\n");
    return number;
}

static void append_address(GString *text, const Writer *writer, const EmitWinner *winner,
                           const json_t *json)
{
    LooseAddress address = loose_plan_address(&winner->loose, json);
    if (address.space == SPACE_WORK)
        address.offset += writer->emission->counter_bytes;
    g_string_append_printf(text, "(char *)%s",
                           address.space == SPACE_NONE ? "nullptr"
                           : address.buffer            ? address.buffer
                                                       : "kdeck_workspace");
    if (address.space != SPACE_NONE && address.offset)
        g_string_append_printf(text, " + %" PRId64, address.offset);
}

static void append_map(GString *text, const Writer *writer, const EmitWinner *winner,
                       const json_t *map)
{
    g_string_append(text, "kdeck_queue.map(");
    append_address(text, writer, winner, json_object_get(map, "base"));
    json_int_t swizzle = json_get_integer(map, "swizzle_bytes");
    g_autofree char *swizzle_name = swizzle ? g_strdup_printf("%lldB", swizzle) : g_strdup("NONE");
    g_string_append_printf(text, ", CU_TENSOR_MAP_DATA_TYPE_UINT%lld, CU_TENSOR_MAP_SWIZZLE_%s, {",
                           8 * json_get_integer(map, "element_bytes"), swizzle_name);
    size_t index = 0;
    json_t *dimension = NULL;
    json_array_foreach (json_object_get(map, "dimensions"), index, dimension) {
        json_int_t numbers[3] = {0};
        json_unpack(dimension, "[III]", &numbers[0], &numbers[1], &numbers[2]);
        g_string_append_printf(text, "%s{%lld, %lld, %lld}", index ? ", " : "", numbers[0],
                               numbers[1], numbers[2]);
    }
    g_string_append(text, "})");
}

static bool append_launch(GString *text, Writer *writer, const EmitWinner *winner,
                          const json_t *step, GError **error)
{
    int unit = add_unit(writer, step, error);
    g_autofree char *grid = loose_plan_dimensions(json_object_get(step, "grid"));
    g_autofree char *block = loose_plan_dimensions(json_object_get(step, "block"));
    g_string_append_printf(text, "        kdeck_queue.launch(%s_%d::kdeck_kernel(), %s, %s, %lld",
                           writer->emission->name, unit, grid, block,
                           json_get_integer(step, "shared_bytes"));
    size_t index = 0;
    json_t *arg = NULL;
    json_array_foreach (json_object_get(step, "args"), index, arg) {
        bool new_line =
            !index || json_is_object(json_array_get(json_object_get(step, "args"), index - 1));
        g_string_append(text, new_line ? ",\n            " : ", ");
        if (json_is_array(arg))
            append_address(text, writer, winner, arg);
        else if (json_is_object(arg))
            append_map(text, writer, winner, arg);
        else
            g_string_append_printf(text, "%lldLL", json_integer_value(arg));
    }
    g_string_append(text, ");\n");
    return unit >= 0;
}

static bool append_case(GString *text, Writer *writer, const EmitWinner *winner, GError **error)
{
    const LoosePlan *loose = &winner->loose;
    if (!winner->portable)
        g_string_append_printf(text, "        kdeck_queue.require_lanes(%d);\n",
                               writer->emission->target.lanes);
    for (int i = 0; i < MAX_BUFFERS && loose->buffers[i].name; i++)
        if (buffer_bytes(&loose->buffers[i]))
            g_string_append_printf(text, "        kdeck_queue.require_aligned(%s);\n",
                                   loose->buffers[i].name);
    if (loose->plan->space_bytes[SPACE_WORK] || loose->plan->space_bytes[SPACE_COUNTERS])
        g_string_append(text, "        kdeck_queue.require_aligned(kdeck_workspace);\n");
    size_t index = 0;
    json_t *step = NULL;
    json_array_foreach (loose->plan->steps, index, step) {
        if (json_object_get(step, "fill")) {
            g_string_append(text, "        kdeck_queue.fill(");
            append_address(text, writer, winner, json_object_get(step, "fill"));
            g_string_append_printf(text, ", %lld, %lld);\n", json_get_integer(step, "value"),
                                   json_get_integer(step, "bytes"));
        } else if (!append_launch(text, writer, winner, step, error)) {
            return false;
        }
    }
    g_string_append(text, "        return kdeck_queue.status;\n");
    return true;
}

static void append_finder(GString *text, const Emission *emission)
{
    const Field *fields = emission->family->fields;
    g_autoptr(GString) configs = g_string_new(NULL);
    g_string_append_printf(text, "static int kdeck_find(%s_shape shape)\n{\n", emission->name);
    for (const Field *field = fields; field->name; field++)
        if (field->default_size)
            g_string_append_printf(text,
                                   "    if (!shape.%1$s)\n        shape.%1$s = %2$" PRId64 ";\n",
                                   field->name, field->default_size);
    for (guint number = 0; number < emission->winners->len; number++) {
        const EmitWinner *winner = emission->winners->pdata[number];
        for (int i = 0; fields[i].name; i++)
            g_string_append_printf(text, "%sshape.%s == %" PRId64, i ? " && " : "    if (",
                                   fields[i].name, winner->shape.value[i]);
        g_string_append_printf(text, ")\n        return %u;\n", number + 1);
        g_string_append_printf(configs, "        \"%s\",\n", winner->config);
    }
    g_string_append_printf(
        text,
        "    return 0;\n}\n\n"
        "const char *%1$s_config(%1$s_shape kdeck_shape)\n{\n"
        "    static const char *const configs[] = {\n        nullptr,\n%2$s    };\n"
        "    return configs[kdeck_find(kdeck_shape)];\n}\n\n",
        emission->name, configs->str);
}

static bool append_function(GString *text, Writer *writer, GError **error)
{
    const Emission *emission = writer->emission;
    g_autofree char *prototype = emit_prototype(emission);
    g_string_append_printf(
        text,
        "%s\n{\n    (void)kdeck_workspace;\n"
        "    KdeckQueue kdeck_queue = {(KDECK_GPU(Stream_t))kdeck_stream, KDECK_OK};\n"
        "    switch (kdeck_find(kdeck_shape)) {\n",
        prototype);
    for (guint number = 0; number < emission->winners->len; number++) {
        const EmitWinner *winner = emission->winners->pdata[number];
        g_string_append_printf(text, "    case %u: /* %s */\n", number + 1, winner->shape_text);
        if (!append_case(text, writer, winner, error))
            return false;
    }
    g_string_append(text, "    default:\n        return KDECK_UNTUNED;\n    }\n}\n");
    return true;
}

static char *support_text(const Writer *writer)
{
    g_autofree char *stand_ins =
        writer->includes->len ? stand_ins_take(writer->includes, SOURCE_FOR_EMIT) : g_strdup("");
    return g_strconcat(embedded_text("kernels/compat/launcher.hip"), stand_ins,
                       writer->includes->str, NULL);
}

bool emit_source(const Emission *emission, json_t *files, GError **error)
{
    g_autoptr(json_t) included = json_object();
    g_autoptr(json_t) units = json_object();
    g_autoptr(GString) namespaces = g_string_new(NULL);
    g_autoptr(GString) includes = g_string_new(NULL);
    g_autoptr(GString) host = g_string_new(NULL);
    g_autofree char *name = g_strconcat(emission->name, ".hip", NULL);
    g_autofree char *support_name = g_strconcat(emission->name, "_support.inc", NULL);
    json_object_set_new(files, name, json_null()); /* keeps its place in the order */
    Writer writer = {emission, files, included, units, namespaces, includes};
    append_finder(host, emission);
    if (!append_function(host, &writer, error))
        return false;

    g_autofree char *support = support_text(&writer);
    g_autofree char *source = g_strdup_printf(
        "/* Written by kdeck emit; %1$s.h says how to build and call it. */\n%2$s"
        "#include \"%1$s.h\"\n#include \"%3$s\"\n\n%4$s%5$s",
        emission->name, guards[emit_vendors(emission)], support_name, namespaces->str, host->str);
    json_object_set_new(files, name, json_text(source));
    json_object_set_new(files, support_name, json_text(support));
    return true;
}
