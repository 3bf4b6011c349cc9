#include "kernels/source.h"

#include "base/embedded.h"

#include <glib/gstdio.h>
#include <stdio.h>

#define MAX_SOURCE_BYTES (8 << 20)
#define MAX_HEADER_NAME 255

/* The files that are being written in, innermost first. */
typedef struct Inclusion {
    const char *name;
    const struct Inclusion *outer;
} Inclusion;

char *source_read(const char *name, GError **error)
{
    if (embedded_text(name))
        return g_strdup(embedded_text(name));
    GStatBuf status;
    if (g_stat(name, &status) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES))
        return fail_null(error, "%s is not a source file of at most %d MiB", name,
                         MAX_SOURCE_BYTES >> 20);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(name, &text, NULL, error))
        return NULL;
    return g_utf8_make_valid(text + (g_str_has_prefix(text, "\uFEFF") ? 3 : 0), -1);
}

/* What an #include line names, if that is kdeck's or lies beside the file; the compiler gets the
 * rest. */
static char *included_file(const char *line, const char *includer)
{
    char header[MAX_HEADER_NAME + 1];
    if (sscanf(line, " # include %*1[\"<]%" G_STRINGIFY(MAX_HEADER_NAME) "[^\">]", header) != 1)
        return NULL;
    if (embedded_text(header))
        return g_strdup(header);
    if (!g_path_is_absolute(includer))
        return NULL;
    g_autofree char *folder = g_path_get_dirname(includer);
    g_autofree char *beside = g_canonicalize_filename(header, folder);
    return g_file_test(beside, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&beside) : NULL;
}

static bool is_open(const Inclusion *inclusion, const char *name)
{
    for (; inclusion; inclusion = inclusion->outer)
        if (g_str_equal(inclusion->name, name))
            return true;
    return false;
}

static bool has_directive(const char *line, const char *start)
{
    line += strspn(line, " \t");
    return *line == '#' && g_str_has_prefix(line + 1 + strspn(line + 1, " \t"), start);
}

static bool append_file(GString *unit, const Inclusion *file, GError **error)
{
    g_autofree char *text = source_read(file->name, error);
    if (!text)
        return false;
    if (unit->len > MAX_SOURCE_BYTES)
        return fail(error, "%s: more than %d MiB with its headers", file->name,
                    MAX_SOURCE_BYTES >> 20);
    g_autofree char *quoted = g_strescape(file->name, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool once = false;
    g_string_append_printf(unit, "#line 1 \"%s\"\n", quoted);
    for (int i = 0; lines[i]; i++) {
        g_autofree char *header = included_file(lines[i], file->name);
        bool renumber = true;
        if (header) {
            if (!is_open(file, header) && !append_file(unit, &(Inclusion){header, file}, error))
                return false;
        } else if (!once && has_directive(lines[i], "pragma once")) {
            once = true;
            g_string_append_printf(unit, "#ifndef KDECK_ONCE_%1$x\n#define KDECK_ONCE_%1$x\n",
                                   g_str_hash(file->name));
        } else {
            g_string_append_c(g_string_append(unit, lines[i]), '\n');
            /* A branch that the preprocessor skips takes its #line directives with it. */
            renumber = has_directive(lines[i], "else") || has_directive(lines[i], "endif");
        }
        if (renumber)
            g_string_append_printf(unit, "#line %d \"%s\"\n", i + 2, quoted);
    }
    g_string_append(unit, once ? "#endif\n" : "");
    return true;
}

char *source_unit(const char *name, const char *defines, GError **error)
{
    g_autoptr(GString) unit = g_string_new(NULL);
    g_auto(GStrv) settings = g_strsplit(defines, " ", -1);
    for (char **setting = settings; *setting; setting++)
        if (**setting)
            g_string_append_printf(unit, "#define %s\n", g_strdelimit(*setting, "=", ' '));
    if (!append_file(unit, &(Inclusion){name, NULL}, error))
        return NULL;
    return g_string_free(g_steal_pointer(&unit), FALSE);
}
