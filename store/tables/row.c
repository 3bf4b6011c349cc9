#include "store/tables/row.h"

#include <inttypes.h>
#include <string.h>

#define MAX_SIZES_LISTED 16

const char *tuned_row_cell(const TunedRow *row, const char *column)
{
    if (g_ascii_strcasecmp(column, "gfx") == 0)
        return row->series->shape->values[FIELD_GFX];
    return sheet_cell(row->cells, sheet_column(row->file->sheet, column));
}

double tuned_row_number(const TunedRow *row, const char *column)
{
    return sheet_number(row->file->sheet, tuned_row_cell(row, column));
}

char *tuned_row_value(const TunedRow *row, const char *column)
{
    if (sheet_column(row->file->sheet, column) < 0 && !names_have(NAMES("gfx", "_tag"), column))
        return g_strdup("0");
    GString *value = g_string_new(NULL);
    tuned_append_value(value, row->file->sheet, tuned_row_cell(row, column));
    return g_string_free(value, FALSE);
}

char *tuned_row_text(const TunedRow *row)
{
    int size = 0;
    const char *text = sheet_row_text(row->file->sheet, row->cells, &size);
    return g_strndup(text, (gsize)size);
}

static bool agree_on(const TunedRow *a, const TunedRow *b, const char *column)
{
    g_autofree char *left = tuned_row_value(a, column);
    g_autofree char *right = tuned_row_value(b, column);
    return g_str_equal(left, right);
}

bool tuned_rows_agree(const TunedRow *a, const TunedRow *b, Names columns)
{
    for (; columns && *columns; columns++)
        if (!agree_on(a, b, *columns))
            return false;
    return true;
}

bool tuned_picks_kernel(const TunedTable *table, const char *column)
{
    if (table->kind->kernel)
        return names_have(table->kind->kernel, column);
    return *column && !names_have((Names)table->fields, column) &&
           !names_have(NAMES("us", "us1", "us2", "tflops", "bw"), column) &&
           !g_str_has_prefix(column, "err");
}

/* In the columns that `a` has: all of them, or those that pick the kernel. */
static bool covers(const TunedRow *a, const TunedRow *b, bool kernel_only)
{
    const SheetRow *header = &a->file->sheet->header;
    for (int i = 0; i < header->cell_count; i++) {
        const char *column = header->cells[i];
        /* Files from before there was a libtype name the same kernels. */
        bool counts =
            !kernel_only ||
            (tuned_picks_kernel(a->file->table, column) &&
             (!g_str_equal(column, "libtype") || sheet_column(b->file->sheet, column) >= 0));
        if (*column && counts && !agree_on(a, b, column))
            return false;
    }
    return true;
}

bool tuned_rows_same_kernel(const TunedRow *a, const TunedRow *b)
{
    g_autofree char *name = tuned_row_value(a, "kernelName");
    bool is_named = *name && !names_have(NAMES("0", "Null", "None"), name);
    return covers(a, b, true) && covers(b, a, true) && (is_named || agree_on(a, b, "kernelId"));
}

static bool same_text(const Sheet *a_sheet, const SheetRow *a, const Sheet *b_sheet,
                      const SheetRow *b)
{
    int a_size = 0, b_size = 0;
    const char *a_text = sheet_row_text(a_sheet, a, &a_size);
    const char *b_text = sheet_row_text(b_sheet, b, &b_size);
    return a_size == b_size && memcmp(a_text, b_text, (size_t)a_size) == 0;
}

bool tuned_rows_equal(const TunedRow *a, const TunedRow *b)
{
    const Sheet *left = a->file->sheet, *right = b->file->sheet;
    return (same_text(left, a->cells, right, b->cells) &&
            same_text(left, &left->header, right, &right->header)) ||
           (covers(a, b, false) && covers(b, a, false));
}

bool tuned_row_is_discarded(const TunedRow *row)
{
    const char *tag = row->file->table->kind->discarded_tag;
    return tag && g_str_equal(tuned_row_cell(row, "_tag"), tag);
}

bool tuned_row_is_kdecks(const TunedRow *row)
{
    return g_str_equal(tuned_row_cell(row, "libtype"), "kdeck");
}

static void append_word(GString *text, const char *name, const char *value)
{
    g_string_append(text, text->len ? " " : "");
    g_string_append(text, name);
    g_string_append(text, *name ? "=" : "");
    g_string_append(text, value);
}

char *tuned_row_kernel(const TunedRow *row)
{
    const TunedTable *table = row->file->table;
    const SheetRow *header = &row->file->sheet->header;
    GString *text = g_string_new(NULL);
    Names names = NAMES("libtype", "kernelName", "kernelName1", "kernelName2");
    for (Names name = names; *name; name++)
        if (*tuned_row_cell(row, *name))
            append_word(text, "", tuned_row_cell(row, *name));
    for (int column = 0; column < header->cell_count; column++) {
        const char *name = header->cells[column], *cell = sheet_cell(row->cells, column);
        if (tuned_picks_kernel(table, name) && !names_have(names, name) && *cell &&
            sheet_number(row->file->sheet, cell) != 0)
            append_word(text, name, cell);
    }
    return g_string_free(text, FALSE);
}

char *tuned_row_gpu(const TunedRow *row)
{
    char **values = row->series->shape->values;
    bool has_count = *values[FIELD_CU_NUM] && !g_str_equal(values[FIELD_CU_NUM], "0");
    return g_strjoin("/", values[FIELD_GFX], has_count ? values[FIELD_CU_NUM] : NULL, NULL);
}

void tuned_append_field(GString *text, const char *name, const char *value)
{
    const char *dot = g_ascii_isalpha(*value) ? strrchr(value, '.') : NULL;
    if (!names_have(NAMES("", "0", "False"), value))
        append_word(text, dot ? "" : name, dot ? dot + 1 : value);
}

static void append_fields(GString *text, const TunedRow *row, bool with_size)
{
    const TunedTable *table = row->file->table;
    char size[G_ASCII_DTOSTR_BUF_SIZE];
    g_snprintf(size, sizeof size, "%" PRId64, row->size);
    for (int field = FIELD_FIRST_OF_SHAPE; table->fields[field]; field++)
        if (field == table->size_field && with_size)
            append_word(text, table->fields[field], size);
        else
            tuned_append_field(text, table->fields[field], row->series->shape->values[field]);
}

char *tuned_row_shape(const TunedRow *row)
{
    GString *text = g_string_new(NULL);
    append_fields(text, row, false);
    return g_string_free(text, FALSE);
}

static char *name_with_gpu(const TunedRow *row, bool with_size)
{
    g_autofree char *gpu = tuned_row_gpu(row);
    GString *text = g_string_new(gpu);
    append_fields(text, row, with_size);
    return g_string_free(text, FALSE);
}

char *tuned_row_series(const TunedRow *row)
{
    return name_with_gpu(row, false);
}

char *tuned_row_key(const TunedRow *row)
{
    return name_with_gpu(row, true);
}

char *tuned_rows_sizes(const GPtrArray *rows)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        if (rows->len > MAX_SIZES_LISTED && i == 3) {
            g_string_append(text, ", ...");
            i = rows->len - 1;
        }
        g_string_append_printf(text, "%s%" PRId64, i ? ", " : "",
                               ((const TunedRow *)rows->pdata[i])->size);
    }
    return g_string_free(text, FALSE);
}
