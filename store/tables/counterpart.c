#include "store/tables/counterpart.h"

#include <string.h>

// clang-format off
#define MEANINGS(...) .meanings = (const Meaning[]){__VA_ARGS__, {0}}
#define FALSE_IS(name) {.cell = "False", .choice = (name), .aliases = NAMES("0", "no", "n", "f", "off")}
#define TRUE_IS(name) {.cell = "True", .choice = (name), .aliases = NAMES("1", "yes", "y", "t", "on")}
#define BF16 {.cell = "torch.bfloat16", .choice = "bf16", .aliases = NAMES("bfloat16")}
#define INT8 {.cell = "torch.int8", .choice = "int8", .aliases = NAMES("i8")}
#define FP8 {.cell = "torch.float8_e4m3fn", .fnuz = "torch.float8_e4m3fnuz", .choice = "fp8", \
             .aliases = NAMES("float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3", "float8", "f8", \
                              "fp8_e4m3", "e4m3", "e4m3fn", "e4m3fnuz")}

#define GEMM_LINKS \
    {.column = "M", .field = "M"}, {.column = "N", .field = "N"}, {.column = "K", .field = "K"}, \
    {.column = "outdtype", MEANINGS(BF16)}, \
    {.column = "bpreshuffle", .field = "layout", .is_flag = true, \
     MEANINGS(FALSE_IS("plain"), TRUE_IS("shuffled"))}
#define BIAS_LINK \
    {.column = "bias", .field = "bias", .is_flag = true, MEANINGS(FALSE_IS("no"), TRUE_IS("yes"))}
// clang-format on

static const Meaning flag_meanings[] = {FALSE_IS("no"), TRUE_IS("yes"), {0}};

static const Link bf16_links[] = {
    GEMM_LINKS,
    BIAS_LINK,
    {.column = "dtype", MEANINGS(BF16)},
    {.column = "q_dtype_w", MEANINGS(BF16)},
    {.column = "scaleAB", .is_flag = true, MEANINGS(FALSE_IS("no"))},
    {0},
};

static const Link a8w8_links[] = {
    GEMM_LINKS,
    BIAS_LINK,
    {.column = "dtype", .field = "dtype", MEANINGS(FP8, INT8)},
    {.column = "q_dtype_w", .field = "dtype", MEANINGS(FP8, INT8)},
    {0},
};

static const Link blockscale_links[] = {
    GEMM_LINKS,
    {.column = "bias", .is_flag = true, MEANINGS(FALSE_IS("no"))},
    {.column = "dtype", MEANINGS(FP8)},
    {.column = "q_dtype_w", MEANINGS(FP8)},
    {0},
};

#define SIZES "gfx", "cu_num", "M", "N", "K"
#define CK_FIGURES "kernelId", "splitK", "us", "kernelName", "tflops", "bw", "errRatio"
#define SHUFFLED .fixed_field = "layout", .fixed_choice = "shuffled"
#define A8W8                                                                                       \
    .family = "gemm_a8w8", .links = a8w8_links, .operand_bytes = 1, .unguessable = "dtype",        \
    .unguessable_note =                                                                            \
        "no q_dtype_w tells FP8 from int8; add it, or for FP8 name the family, gemm_a8w8"
#define BLOCKSCALE                                                                                 \
    .family = "gemm_a8w8_blockscale", .links = blockscale_links, .operand_bytes = 1,               \
    .columns = NAMES(SIZES, "libtype", CK_FIGURES)

static const Counterpart counterparts[] = {
    {.table = "bf16_tuned_gemm",
     .family = "gemm_bf16",
     .links = bf16_links,
     .operand_bytes = 2,
     .columns = NAMES(SIZES, "bias", "dtype", "outdtype", "scaleAB", "bpreshuffle", "libtype",
                      "solidx", "splitK", "us", "kernelName", "err_ratio", "tflops", "bw")},
    /* aiter's has no libtype, and without one a row of kdeck's could pass for CK's. */
    {.table = "a8w8_tuned_gemm", A8W8, .columns = NAMES(SIZES, "q_dtype_w", CK_FIGURES, "libtype")},
    {.table = "a8w8_bpreshuffle_tuned_gemm",
     A8W8,
     SHUFFLED,
     .columns = NAMES(SIZES, "q_dtype_w", "libtype", CK_FIGURES)},
    {.table = "a8w8_blockscale_tuned_gemm", BLOCKSCALE},
    {.table = "a8w8_blockscale_bpreshuffle_tuned_gemm", BLOCKSCALE, SHUFFLED},
    {0},
};

const Counterpart *counterpart_of_table(const char *table)
{
    for (const Counterpart *counterpart = counterparts; counterpart->table; counterpart++)
        if (g_strcmp0(counterpart->table, table) == 0)
            return counterpart;
    return NULL;
}

const Counterpart *counterpart_of_family(const char *family)
{
    for (const Counterpart *counterpart = counterparts; counterpart->table; counterpart++)
        if (g_str_equal(counterpart->family, family) && !counterpart->fixed_field)
            return counterpart;
    return NULL;
}

char *counterpart_export_name(const Counterpart *counterpart)
{
    GString *name = g_string_new(counterpart->table);
    g_string_replace(name, "_tuned_gemm", "", 1);
    g_string_replace(name, "tuned_", "", 1);
    return g_string_free(g_string_append(g_string_prepend(name, "kdeck_"), "_tuned"), FALSE);
}

const Counterpart *counterpart_of_export(const char *name)
{
    for (const Counterpart *counterpart = counterparts; counterpart->table; counterpart++) {
        g_autofree char *own = counterpart_export_name(counterpart);
        if (g_str_equal(own, name))
            return counterpart;
    }
    return NULL;
}

bool counterpart_links(const Counterpart *counterpart, const char *column)
{
    for (const Link *link = counterpart->links; link->column; link++)
        if (g_ascii_strcasecmp(link->column, column) == 0)
            return true;
    return false;
}

/* "Scale AB" heads scaleAB too. To miss a column would be to tune its rows as something else. */
static int find_column(const Sheet *sheet, const char *name)
{
    for (int column = 0; column < sheet->header.cell_count; column++) {
        const char *heading = sheet->header.cells[column], *letter = name;
        for (;; heading++, letter++) {
            heading += strspn(heading, "_ -");
            letter += strspn(letter, "_");
            if (!*letter || g_ascii_tolower(*heading) != g_ascii_tolower(*letter))
                break;
        }
        if (!*heading && !*letter)
            return column;
    }
    return -1;
}

static const Meaning *find_meaning(const Meaning *meanings, const Sheet *sheet, const char *cell)
{
    double number = sheet_number(sheet, cell);
    const char *dot = strrchr(cell, '.');
    const char *word = number == 0            ? "0"
                       : number == 1          ? "1"
                       : dot && isnan(number) ? dot + 1
                                              : cell;
    for (const Meaning *meaning = meanings; meaning->cell; meaning++)
        if (names_have(NAMES(meaning->cell, meaning->choice), word) ||
            names_have(meaning->aliases, word))
            return meaning;
    return NULL;
}

bool counterpart_read(const Counterpart *counterpart, const Sheet *sheet, const SheetRow *row,
                      json_t *fields, char **uncovered, GError **error)
{
    if (counterpart->fixed_field)
        json_object_set_new(fields, counterpart->fixed_field, json_text(counterpart->fixed_choice));
    for (const Link *link = counterpart->links; link->column; link++) {
        const char *cell = sheet_cell(row, find_column(sheet, link->column));
        if (!*cell)
            continue;
        if (link->is_flag && !find_meaning(flag_meanings, sheet, cell))
            return fail(error, "%s must be True or False, not '%.40s'", link->column, cell);
        const Meaning *meaning = link->meanings ? find_meaning(link->meanings, sheet, cell) : NULL;
        if (link->meanings && !meaning && !*uncovered)
            *uncovered = g_strdup_printf("%s does not cover %s=%.40s", counterpart->family,
                                         link->column, cell);
        else if (link->field)
            json_object_set_new(fields, link->field, json_text(meaning ? meaning->choice : cell));
    }
    return true;
}

static const Meaning *find_choice(const Link *link, const char *choice)
{
    for (const Meaning *meaning = link->meanings; meaning->cell; meaning++)
        if (g_str_equal(meaning->choice, choice))
            return meaning;
    return NULL;
}

/* The choice that a table stands for when it has no column for the link. */
static const char *implied_choice(const Counterpart *counterpart, const Link *link)
{
    return g_strcmp0(counterpart->fixed_field, link->field) == 0 ? counterpart->fixed_choice
                                                                 : link->meanings->choice;
}

/* Crosses off in `unsaid` the field that the link's cell, or its absence, says. */
static void write_link(const Counterpart *counterpart, const Link *link, const json_t *shape,
                       bool fnuz, json_t *cells, json_t *unsaid)
{
    const char *choice = link->field ? json_get_text(shape, link->field) : link->meanings->choice;
    const Meaning *meaning = link->meanings ? find_choice(link, choice) : NULL;
    bool said = !link->meanings || meaning;
    if (!names_have(counterpart->columns, link->column))
        said = meaning && (!link->field || g_str_equal(choice, implied_choice(counterpart, link)));
    else if (meaning)
        json_object_set_new(cells, link->column,
                            json_string(fnuz && meaning->fnuz ? meaning->fnuz : meaning->cell));
    else
        said =
            said && json_object_set(cells, link->column, json_object_get(shape, link->field)) == 0;
    if (said && link->field)
        json_object_del(unsaid, link->field);
}

const Counterpart *counterpart_write(const char *family, json_t *shape, bool fnuz, json_t *cells)
{
    for (const Counterpart *counterpart = counterparts; counterpart->table; counterpart++) {
        if (!g_str_equal(counterpart->family, family))
            continue;
        g_autoptr(json_t) unsaid = json_copy(shape);
        g_autoptr(json_t) key = json_object();
        for (const Link *link = counterpart->links; link->column; link++)
            write_link(counterpart, link, shape, fnuz, key, unsaid);
        bool complete = json_object_size(unsaid) == 0;
        for (Names column = kind_named(counterpart->table)->key; *column; column++)
            complete &= json_object_get(key, *column) != NULL;
        if (complete) {
            json_object_update(cells, key);
            return counterpart;
        }
    }
    return NULL;
}

double counterpart_flop(const json_t *cells)
{
    return 2 * json_get_measure(cells, "M") * json_get_measure(cells, "N") *
           json_get_measure(cells, "K");
}

double counterpart_bytes(const Counterpart *counterpart, const json_t *cells)
{
    double m = json_get_measure(cells, "M"), n = json_get_measure(cells, "N");
    return counterpart->operand_bytes * (m + n) * json_get_measure(cells, "K") + 2 * m * n;
}
