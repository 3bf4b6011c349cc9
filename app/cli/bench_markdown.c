#include "app/cli/bench_markdown.h"

#include "base/text.h"

#include <stdbool.h>

#define LONGEST_NOTE 200

/* Text from a file or a library stays text: its first line, as code. */
static void append_code(GString *page, const char *text)
{
    g_autofree char *line = g_strndup(text, MIN(strcspn(text, "\n"), LONGEST_NOTE));
    g_autofree char *safe = text_printable(line);
    g_string_append_printf(page, "`%s`", g_strdelimit(safe, "`|", '\''));
}

/* A row of cells, each of which `cells` starts with a tab, is padded once all are known. */
static GString *add_row(GPtrArray *table)
{
    g_ptr_array_add(table, g_string_new(NULL));
    return table->pdata[table->len - 1];
}

static void append_rule(GString *page, const int *widths, guint columns, guint text_columns)
{
    for (guint column = 0; column < columns; column++) {
        g_autofree char *dashes = g_strnfill((gsize)widths[column] + 1, '-');
        g_string_append_printf(page, "|%s%c", dashes, column < text_columns ? '-' : ':');
    }
    g_string_append(page, "|\n");
}

/* Takes the table. Its first columns are text, and the rest figures. */
static void append_table(GString *page, GPtrArray *table, guint text_columns)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    for (guint i = 0; i < table->len; i++) {
        g_autofree char *line = g_string_free(table->pdata[i], FALSE);
        g_ptr_array_add(rows, g_strsplit(line + 1, "\t", -1));
    }
    g_ptr_array_unref(table);
    char ***cells = (char ***)rows->pdata;
    guint columns = g_strv_length(cells[0]);
    g_autofree int *widths = g_new0(int, columns + 1);
    for (guint row = 0; row < rows->len; row++)
        for (guint column = 0; column < columns; column++)
            widths[column] = MAX(widths[column], (int)strlen(cells[row][column]));

    g_string_append_c(page, '\n');
    for (guint row = 0; row < rows->len; row++) {
        for (guint column = 0; column < columns; column++)
            g_string_append_printf(page, "| %*s ",
                                   (column < text_columns ? -1 : 1) * widths[column],
                                   cells[row][column]);
        g_string_append(page, "|\n");
        if (row == 0)
            append_rule(page, widths, columns, text_columns);
    }
}

static const char *rival_at(const json_t *family, size_t index)
{
    return json_string_value(json_array_get(json_object_get(family, "rivals"), index));
}

static GPtrArray *start_table(const char *headings, const json_t *family)
{
    GPtrArray *table = g_ptr_array_new();
    GString *row = g_string_append(add_row(table), headings);
    for (size_t i = 0; rival_at(family, i); i++)
        g_string_append_printf(row, "\t%s", rival_at(family, i));
    return table;
}

static void append_side(GString *row, const json_t *side)
{
    if (!json_object_get(side, "time_us")) {
        g_string_append_printf(row, "\t%s", side ? json_get_text(side, "status") : "-");
        return;
    }
    g_string_append_printf(row, "\t%.2f (%.0f%%)", json_get_measure(side, "time_us"),
                           100 * json_get_measure(side, "floor_share"));
    if (json_object_get(side, "speedup"))
        g_string_append_printf(row, " %s%.2fx", json_get_flag(side, "differs") ? "" : "=",
                               json_get_measure(side, "speedup"));
}

static void append_shapes(GString *page, const json_t *family)
{
    GPtrArray *table = start_table("\tgroup\tshape\tfloor\tkdeck", family);
    size_t index = 0;
    json_t *shape = NULL;
    json_array_foreach (json_object_get(family, "rows"), index, shape) {
        GString *row = add_row(table);
        g_string_append_printf(row, "\t%s\t%s%s\t", json_get_text(shape, "group"),
                               json_get_text(shape, "text"),
                               json_get_flag(shape, "shared_gpu") ? " (GPU shared)" : "");
        double floor_us = json_get_measure(shape, "floor_us");
        g_string_append_printf(row, isnan(floor_us) ? "-" : "%.2f", floor_us);
        append_side(row, json_object_get(shape, "kdeck"));
        for (size_t i = 0; rival_at(family, i); i++)
            append_side(row,
                        json_object_get(json_object_get(shape, "rivals"), rival_at(family, i)));
    }
    append_table(page, table, 2);
}

static void append_mean(GString *row, const json_t *mean, const json_t *group)
{
    if (!mean) {
        g_string_append(row, "\t-");
        return;
    }
    double percent = 100 * json_get_measure(mean, "floor_share");
    if (json_object_get(mean, "speedup"))
        g_string_append_printf(row, "\t(%.0f%%) %.2fx", percent, json_get_measure(mean, "speedup"));
    else
        g_string_append_printf(row, "\t(%.0f%%)", percent);
    if (json_get_integer(mean, "shapes") < json_get_integer(group, "shapes"))
        g_string_append_printf(row, " on %lld", json_get_integer(mean, "shapes"));
}

static void append_means(GString *page, const json_t *family)
{
    GPtrArray *table = start_table("\tgeometric mean\tshapes\tkdeck\tbest of each shape", family);
    size_t index = 0;
    json_t *group = NULL;
    json_array_foreach (json_object_get(family, "groups"), index, group) {
        GString *row = add_row(table);
        g_string_append_printf(row, "\t%s\t%lld", json_get_text(group, "name"),
                               json_get_integer(group, "shapes"));
        append_mean(row, json_object_get(group, "kdeck"), group);
        append_mean(row, json_object_get(group, "best_rival"), group);
        for (size_t i = 0; rival_at(family, i); i++)
            append_mean(row, json_object_get(json_object_get(group, "rivals"), rival_at(family, i)),
                        group);
    }
    append_table(page, table, 1);
}

/* Each side's first failure of each kind. */
static void note_failure(GString *notes, GHashTable *seen, const char *name, const json_t *side,
                         const json_t *row)
{
    const char *status = json_get_text(side, "status");
    if (g_str_equal(status, "ok") || !g_hash_table_add(seen, g_strjoin(" ", name, status, NULL)))
        return;
    g_string_append_printf(notes, "- %s, %s at %s: ", name, status, json_get_text(row, "text"));
    append_code(notes, json_get_text(side, "message"));
    g_string_append_c(notes, '\n');
}

static void append_notes(GString *page, const json_t *family)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t index = 0;
    const char *name = NULL;
    json_t *row = NULL;
    json_t *side = NULL;
    json_array_foreach (json_object_get(family, "rows"), index, row) {
        note_failure(notes, seen, "kdeck", json_object_get(row, "kdeck"), row);
        json_object_foreach (json_object_get(row, "rivals"), name, side)
            note_failure(notes, seen, name, side, row);
    }
    const char *lead = "- Not available here: ";
    json_t *absent = json_object_get(family, "unavailable");
    json_object_foreach (absent, name, side) {
        g_string_append_printf(notes, "%s%s", lead, name);
        lead = ", ";
    }
    g_string_append_printf(page, "%s%s%s", notes->len ? "\n" : "", notes->str,
                           json_object_size(absent) ? ".\n" : "");
}

char *bench_markdown(const json_t *report)
{
    const json_t *device = json_object_get(report, "device");
    const char *python = json_get_text(report, "python");
    GString *page = g_string_new(NULL);
    g_string_append_printf(
        page,
        "%s (%s, %lld CUs); %s;\nkdeck %s%s%s; seed %lld, %s cache.\n\n"
        "%sTimes are in microseconds, with the floor's share of each in brackets. A ratio is how "
        "many times\nfaster kdeck is, and = marks one that is no measurable difference. A side "
        "that failed has no\ntime and is in no mean.\n",
        json_get_text(device, "name"), json_get_text(device, "gfx"),
        json_get_integer(device, "cu_num"), json_get_text(device, "versions"),
        json_get_text(report, "kdeck"), *python ? ", " : "", python,
        json_get_integer(report, "seed"), json_get_text(report, "cache"),
        json_get_flag(device, "simulated")
            ? "**This device is simulated: its times say nothing of a GPU.**\n"
            : "");
    size_t index = 0;
    json_t *family = NULL;
    json_array_foreach (json_object_get(report, "families"), index, family) {
        g_string_append_printf(page, "\n### %s\n", json_get_text(family, "name"));
        append_shapes(page, family);
        append_means(page, family);
        append_notes(page, family);
    }
    return g_string_free(page, FALSE);
}
