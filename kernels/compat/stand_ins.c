#include "kernels/compat/stand_ins.h"

#define INCLUDE(names) "^[ \\t]*#[ \\t]*include[ \\t]*[<\"](?:" names ")[>\"]"

/* Those of the standard library, which an ordinary compiler still gets. */
#define STANDARD_HEADERS                                                                           \
    "c(?:assert|float|limits|math|stddef|stdint|stdio|stdlib|string)|algorithm|limits|"            \
    "type_traits|(?:assert|float|limits|math|stdbool|stddef|stdint|stdio|stdlib|string)\\.h"

static const struct {
    const char *pattern;
    const char *file;
} optional[] = {
    {INCLUDE("(?:hip/hip|cuda)_fp16\\.h"), "kernels/compat/fp16.hip"},
    {INCLUDE("(?:hip/hip|cuda)_bf(?:loat)?16\\.h"), "kernels/compat/bf16.hip"},
};

static gboolean collect_line(const GMatchInfo *match, G_GNUC_UNUSED GString *result, gpointer lines)
{
    g_autofree char *line = g_match_info_fetch(match, 0);
    g_string_append_printf(lines, "%s\n", line);
    return FALSE;
}

/* Returns the lines that it blanked. */
static char *take_lines(GString *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    GString *lines = g_string_new(NULL);
    g_autofree char *rest =
        g_regex_replace_eval(regex, text->str, -1, 0, 0, collect_line, lines, NULL);
    g_string_assign(text, rest);
    return g_string_free(lines, FALSE);
}

static void append_embedded(GString *preamble, const char *name, SourceStyle style)
{
    g_autofree char *text = source_whole(name, style, NULL);
    g_string_append(preamble, text);
}

char *stand_ins_take(GString *text, SourceStyle style)
{
    GString *preamble = g_string_new(NULL);
    g_free(take_lines(text, INCLUDE("(?:hip/hip_(?:runtime|runtime_api|common|vector_types)|"
                                    "hip/(?:device|math)_functions|cuda_runtime|cuda)\\.h")));
    append_embedded(preamble, "kernels/compat/runtime.hip", style);
    g_autofree char *standard = take_lines(text, INCLUDE(STANDARD_HEADERS));
    g_string_append_printf(preamble, "#ifndef KDECK_RTC\n%s#endif\n", standard);
    for (size_t i = 0; i < G_N_ELEMENTS(optional); i++) {
        g_autofree char *lines = take_lines(text, optional[i].pattern);
        if (*lines)
            append_embedded(preamble, optional[i].file, style);
    }
    return g_string_free(preamble, FALSE);
}
