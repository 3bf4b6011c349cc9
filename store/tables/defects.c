#include "store/tables/defects.h"

#include <string.h>

/* Messages quote cells, so a file of garbage would otherwise have one finding a line. */
#define MAX_MESSAGES 20

Finding *defects_get(const DefectList *list, DefectLevel level, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    if (list->findings->len >= MAX_MESSAGES) {
        g_free(message);
        message = g_strdup(level == DEFECT_UNCERTAIN ? "further rows cannot be read"
                           : level == DEFECT_MISREAD ? "aiter misreads further rows"
                                                     : "further rows are irregular");
    }
    EACH (Finding, known, list->findings)
        if (g_str_equal(known->message, message))
            return known;
    Finding *defect = finding_new(FINDING_MALFORMED, list->table, g_steal_pointer(&message));
    defect->is_error = level != DEFECT_HARMLESS;
    defect->clouds_keys = level == DEFECT_UNCERTAIN;
    defect->rows_unrelated = true;
    g_ptr_array_add(list->findings, defect);
    return defect;
}

static void check_header(const DefectList *list, Names columns)
{
    const SheetRow *header = &list->sheet->header;
    for (int column = 0; column < header->cell_count; column++) {
        const char *name = header->cells[column];
        int known = names_find(columns, name);
        Finding *defect = NULL;
        if (known >= 0 && sheet_column(list->sheet, name) != column)
            defect = defects_get(list, DEFECT_UNCERTAIN, "the header has %s twice", name);
        else if (*name && sheet_is_padded(header, column))
            defect = defects_get(list, DEFECT_MISREAD,
                                 "aiter keeps the spaces around column names, and so misses those "
                                 "columns; remove them");
        else if (known >= 0 && !g_str_equal(name, columns[known]))
            defect = defects_get(list, DEFECT_MISREAD,
                                 "aiter minds the letter case of column names; write %s, not %s",
                                 columns[known], name);
        if (defect && !defect->places->len)
            finding_add_line(defect, list->file, header->line);
    }
}

void defects_check_layout(const DefectList *list, Names columns)
{
    const Sheet *sheet = list->sheet;
    if (sheet->separator != ',')
        finding_add_line(defects_get(list, DEFECT_MISREAD,
                                     "cells are separated by %s, so aiter reads each line as one "
                                     "cell; save it with commas",
                                     sheet->separator == ';' ? "semicolons" : "tabs"),
                         list->file, sheet->header.line);
    if (sheet->title_line)
        finding_add_line(defects_get(list, DEFECT_MISREAD,
                                     "aiter takes this line for the header, which is on line %d; "
                                     "remove the title",
                                     sheet->header.line),
                         list->file, sheet->title_line);
    if (sheet->void_count)
        finding_add_line(
            defects_get(list, DEFECT_MISREAD,
                        "aiter reads rows of empty cells as data (%d here); remove them",
                        sheet->void_count),
            list->file, sheet->void_line);
    check_header(list, columns);
}

static bool repeats_header(const SheetRow *header, const SheetRow *row)
{
    for (int column = 0; column < MIN(header->cell_count, 2); column++)
        if (strcmp(header->cells[column], sheet_cell(row, column)) != 0)
            return false;
    return true;
}

static bool has_text_from(const SheetRow *row, int column)
{
    for (; column < row->cell_count; column++)
        if (*row->cells[column])
            return true;
    return false;
}

bool defects_check_length(const DefectList *list, const SheetRow *row)
{
    const SheetRow *header = &list->sheet->header;
    int cells = row->cell_count, columns = header->cell_count;
    Finding *defect = NULL;
    if (repeats_header(header, row))
        defect = defects_get(list, DEFECT_UNCERTAIN,
                             "the header is repeated, so aiter reads the file's numbers as text "
                             "and no shape matches; remove the line");
    else if (cells > columns)
        defect =
            defects_get(list, has_text_from(row, columns) ? DEFECT_UNCERTAIN : DEFECT_MISREAD,
                        "%d cells for %d columns%s, so aiter raises or shifts every column", cells,
                        columns, has_text_from(row, columns) ? "" : " (the extra ones are empty)");
    else if (cells == columns - 1 && g_str_equal(header->cells[cells], "_tag"))
        defect = defects_get(list, DEFECT_HARMLESS, "no cell for _tag; aiter reads it as empty");
    else if (cells < columns)
        defect = defects_get(list, DEFECT_UNCERTAIN,
                             "%d cells for %d columns, which aiter pads at the end, so values may "
                             "land in the wrong columns",
                             cells, columns);
    if (defect)
        finding_add_row(defect, list->file, list->sheet, row);
    return !defect || !defect->clouds_keys;
}

/* The message starts with "NAME:LINE: " or "NAME ", which a finding holds as its place. */
void defects_add_unreadable(const DefectList *list, const GError *error)
{
    char *rest = error->message + strlen(list->file);
    bool has_line = *rest == ':';
    int line = has_line ? (int)g_ascii_strtoll(rest + 1, &rest, 10) : 1;
    finding_add_line(defects_get(list, DEFECT_UNCERTAIN, "%s%s", has_line ? "" : "the file",
                                 has_line ? rest + strlen(": ") : rest),
                     list->file, line);
}
