#include "app/cli/triage.h"

#include "base/text.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

#include <stdio.h>

Names triage_paths(const Invocation *invocation)
{
    static const char *const here[] = {".", NULL};
    return invocation->arg_count ? (Names)invocation->args : here;
}

json_t *triage_row_json(const TunedRow *row)
{
    if (!row)
        return json_null();
    g_autofree char *kernel = tuned_row_kernel(row);
    return json_pack("{so si so so so so so so so}", "file", json_text(row->file->name), "line",
                     row->cells->line, "model", json_text(row->file->model), "kernel",
                     json_text(kernel), "us", json_measure(row->us), "tflops",
                     json_measure(row->tflops), "ceiling", json_measure(row->series->ceiling),
                     "error", json_measure(row->error), "doubt",
                     json_text(row->doubts ? trust_label(row) : NULL));
}

char *triage_number(double value, const char *format)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(isfinite(value) ? g_ascii_formatd(text, sizeof text, format, value) : "-");
}

void triage_print_lines(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; line[0] && line[1]; line++) {
        bool has_return = g_str_has_suffix(*line, "\r");
        g_autofree char *body = g_strndup(*line, strlen(*line) - has_return);
        g_autofree char *printable = text_printable(body);
        printf("%s%s\n", printable, has_return ? "\r" : "");
    }
}

bool triage_write(const Invocation *invocation, const Change *change, const char *message,
                  GError **error)
{
    if (!change_count_edits(change))
        return true;
    g_autoptr(Database) db = database_open(invocation->db_path, error);
    if (!db || !change_write(change, db, message, error))
        return false;
    EACH (const FileChange, file, change->files)
        if (file_change_is_edit(file))
            output_message("wrote %s", file->name);
    output_message("`kdeck undo` takes this back");
    return true;
}
