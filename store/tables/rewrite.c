#include "store/tables/rewrite.h"

#include "store/tables/row.h"

#include <math.h>
#include <string.h>

typedef struct {
    bool deleted;
    GPtrArray *followers; /* rows that go after this one, or NULL */
} RowEdit;

struct Rewrite {
    const TunedFile *file;
    GStrv columns;
    const char *newline;
    RowEdit *edits; /* one for each row, and one for the end of the file */
};

Rewrite *rewrite_new(const TunedFile *file, Names columns)
{
    int size = 0;
    const char *header = sheet_row_text(file->sheet, &file->sheet->header, &size);
    int ending = (int)(file->sheet->header.end - file->sheet->header.start) - size;
    Rewrite *rewrite = g_new(Rewrite, 1);
    rewrite->file = file;
    rewrite->columns = columns ? g_strdupv((char **)columns) : sheet_columns(file->sheet);
    rewrite->newline = ending == 2 ? "\r\n" : ending == 1 && header[size] == '\r' ? "\r" : "\n";
    rewrite->edits = g_new0(RowEdit, file->row_count + 1);
    return rewrite;
}

void rewrite_free(Rewrite *rewrite)
{
    if (!rewrite)
        return;
    for (int i = 0; i <= rewrite->file->row_count; i++)
        g_clear_pointer(&rewrite->edits[i].followers, g_ptr_array_unref);
    g_free(rewrite->edits);
    g_strfreev(rewrite->columns);
    g_free(rewrite);
}

void rewrite_delete(Rewrite *rewrite, const TunedRow *row)
{
    rewrite->edits[row - rewrite->file->rows].deleted = true;
}

void rewrite_insert(Rewrite *rewrite, const TunedRow *anchor, const TunedRow *row)
{
    RowEdit *edit =
        &rewrite->edits[anchor ? anchor - rewrite->file->rows : rewrite->file->row_count];
    if (!edit->followers)
        edit->followers = g_ptr_array_new();
    g_ptr_array_add(edit->followers, (gpointer)row);
}

static void append_cell(GString *out, const char *text, char separator)
{
    if (separator == ',')
        sheet_append_cell(out, text);
    else
        sheet_append_exact(out, text, separator);
}

static void append_names(GString *out, Names columns, char separator)
{
    for (Names column = columns; *column; column++) {
        if (column != columns)
            g_string_append_c(out, separator);
        append_cell(out, *column, separator);
    }
}

/* Spreadsheets write 29,6 and TRUE, where aiter reads 29.6 and some of its readers only True. */
static char *cell_for_aiter(const TunedRow *row, const char *column)
{
    const Sheet *sheet = row->file->sheet;
    if (sheet_column(sheet, column) < 0)
        return tuned_row_value(row, column);
    const char *cell = tuned_row_cell(row, column);
    int flag = names_find(NAMES("True", "False"), cell);
    if (flag >= 0)
        return g_strdup(flag ? "False" : "True");
    g_autofree char *number = g_strndup(cell, strcspn(cell, "%"));
    return g_strdelimit(g_strdup(cell), isnan(sheet_number(sheet, number)) ? "" : ",", '.');
}

static void append_cells(GString *out, const TunedRow *row, Names columns, char separator)
{
    g_auto(GStrv) cells = g_new0(char *, names_count(columns) + 1);
    for (int i = 0; columns[i]; i++)
        cells[i] = *columns[i] ? cell_for_aiter(row, columns[i]) : g_strdup("");
    append_names(out, (Names)cells, separator);
}

void rewrite_append_names(GString *out, Names cells)
{
    append_names(out, cells, ',');
    g_string_append_c(out, '\n');
}

void rewrite_append_row(GString *out, const TunedRow *row, Names columns)
{
    append_cells(out, row, columns, ',');
    g_string_append_c(out, '\n');
}

static bool has_layout(const Rewrite *rewrite, const Sheet *sheet)
{
    g_auto(GStrv) columns = sheet_columns(sheet);
    return sheet->separator == rewrite->file->sheet->separator &&
           g_strv_equal((Names)columns, (Names)rewrite->columns);
}

static void append_line(GString *out, const Rewrite *rewrite, const TunedRow *row)
{
    if (out->len && !strchr("\r\n", out->str[out->len - 1]))
        g_string_append(out, rewrite->newline);
    if (has_layout(rewrite, row->file->sheet) && !row->cells->padded &&
        row->cells->cell_count <= row->file->sheet->header.cell_count) {
        g_autofree char *text = tuned_row_text(row);
        g_string_append(out, text);
    } else {
        append_cells(out, row, (Names)rewrite->columns, rewrite->file->sheet->separator);
    }
    g_string_append(out, rewrite->newline);
}

static void append_followers(GString *out, const Rewrite *rewrite, const RowEdit *edit)
{
    if (edit->followers)
        EACH (const TunedRow, row, edit->followers)
            append_line(out, rewrite, row);
}

GBytes *rewrite_bytes(const Rewrite *rewrite)
{
    const Sheet *sheet = rewrite->file->sheet;
    gsize size = 0, done = 0;
    const char *text = g_bytes_get_data(sheet->bytes, &size);
    GString *out = g_string_sized_new(size);
    bool relaid = !has_layout(rewrite, sheet);
    if (relaid) {
        g_string_append_len(out, text, sheet->header.start);
        append_names(out, (Names)rewrite->columns, sheet->separator);
        g_string_append(out, rewrite->newline);
        done = sheet->header.end;
    }
    for (int i = 0; i < rewrite->file->row_count; i++) {
        const TunedRow *row = &rewrite->file->rows[i];
        const RowEdit *edit = &rewrite->edits[i];
        gsize copied_to = edit->deleted || relaid ? row->cells->start : row->cells->end;
        g_string_append_len(out, text + done, (gssize)(copied_to - done));
        done = row->cells->end;
        if (relaid && !edit->deleted)
            append_line(out, rewrite, row);
        append_followers(out, rewrite, edit);
    }
    g_string_append_len(out, text + done, (gssize)(size - done));
    append_followers(out, rewrite, &rewrite->edits[rewrite->file->row_count]);
    return g_string_free_to_bytes(out);
}

void rewrite_add_to(const Rewrite *rewrite, Change *change)
{
    const Source *source = rewrite->file->source;
    g_autoptr(GBytes) bytes = rewrite_bytes(rewrite);
    change_set(change, source->name, source->path, source->bytes, bytes);
}
