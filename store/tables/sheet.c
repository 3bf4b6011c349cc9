#include "store/tables/sheet.h"

#include <csv.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#define BOM "\xEF\xBB\xBF"
#define SEPARATORS ",;\t"
#define EXACT_DIGITS 15
#define HEADER_SEARCH_ROWS 20
#define HEADER_SEARCH_BYTES (16 << 10)

typedef struct {
    Sheet *sheet;
    GArray *rows;
    SheetRow row; /* the one being read */
    char *next_text;
    GPtrArray *cells; /* of all rows, end to end */
    bool row_has_text, row_ended;
} Reader;

static bool is_padding(char character)
{
    return character == ' ' || character == '\t';
}

static void take_cell(void *bytes, size_t size, void *data)
{
    Reader *reader = data;
    const char *text = size ? bytes : "";
    size_t first = 0, last = size;
    while (first < last && is_padding(text[first]))
        first++;
    while (first < last && is_padding(text[last - 1]))
        last--;
    if (last - first != size && reader->row.cell_count < 64)
        reader->row.padded |= UINT64_C(1) << reader->row.cell_count;
    reader->row_has_text |= last > first;
    reader->row.cell_count++;
    g_ptr_array_add(reader->cells, reader->next_text);
    reader->next_text = mempcpy(reader->next_text, text + first, last - first);
    *reader->next_text++ = '\0';
}

static void end_row(G_GNUC_UNUSED int terminator, void *data)
{
    ((Reader *)data)->row_ended = true;
}

static void keep_row(Reader *reader, size_t end)
{
    reader->row.end = (uint32_t)end;
    if (reader->row_has_text) {
        g_array_append_val(reader->rows, reader->row);
    } else {
        g_ptr_array_set_size(reader->cells, (int)reader->cells->len - reader->row.cell_count);
        if (reader->row.cell_count > 1 && reader->sheet->void_count++ == 0)
            reader->sheet->void_line = reader->row.line;
    }
    reader->row = (SheetRow){0};
    reader->row_has_text = reader->row_ended = false;
}

/* Just past the LF, CRLF or lone CR that ends the line. */
static size_t line_end(const char *text, size_t start, size_t size)
{
    size_t window = MIN(size - start, SHEET_MAX_LINE_BYTES + 1);
    const char *feed = memchr(text + start, '\n', window);
    size_t end = feed ? (size_t)(feed - text) + 1 : start + window;
    const char *carriage = memchr(text + start, '\r', end - start);
    return carriage && carriage + 1 != feed ? (size_t)(carriage - text) + 1 : end;
}

/* Spaces are kept until take_cell has noted them. A call a byte is slow, and few lines need it. */
static int no_space(G_GNUC_UNUSED unsigned char character)
{
    return 0;
}

/* A stray quote inside a cell is text, as it is to pandas, but one left open is an error. */
static bool finish(Reader *reader, struct csv_parser *parser)
{
    csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI);
    return csv_fini(parser, take_cell, end_row, reader) == 0;
}

/* Lines go to libcsv one at a time, which tells where each row's bytes lie. */
static bool scan(Reader *reader, struct csv_parser *parser, guint max_rows, GError **error)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(reader->sheet->bytes, &size);
    size_t at = size >= strlen(BOM) && memcmp(text, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
    for (int line = 1; at < size && reader->rows->len < max_rows; line++) {
        size_t end = line_end(text, at, size);
        if (!reader->row.line) {
            if (text[at] == '\n' || text[at] == '\r') {
                at = end;
                continue;
            }
            reader->row.line = line;
            reader->row.start = (uint32_t)at;
        }
        if (end - reader->row.start > SHEET_MAX_LINE_BYTES)
            return fail(error, "%s:%d: the row is over %d KiB long, or a quote is not closed",
                        reader->sheet->name, reader->row.line, SHEET_MAX_LINE_BYTES >> 10);
        bool has_space = memchr(text + at, ' ', end - at) || memchr(text + at, '\t', end - at);
        csv_set_space_func(parser, has_space ? no_space : NULL);
        csv_parse(parser, text + at, end - at, take_cell, end_row, reader);
        at = end;
        if (at == size && !reader->row_ended && !finish(reader, parser))
            return fail(error, "%s:%d: a quote is not closed", reader->sheet->name,
                        reader->row.line);
        if (reader->row_ended)
            keep_row(reader, end);
    }
    return true;
}

/* Fills `rows` with up to `max_rows` rows, the header and any title among them. */
static bool read_rows(Sheet *sheet, guint max_rows, GError **error)
{
    sheet->cell_text = g_malloc(g_bytes_get_size(sheet->bytes) + 1);
    Reader reader = {.sheet = sheet,
                     .rows = g_array_new(FALSE, FALSE, sizeof(SheetRow)),
                     .cells = g_ptr_array_new(),
                     .next_text = sheet->cell_text};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)sheet->separator);
    bool ok = scan(&reader, &parser, max_rows, error);
    csv_free(&parser);
    sheet->row_count = (int)reader.rows->len;
    sheet->rows = (SheetRow *)g_array_free(reader.rows, FALSE);
    const char **cells = sheet->cell_pointers =
        (const char **)g_ptr_array_free(reader.cells, FALSE);
    for (int row = 0; row < sheet->row_count; cells += sheet->rows[row++].cell_count)
        sheet->rows[row].cells = cells;
    return ok;
}

/* Most words differ in their first letter, which saves the call. */
static bool is_same_word(const char *a, const char *b)
{
    return (*a | ' ') == (*b | ' ') && g_ascii_strcasecmp(a, b) == 0;
}

static int header_score(const SheetRow *row, const char *const *columns)
{
    int filled = 0, named = 0;
    for (int i = 0; i < row->cell_count; i++)
        filled += *row->cells[i] != '\0';
    for (; columns && *columns; columns++) {
        int i = 0;
        while (i < row->cell_count && !is_same_word(row->cells[i], *columns))
            i++;
        named += i < row->cell_count;
    }
    return 2 * named + (filled > 1);
}

/* Sets the separator, and returns the header's index among the rows. */
static int find_header(Sheet *sheet, const char *const *columns)
{
    gsize size = MIN(g_bytes_get_size(sheet->bytes), HEADER_SEARCH_BYTES);
    const char *text = g_bytes_get_data(sheet->bytes, NULL);
    int best_score = -1, best_row = 0;
    for (const char *separator = SEPARATORS; size && *separator; separator++) {
        if (*separator != ',' && !memchr(text, *separator, size))
            continue;
        g_autoptr(Sheet) top = g_new0(Sheet, 1);
        top->name = g_strdup(sheet->name);
        top->bytes = g_bytes_new_from_bytes(sheet->bytes, 0, size);
        top->separator = *separator;
        read_rows(top, HEADER_SEARCH_ROWS, NULL);
        for (int row = 0; row < top->row_count; row++) {
            int score = header_score(&top->rows[row], columns);
            if (score > best_score || (score == best_score && row < best_row)) {
                best_score = score;
                best_row = row;
                sheet->separator = *separator;
            }
        }
    }
    return best_row;
}

Sheet *sheet_parse(const char *name, GBytes *bytes, const char *const *columns, GError **error)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (size > SHEET_MAX_BYTES)
        return fail_null(error, "%s is over %d MiB", name, SHEET_MAX_BYTES >> 20);
    if (size && memchr(text, '\0', size))
        return fail_null(error, "%s is not UTF-8 text; save it as CSV in UTF-8", name);

    g_autoptr(Sheet) sheet = g_new0(Sheet, 1);
    sheet->name = g_strdup(name);
    sheet->bytes = g_bytes_ref(bytes);
    sheet->separator = ',';
    int header = find_header(sheet, columns);
    if (!read_rows(sheet, G_MAXUINT, error))
        return NULL;
    if (header >= sheet->row_count)
        return fail_null(error, "%s is empty: it has no header", name);
    sheet->title_line = header > 0 ? sheet->rows[0].line : 0;
    sheet->header = sheet->rows[header];
    sheet->row_count -= header + 1;
    memmove(sheet->rows, sheet->rows + header + 1, (size_t)sheet->row_count * sizeof(SheetRow));
    return g_steal_pointer(&sheet);
}

GBytes *sheet_read_bytes(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_null(error, "cannot read %s: %s", path, g_strerror(errno));
    if (status.st_size > SHEET_MAX_BYTES)
        return fail_null(error, "%s is over %d MiB", path, SHEET_MAX_BYTES >> 20);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return fail_null(error, "%s is not a file", path);
    char *text = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &text, &size, error) ? g_bytes_new_take(text, size) : NULL;
}

Sheet *sheet_read(const char *path, const char *const *columns, GError **error)
{
    g_autoptr(GBytes) bytes = sheet_read_bytes(path, error);
    return bytes ? sheet_parse(path, bytes, columns, error) : NULL;
}

void sheet_free(Sheet *sheet)
{
    if (!sheet)
        return;
    g_free(sheet->name);
    g_bytes_unref(sheet->bytes);
    g_free(sheet->rows);
    g_free(sheet->cell_text);
    g_free(sheet->cell_pointers);
    g_free(sheet);
}

GStrv sheet_columns(const Sheet *sheet)
{
    GStrv columns = g_new0(char *, sheet->header.cell_count + 1);
    for (int column = 0; column < sheet->header.cell_count; column++)
        columns[column] = g_strdup(sheet->header.cells[column]);
    return columns;
}

int sheet_column(const Sheet *sheet, const char *name)
{
    for (int column = 0; column < sheet->header.cell_count; column++)
        if (*sheet->header.cells[column] == *name && strcmp(sheet->header.cells[column], name) == 0)
            return column;
    for (int column = 0; column < sheet->header.cell_count; column++)
        if (is_same_word(sheet->header.cells[column], name))
            return column;
    return -1;
}

const char *sheet_row_text(const Sheet *sheet, const SheetRow *row, int *size)
{
    const char *text = (const char *)g_bytes_get_data(sheet->bytes, NULL) + row->start;
    *size = (int)(row->end - row->start);
    while (*size > 0 && (text[*size - 1] == '\n' || text[*size - 1] == '\r'))
        --*size;
    return text;
}

/* Nearly every cell is like 12.3456. Both operands are exact, so this rounds as strtod does. */
static bool parse_short_decimal(const char *text, double *value)
{
    int64_t digits = 0, scale = 0;
    int count = 0;
    for (; *text && count < EXACT_DIGITS; text++) {
        if (*text == '.' && !scale) {
            scale = 1;
        } else if (*text >= '0' && *text <= '9') {
            digits = 10 * digits + (*text - '0');
            scale *= 10;
            count++;
        } else {
            break;
        }
    }
    *value = (double)digits / (double)MAX(scale, 1);
    return count && !*text;
}

static double parse_number(const char *text)
{
    double value = NAN;
    if (parse_short_decimal(text, &value))
        return value;
    char *end = NULL;
    value = g_ascii_strtod(text, &end);
    return end == text || *end || text[1] == 'x' || text[1] == 'X' ? NAN : value;
}

double sheet_number(const Sheet *sheet, const char *text)
{
    if (sheet->separator == ',' || !strchr(text, ','))
        return parse_number(text);
    g_autofree char *pointed = g_strdelimit(g_strdup(text), ",", '.');
    return parse_number(pointed);
}

void sheet_append_exact(GString *out, const char *text, char separator)
{
    if (!strpbrk(text, "\"\r\n") && !strchr(text, separator)) {
        g_string_append(out, text);
        return;
    }
    size_t size = csv_write(NULL, 0, text, strlen(text));
    g_string_set_size(out, out->len + size);
    csv_write(out->str + out->len - size, size, text, strlen(text));
}

void sheet_append_cell(GString *out, const char *text)
{
    bool is_formula = *text && strchr("=+-@\t\r", *text) && isnan(parse_number(text));
    g_autofree char *safe = g_strconcat(is_formula ? "'" : "", text, NULL);
    sheet_append_exact(out, safe, ',');
}
