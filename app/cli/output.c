#include "app/cli/output.h"

#include "base/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"
#define BAR_CELLS 20
#define PROGRESS_LABEL_CELLS 50

struct OutputTable {
    GPtrArray *rows; /* of GStrv; the first holds the headings */
};

static bool progress_shown;

void output_progress_end(void)
{
    if (progress_shown)
        fputs(WIPE_LINE, stderr);
    progress_shown = false;
}

void output_progress(double fraction, const char *label)
{
    if (!isatty(STDERR_FILENO))
        return;
    g_autofree char *bar = g_strnfill((gsize)(fmin(fmax(fraction, 0), 1) * BAR_CELLS), '#');
    g_autofree char *printable = text_printable(label);
    if (isnan(fraction))
        fprintf(stderr, WIPE_LINE "%.*s...", PROGRESS_LABEL_CELLS, printable);
    else
        fprintf(stderr, WIPE_LINE "[%-*s] %3.0f%% %.*s", BAR_CELLS, bar, 100 * fraction,
                PROGRESS_LABEL_CELLS, printable);
    progress_shown = true;
}

G_GNUC_PRINTF(3, 0)
static void print_line(FILE *stream, const char *prefix, const char *format, va_list values)
{
    g_autofree char *line = g_strdup_vprintf(format, values);
    g_autofree char *printable = text_printable(line);
    output_progress_end();
    fprintf(stream, "%s%s\n", prefix, printable);
}

void output_line(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    print_line(stdout, "", format, values);
    va_end(values);
}

void output_message(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fflush(stdout);
    print_line(stderr, "kdeck: ", format, values);
    va_end(values);
}

void output_json(json_t *value)
{
    output_progress_end();
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(value);
}

OutputTable *output_table_new(const char *headings)
{
    OutputTable *table = g_new(OutputTable, 1);
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(table->rows, g_strsplit(headings, "\t", -1));
    return table;
}

void output_table_row(OutputTable *table, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *line = g_strdup_vprintf(format, values);
    va_end(values);
    GStrv cells = g_strsplit(line, "\t", (int)g_strv_length(table->rows->pdata[0]));
    for (char **cell = cells; *cell; cell++) {
        g_autofree char *raw = *cell;
        *cell = g_strdelimit(text_printable(raw), "\n", ' ');
    }
    g_ptr_array_add(table->rows, cells);
}

static const char *cell_text(const OutputTable *table, guint row, guint column)
{
    const char *text = ((char **)table->rows->pdata[row])[column];
    return text && row == 0 && *text == '>' ? text + 1 : text;
}

void output_table_finish(OutputTable *table)
{
    char **headings = table->rows->pdata[0];
    g_autofree int *widths = g_new0(int, g_strv_length(headings) + 1);
    for (guint row = 0; row < table->rows->len; row++)
        for (guint column = 0; cell_text(table, row, column); column++)
            widths[column] = MAX(widths[column], text_width(cell_text(table, row, column)));

    for (guint row = 0; row < table->rows->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint column = 0; cell_text(table, row, column); column++) {
            const char *text = cell_text(table, row, column);
            int padding = widths[column] - text_width(text);
            int before = *headings[column] == '>' ? padding : 0;
            g_string_append_printf(line, "%*s%s%*s  ", before, "", text, padding - before, "");
        }
        output_line("%s", g_strchomp(line->str));
    }
    g_ptr_array_unref(table->rows);
    g_free(table);
}
