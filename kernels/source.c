#include "kernels/source.h"

#include "base/embedded.h"
#include "kernels/compat/stand_ins.h"

#include <glib/gstdio.h>
#include <stdio.h>

#define MAX_SOURCE_BYTES (8 << 20)
#define MAX_HEADER_NAME 255

/* The files that are being written in, innermost first. */
typedef struct Inclusion {
    const char *name;
    const struct Inclusion *outer;
} Inclusion;

typedef struct {
    SourceStyle style;
    GString *text;
    GPtrArray *own_files; /* optional */
} Gathering;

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

static bool stays_included(const char *header, SourceStyle style)
{
    if (style == SOURCE_FOR_READER)
        return g_str_has_prefix(header, "kernels/common/");
    return style == SOURCE_FOR_EMIT && !g_path_is_absolute(header) &&
           g_str_has_suffix(header, "_cpu.hip");
}

static void number_next_line(const Gathering *whole, const char *name, int line)
{
    if (whole->style != SOURCE_FOR_COMPILER)
        return;
    g_autofree char *quoted = g_strescape(name, NULL);
    g_string_append_printf(whole->text, "#line %d \"%s\"\n", line, quoted);
}

static bool append_file(const Gathering *whole, const Inclusion *file, GError **error)
{
    if (whole->own_files && g_path_is_absolute(file->name) &&
        !g_ptr_array_find_with_equal_func(whole->own_files, file->name, g_str_equal, NULL))
        g_ptr_array_add(whole->own_files, g_strdup(file->name));
    g_autofree char *text = source_read(file->name, error);
    if (!text)
        return false;
    if (whole->text->len > MAX_SOURCE_BYTES)
        return fail(error, "%s: more than %d MiB with its headers", file->name,
                    MAX_SOURCE_BYTES >> 20);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    bool once = false;
    number_next_line(whole, file->name, 1);
    for (int i = 0; lines[i]; i++) {
        g_autofree char *header = included_file(lines[i], file->name);
        bool renumber = true;
        if (header && !stays_included(header, whole->style)) {
            if (!is_open(file, header) && !append_file(whole, &(Inclusion){header, file}, error))
                return false;
        } else if (!once && has_directive(lines[i], "pragma once")) {
            once = true;
            g_string_append_printf(whole->text,
                                   "#ifndef KDECK_ONCE_%1$x\n#define KDECK_ONCE_%1$x\n",
                                   g_str_hash(file->name));
        } else {
            g_string_append_c(g_string_append(whole->text, lines[i]), '\n');
            /* A branch that the preprocessor skips takes its #line directives with it. */
            renumber = (has_directive(lines[i], "el") || has_directive(lines[i], "endif")) &&
                       !g_str_has_suffix(g_strchomp(lines[i]), "\\");
        }
        if (renumber)
            number_next_line(whole, file->name, i + 2);
    }
    g_string_append(whole->text, once ? "#endif\n" : "");
    return true;
}

char *source_whole(const char *name, SourceStyle style, GError **error)
{
    GString *text = g_string_new(NULL);
    bool ok = append_file(&(Gathering){style, text, NULL}, &(Inclusion){name, NULL}, error);
    return g_string_free(text, !ok);
}

char *source_defines(const char *defines)
{
    GString *lines = g_string_new(NULL);
    g_auto(GStrv) settings = g_strsplit(defines, " ", -1);
    for (char **setting = settings; *setting; setting++)
        if (**setting)
            g_string_append_printf(lines, "#define %s\n", g_strdelimit(*setting, "=", ' '));
    return g_string_free(lines, FALSE);
}

char *source_unit(const char *name, const char *defines, GError **error)
{
    g_autofree char *whole = source_whole(name, SOURCE_FOR_COMPILER, error);
    if (!whole)
        return NULL;
    g_autoptr(GString) text = g_string_new(whole);
    g_autofree char *stand_ins =
        g_path_is_absolute(name) ? stand_ins_take(text, SOURCE_FOR_COMPILER) : g_strdup("");
    g_autofree char *settings = source_defines(defines);
    return g_strconcat(stand_ins, "#line 1 \"parameters\"\n", settings, text->str, NULL);
}

GStrv source_files(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    GPtrArray *files = g_ptr_array_new();
    append_file(&(Gathering){SOURCE_FOR_READER, text, files}, &(Inclusion){absolute, NULL}, NULL);
    g_ptr_array_add(files, NULL);
    return (GStrv)g_ptr_array_free(files, FALSE);
}
