#include "kernels/shape.h"
#include "store/tables/each.h"
#include "tuner/emit/text.h"

#include <inttypes.h>

static const char statuses[] =
    "#ifndef KDECK_STATUSES\n"
    "#define KDECK_STATUSES\n"
    "/* A positive status is the runtime's hipError_t or cudaError_t. */\n"
    "enum {\n"
    "    KDECK_OK = 0,\n"
    "    KDECK_UNTUNED = -1,      /* the shape is not listed above, and nothing was enqueued */\n"
    "    KDECK_BAD_POINTER = -2,  /* one is null, or not aligned to 16 bytes */\n"
    "    KDECK_WRONG_DEVICE = -3  /* the shape's kernel was planned for another wave width */\n"
    "};\n"
    "#endif\n\n";

Vendors emit_vendors(const Emission *emission)
{
    const Target *target = &emission->target;
    bool nvidia =
        g_str_has_prefix(target->arch, "sm_") || (target->simulated && target->lanes == 32);
    EACH (const EmitWinner, winner, emission->winners)
        if (!winner->portable)
            return nvidia ? VENDOR_NVIDIA : VENDOR_AMD;
    return VENDOR_EITHER;
}

GStrv emission_build_commands(const Emission *emission)
{
    const char *arch = emission->target.arch;
    g_autofree char *hipcc =
        g_strdup_printf("hipcc -std=c++17 -O3 --offload-arch=%s -c %s.hip",
                        g_str_has_prefix(arch, "gfx") ? arch : "gfx942", emission->name);
    const char *number = g_str_has_prefix(arch, "sm_") ? arch + strlen("sm_") : "90a";
    g_autofree char *nvcc = g_strdup_printf("nvcc -std=c++17 -O3 --expt-relaxed-constexpr -gencode "
                                            "arch=compute_%s,code=sm_%s -x cu -c %s.hip",
                                            number, number, emission->name);
    g_autoptr(GStrvBuilder) commands = g_strv_builder_new();
    if (emit_vendors(emission) != VENDOR_NVIDIA)
        g_strv_builder_add(commands, hipcc);
    if (emit_vendors(emission) != VENDOR_AMD)
        g_strv_builder_add(commands, nvcc);
    return g_strv_builder_end(commands);
}

char *emit_prototype(const Emission *emission)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "int %1$s(%1$s_shape kdeck_shape,\n    ", emission->name);
    for (guint i = 0; i < emission->buffers->len; i++) {
        const Buffer *buffer = &g_array_index(emission->buffers, Buffer, i);
        g_string_append_printf(text, "%svoid *%s, ", buffer->role == ROLE_IN ? "const " : "",
                               buffer->name);
    }
    g_string_append(text, "void *kdeck_workspace, void *kdeck_stream)");
    return g_string_free(text, FALSE);
}

static void append_overview(GString *text, const Emission *emission)
{
    g_string_append_printf(text,
                           "/*\n * %s, as tuned by kdeck " KDECK_VERSION " on %s (%s, %d CUs).\n",
                           emission->family->name, emission->device_name, emission->target.arch,
                           emission->target.cu_count);
    if (emission->target.simulated)
        g_string_append(text, " * That device is simulated: the kernels are verified, but not "
                              "chosen for a GPU's speed.\n");
    g_string_append(text, " *\n");
    g_auto(GStrv) commands = emission_build_commands(emission);
    for (char **command = commands; *command; command++)
        g_string_append_printf(text, " *   %s\n", *command);
    g_string_append(
        text, " *\n * The shapes that it runs, each with its config and its row-major buffers:\n");
    EACH (const EmitWinner, winner, emission->winners) {
        g_string_append_printf(text, " *\n *   %s  %s", winner->shape_text, winner->config);
        if (!emission->target.simulated)
            g_string_append_printf(text, "  %.2f us", winner->time_us);
        g_string_append(text, "\n *    ");
        for (int i = 0; i < MAX_BUFFERS && winner->loose.buffers[i].name; i++) {
            const Buffer *buffer = &winner->loose.buffers[i];
            g_string_append_printf(text, "%s %s %s[%" PRId64 "][%" PRId64 "]", i ? "," : "",
                                   format_of(buffer->type).name, buffer->name, buffer->rows,
                                   buffer->columns);
        }
        g_string_append_c(text, '\n');
    }
    g_string_append(text, " */\n");
}

static void append_shape_type(GString *text, const Emission *emission)
{
    g_autoptr(GString) members = g_string_new(NULL);
    for (const Field *field = emission->family->fields; field->name; field++) {
        g_string_append_printf(members, "    int64_t %s;", field->name);
        if (field->default_size)
            g_string_append_printf(members, " /* 0 means %" PRId64 " */", field->default_size);
        g_string_append_c(members, '\n');
        for (int i = 0; field->choices && field->choices[i]; i++) {
            g_autofree char *name =
                g_strjoin("_", emission->name, field->name, field->choices[i], NULL);
            g_autofree char *constant = g_ascii_strup(name, -1);
            g_string_append_printf(text, "#define %s %d\n",
                                   g_strcanon(constant, G_CSET_A_2_Z G_CSET_DIGITS, '_'), i);
        }
    }
    g_string_append_printf(text, "\ntypedef struct {\n%s} %s_shape;\n\n", members->str,
                           emission->name);
}

char *emit_header(const Emission *emission)
{
    g_autofree char *upper = g_ascii_strup(emission->name, -1);
    g_autofree char *prototype = emit_prototype(emission);
    GString *text = g_string_new(NULL);
    append_overview(text, emission);
    g_string_append_printf(text,
                           "#ifndef %1$s_H\n#define %1$s_H\n\n#include <stdint.h>\n\n"
                           "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%2$s",
                           upper, statuses);
    g_string_append_printf(text,
                           "/*\n * Device memory that serves every shape. Zero it once, before the "
                           "first call, and give each\n"
                           " * stream its own. If this is 0, the workspace may be NULL.\n */\n"
                           "#define %s_WORKSPACE_BYTES %" PRId64 "\n\n",
                           upper, emission->workspace_bytes);
    append_shape_type(text, emission);
    g_string_append_printf(text,
                           "/* The config that runs the shape, or NULL if it was not tuned. */\n"
                           "const char *%1$s_config(%1$s_shape kdeck_shape);\n\n"
                           "/*\n * Enqueues the shape's kernels on a hipStream_t or cudaStream_t, "
                           "which may be capturing.\n"
                           " * For an untuned shape it does nothing and returns KDECK_UNTUNED: "
                           "fall back on your own.\n */\n"
                           "%2$s;\n\n#ifdef __cplusplus\n}\n#endif\n#endif\n",
                           emission->name, prototype);
    return g_string_free(text, FALSE);
}
