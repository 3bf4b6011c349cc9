/* From a file's cells to its rows and series. */
#include "store/tables/defects.h"
#include "store/tables/markers.h"
#include "store/tables/row.h"

#include <math.h>
#include <string.h>

static const char *const error_columns[] = {"errRatio", "err_ratio", "err1", "err2"};

typedef struct {
    int column;
    bool is_dim;
    bool seen_word, seen_number; /* True or False; 1 or 0 */
} KeyColumn;

typedef struct {
    TunedFile *file;
    DefectList defects;
    KeyColumn *key;
    int field_count;
    int us, tflops, libtype, errors[G_N_ELEMENTS(error_columns)];
    GHashTable *series; /* by key */
    GString *scratch;
} FileReader;

static bool is_plain_integer(const char *text)
{
    const char *end = text;
    while (g_ascii_isdigit(*end))
        end++;
    return !*end && end > text && end - text <= 12 && (*text != '0' || !text[1]);
}

static bool is_flag_word(const char *text)
{
    return *text && strchr("tTfF", *text) &&
           (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0);
}

void tuned_append_value(GString *out, const Sheet *sheet, const char *text)
{
    static const char *const missing[] = {"NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", NULL};
    double number = NAN;
    if (is_plain_integer(text)) {
        g_string_append(out, text);
    } else if (!g_ascii_isalpha(*text) && isfinite(number = sheet_number(sheet, text))) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.15g", number + 0.0));
    } else if (is_flag_word(text)) {
        g_string_append_c(out, g_ascii_tolower(*text) == 't' ? '1' : '0');
    } else if (g_ascii_tolower(*text) != 'n' || !g_strv_contains(missing, text)) {
        gsize start = out->len;
        g_string_append(out, text);
        if (strchr(text, *TUNED_KEY_SEPARATOR))
            g_strdelimit(out->str + start, TUNED_KEY_SEPARATOR, '?');
    }
}

static void note_row(FileReader *reader, const SheetRow *cells, Finding *defect)
{
    finding_add_row(defect, reader->file->name, reader->file->sheet, cells);
}

static bool read_dim(FileReader *reader, const SheetRow *cells, int field, int64_t *dim)
{
    const TunedTable *table = reader->file->table;
    const char *text = sheet_cell(cells, reader->key[field].column);
    double number = sheet_number(reader->file->sheet, text);
    /* To a spreadsheet that separates by semicolons, 1.000 is a thousand. */
    bool may_be_grouped = reader->file->sheet->separator != ',' &&
                          (g_str_has_suffix(text, ".000") || g_str_has_suffix(text, ",000"));
    if (fabs(number) < TUNED_MAX_DIM && number == floor(number) && !may_be_grouped)
        *dim = (int64_t)number;
    else if (!*text && table->kind->loose_match && field != table->size_field)
        *dim = 0;
    else {
        note_row(reader, cells,
                 defects_get(&reader->defects, DEFECT_UNCERTAIN,
                             "%s is \"%.40s\", not a plain whole number", table->fields[field],
                             text));
        return false;
    }
    return true;
}

/* pandas trims numbers but not text, and reads a column of both True and 0 as text. */
static void check_spelling(FileReader *reader, const SheetRow *cells, int field)
{
    KeyColumn *key = &reader->key[field];
    const char *text = sheet_cell(cells, key->column);
    const char *name = reader->file->table->fields[field];
    bool was_mixed = key->seen_word && key->seen_number;
    key->seen_word |= is_flag_word(text);
    key->seen_number |= g_ascii_isdigit(*text);
    if (key->seen_word && key->seen_number && !was_mixed)
        note_row(reader, cells,
                 defects_get(&reader->defects, DEFECT_MISREAD,
                             "%s mixes True or False with numbers, so aiter reads it as text and "
                             "no shape matches",
                             name));
    if (sheet_is_padded(cells, key->column) && *text && !g_ascii_isdigit(*text))
        note_row(reader, cells,
                 defects_get(&reader->defects, DEFECT_MISREAD,
                             "aiter keeps the spaces around %s, so the row matches no shape",
                             name));
}

static void append_gfx(FileReader *reader, TunedRow *row)
{
    GString *key = reader->scratch;
    int column = reader->key[FIELD_GFX].column;
    tuned_append_value(key, reader->file->sheet, sheet_cell(row->cells, column));
    if (key->len && !g_str_equal(key->str, "0"))
        return;
    row->blank_gfx = column >= 0;
    g_string_truncate(key, 0);
    tuned_append_value(key, reader->file->sheet,
                       sheet_cell(row->cells, reader->key[FIELD_CU_NUM].column));
    g_string_assign(key, kind_gfx_from_cu_num(key->str));
}

/* Leaves the shape's key in `scratch`. */
static bool read_key(FileReader *reader, TunedRow *row)
{
    GString *key = g_string_truncate(reader->scratch, 0);
    int size_field = reader->file->table->size_field;
    append_gfx(reader, row);
    check_spelling(reader, row->cells, FIELD_GFX);
    for (int field = FIELD_CU_NUM; field < reader->field_count; field++) {
        const KeyColumn *column = &reader->key[field];
        const char *text = sheet_cell(row->cells, column->column);
        int64_t unused = 0;
        g_string_append_c(key, *TUNED_KEY_SEPARATOR);
        if (column->column < 0) {
            g_string_append(key, field == reader->field_count - 1 ? "" : "0");
        } else if (field == size_field) {
            if (!read_dim(reader, row->cells, field, &row->size))
                return false;
        } else if (column->is_dim && is_plain_integer(text)) {
            g_string_append(key, text);
        } else {
            if (column->is_dim && !read_dim(reader, row->cells, field, &unused))
                return false;
            check_spelling(reader, row->cells, field);
            tuned_append_value(key, reader->file->sheet, text);
        }
    }
    return true;
}

static double flop_per_size(const TunedRow *row)
{
    const TableKind *kind = row->file->table->kind;
    if (kind->work == WORK_MOE) {
        g_autofree char *gated = tuned_row_value(row, "use_g1u1");
        return 2 * tuned_row_number(row, "topk") * tuned_row_number(row, "model_dim") *
               tuned_row_number(row, "inter_dim") * (g_str_equal(gated, "0") ? 2 : 3);
    }
    double flop = kind->work == WORK_GEMM ? 2 : NAN;
    for (Names dim = kind->dims; dim && *dim; dim++)
        flop *= g_str_equal(*dim, kind->size) ? 1 : tuned_row_number(row, *dim);
    return flop;
}

static TunedSeries *find_series(FileReader *reader, const TunedRow *row)
{
    if (row > reader->file->rows && g_str_equal(row[-1].series->key, reader->scratch->str))
        return (TunedSeries *)row[-1].series;
    TunedSeries *series = g_hash_table_lookup(reader->series, reader->scratch->str);
    if (series)
        return series;
    series = g_new(TunedSeries, 1);
    *series = (TunedSeries){.file = reader->file,
                            .key = g_strdup(reader->scratch->str),
                            .rows = g_ptr_array_new(),
                            .flop_per_size = flop_per_size(row),
                            .ceiling = NAN};
    g_hash_table_insert(reader->series, series->key, series);
    g_ptr_array_add(reader->file->series, series);
    return series;
}

static double read_error(const FileReader *reader, const SheetRow *cells)
{
    double worst = NAN;
    for (size_t i = 0; i < G_N_ELEMENTS(error_columns); i++) {
        const char *text = sheet_cell(cells, reader->errors[i]);
        if (!*text)
            continue;
        g_autofree char *percent =
            g_str_has_suffix(text, "%") ? g_strchomp(g_strndup(text, strlen(text) - 1)) : NULL;
        double error = sheet_number(reader->file->sheet, percent ? percent : text);
        worst = fmax(worst, percent ? error / 100 : error);
    }
    return worst;
}

static void check_libtype(FileReader *reader, const SheetRow *cells)
{
    const TableKind *kind = reader->file->table->kind;
    const char *libtype = sheet_cell(cells, reader->libtype);
    if (reader->libtype < 0 || kind->is_kdeck)
        return;
    if (g_str_equal(libtype, "kdeck"))
        note_row(reader, cells,
                 defects_get(&reader->defects, DEFECT_MISREAD,
                             "aiter fails on libtype kdeck; use kdeck's kernels by `kdeck emit`"));
    else if (kind->libtypes && !g_strv_contains(kind->libtypes, libtype))
        note_row(reader, cells,
                 defects_get(&reader->defects, DEFECT_HARMLESS,
                             "libtype \"%.40s\" is not one that aiter is known to dispatch here",
                             libtype));
}

static void read_row(FileReader *reader, const SheetRow *cells)
{
    TunedFile *file = reader->file;
    TunedRow *row = &file->rows[file->row_count];
    *row = (TunedRow){.file = file, .cells = cells};
    if (!defects_check_length(&reader->defects, cells) || !read_key(reader, row))
        return;
    check_libtype(reader, cells);
    TunedSeries *series = find_series(reader, row);
    g_ptr_array_add(series->rows, row);
    row->series = series;
    row->us = sheet_number(file->sheet, sheet_cell(cells, reader->us));
    row->error = read_error(reader, cells);
    row->stated_tflops = sheet_number(file->sheet, sheet_cell(cells, reader->tflops));
    row->tflops = isnan(series->flop_per_size) ? row->stated_tflops
                  : row->us > 0 && isfinite(row->us)
                      ? series->flop_per_size * (double)row->size / row->us / 1e6
                      : NAN;
    file->row_count++;
}

/* False if a column is missing without which no row has a key. */
static bool find_columns(FileReader *reader)
{
    const TunedTable *table = reader->file->table;
    const Sheet *sheet = reader->file->sheet;
    bool complete = true;
    for (int field = 0; field < reader->field_count; field++) {
        const char *name = table->fields[field];
        KeyColumn *key = &reader->key[field];
        key->column = sheet_column(sheet, name);
        key->is_dim = field == table->size_field || field == FIELD_CU_NUM ||
                      names_have(table->kind->dims, name);
        bool optional = field == FIELD_CU_NUM && (!table->kind->name || table->kind->has_no_cu_num);
        if (key->column < 0 && key->is_dim && !optional) {
            finding_add_line(defects_get(&reader->defects, DEFECT_UNCERTAIN,
                                         "the header has no %s column", name),
                             reader->file->name, sheet->header.line);
            complete = false;
        }
    }
    reader->us = sheet_column(sheet, "us");
    reader->tflops = sheet_column(sheet, "tflops");
    reader->libtype = sheet_column(sheet, "libtype");
    for (size_t i = 0; i < G_N_ELEMENTS(error_columns); i++)
        reader->errors[i] = sheet_column(sheet, error_columns[i]);
    return complete;
}

GStrv tuned_known_columns(const TunedTable *table)
{
    g_autoptr(GStrvBuilder) columns = g_strv_builder_new();
    if (table->kind->key)
        g_strv_builder_addv(columns, (const char **)table->kind->key);
    g_strv_builder_addv(columns, (const char **)table->fields);
    if (table->kind->kernel)
        g_strv_builder_addv(columns, (const char **)table->kind->kernel);
    g_strv_builder_add_many(columns, "us", "kernelId", NULL);
    return g_strv_builder_end(columns);
}

static GBytes *bytes_to_read(TunedFile *file, const DefectList *defects)
{
    g_autoptr(GArray) markers = markers_find(file->source->bytes);
    file->has_markers = markers->len > 0;
    if (!file->has_markers)
        return g_bytes_ref(file->source->bytes);
    Finding *defect = defects_get(defects, DEFECT_UNCERTAIN,
                                  "git conflict markers, which aiter reads as data; settle them "
                                  "with `kdeck resolve --markers both`");
    for (guint i = 0; i < markers->len; i++)
        finding_add_line(defect, file->name, g_array_index(markers, int, i));
    return markers_side(file->source->bytes, SIDE_OURS, true);
}

void tuned_file_read(TunedFile *file)
{
    DefectList defects = {
        .findings = file->defects, .table = file->table->name, .file = file->name};
    g_auto(GStrv) columns = tuned_known_columns(file->table);
    g_autoptr(GBytes) bytes = bytes_to_read(file, &defects);
    g_autoptr(GError) error = NULL;
    defects.sheet = file->sheet = sheet_parse(file->name, bytes, (Names)columns, &error);
    if (!file->sheet) {
        defects_add_unreadable(&defects, error);
        return;
    }
    defects_check_layout(&defects, (Names)columns);

    int field_count = (int)g_strv_length(file->table->fields);
    g_autofree KeyColumn *key = g_new0(KeyColumn, field_count);
    g_autoptr(GHashTable) series = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) scratch = g_string_new(NULL);
    FileReader reader = {.file = file,
                         .defects = defects,
                         .key = key,
                         .field_count = field_count,
                         .series = series,
                         .scratch = scratch};
    if (!find_columns(&reader))
        return;
    file->has_us = reader.us >= 0;
    file->rows = g_new(TunedRow, file->sheet->row_count);
    for (int row = 0; row < file->sheet->row_count; row++)
        read_row(&reader, &file->sheet->rows[row]);
}
