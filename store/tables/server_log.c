/* The lines with which aiter reports that it has no tuned row for a call. */
#include "store/tables/coverage.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define GEMM_MISS "not found tuned"
#define MOE_MISS "stage"

typedef struct {
    Coverage *coverage;
    GRegex *gemm, *field, *moe, *enum_value;
} LogReader;

static void add_need(LogReader *reader, const TableKind *kind, json_t *query)
{
    reader->coverage->log_lines++;
    bool complete = kind != NULL;
    for (Names dim = kind ? kind->dims : NULL; complete && *dim; dim++)
        complete =
            query_get(query, *dim) && g_ascii_string_to_signed(query_get(query, *dim), 10, 1,
                                                               (gint64)TUNED_MAX_DIM, NULL, NULL);
    if (!complete) {
        reader->coverage->log_lines_unplaced++;
        return;
    }
    g_autoptr(json_t) shape = json_object();
    for (Names field = NAMES("gfx", "cu_num"); *field; field++)
        if (query_get(query, *field))
            json_object_set_new(shape, *field, json_text(query_get(query, *field)));
    for (Names field = kind->key; *field; field++)
        if (query_get(query, *field) && !g_str_equal(*field, kind->size))
            json_object_set_new(shape, *field, json_text(query_get(query, *field)));
    coverage_need(reader->coverage, kind, shape,
                  g_ascii_strtoll(query_get(query, kind->size), NULL, 10), "");
}

/* The batched ops name no file, and under an override the file's name may not tell. */
static const TableKind *gemm_kind(const LogReader *reader, const char *line, const char *file,
                                  const json_t *query)
{
    g_autofree char *file_name = g_path_get_basename(file);
    const TableKind *kind = kind_of_file(file_name);
    if (kind)
        return kind;
    if (query_get(query, "B") && g_str_equal(file, "CKGEMM"))
        return kind_named(strstr(line, "is bf16") ? "bf16_batched" : "a8w8_batched");
    if (query_get(query, "outdtype"))
        return kind_named("bf16");
    return reader->coverage->only;
}

static void read_gemm(LogReader *reader, const char *line, const GMatchInfo *match)
{
    g_autofree char *fields = g_match_info_fetch(match, 1);
    g_autofree char *file = g_match_info_fetch(match, 2);
    g_autoptr(json_t) query = json_pack("{ssss}", "scaleAB", "False", "bpreshuffle", "False");
    g_autoptr(GMatchInfo) field = NULL;
    for (g_regex_match(reader->field, fields, 0, &field); g_match_info_matches(field);
         g_match_info_next(field, NULL)) {
        g_autofree char *name = g_match_info_fetch(field, 1);
        g_autofree char *value = g_match_info_fetch(field, 2);
        json_object_set_new(query, g_str_equal(name, "otype") ? "outdtype" : name,
                            json_text(value));
    }
    add_need(reader, gemm_kind(reader, line, file, query), query);
}

/* The tuple is gfx (in newer aiters), cu_num, and then the untuned header. */
static void read_moe(LogReader *reader, const GMatchInfo *match)
{
    const TableKind *kind = kind_named("fmoe");
    g_autofree char *tuple = g_match_info_fetch(match, 1);
    g_autofree char *plain = g_regex_replace(reader->enum_value, tuple, -1, 0, "\\1", 0, NULL);
    g_auto(GStrv) values = g_strsplit(g_strdelimit(plain, "'\"\\", ' '), ",", -1);
    int lead = names_count((Names)values) - names_count(kind->key);
    g_autoptr(json_t) query = json_object();
    for (int i = 0; (lead == 1 || lead == 2) && values[i]; i++) {
        const char *name = i >= lead ? kind->key[i - lead] : i == lead - 1 ? "cu_num" : "gfx";
        const char *value = g_strstrip(values[i]);
        int flag = names_find(NAMES("False", "True"), value);
        if (g_str_equal(value, "torch.uint32"))
            value = "torch.int4";
        json_object_set_new(query, name, json_text(flag < 0 ? value : flag ? "1" : "0"));
    }
    if (lead == 1)
        json_object_set_new(query, "gfx", json_text(kind_gfx_from_cu_num(values[0])));
    add_need(reader, kind, query);
}

/* Ranks that write at once can put several messages on one line. */
static void read_line(LogReader *reader, const char *line)
{
    g_autoptr(GMatchInfo) gemm = NULL;
    g_autoptr(GMatchInfo) moe = NULL;
    if (strstr(line, GEMM_MISS))
        for (g_regex_match(reader->gemm, line, 0, &gemm); g_match_info_matches(gemm);
             g_match_info_next(gemm, NULL))
            read_gemm(reader, line, gemm);
    if (strstr(line, MOE_MISS))
        for (g_regex_match(reader->moe, line, 0, &moe); g_match_info_matches(moe);
             g_match_info_next(moe, NULL))
            read_moe(reader, moe);
}

bool coverage_read_log(Coverage *coverage, const char *path, GError **error)
{
    FILE *log = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    if (!log)
        return fail(error, "cannot read %s: %s", path, g_strerror(errno));
    g_autoptr(GRegex) gemm = g_regex_new("shape is ((?:(?!shape is).){0,400}?)" GEMM_MISS
                                         "(?:/padded)? config in ([^, ]+)",
                                         G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) field = g_regex_new("(\\w+)[:=] ?'?([\\w.]+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) moe = g_regex_new(
        "using [12]" MOE_MISS "(?: xbf16)? default for \\(([^)]*)\\)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) enum_value = g_regex_new("<([\\w.]+): \\d+>", G_REGEX_RAW, 0, NULL);
    LogReader reader = {
        .coverage = coverage, .gemm = gemm, .field = field, .moe = moe, .enum_value = enum_value};
    g_autofree char *line = g_malloc(SHEET_MAX_LINE_BYTES);
    while (fgets(line, SHEET_MAX_LINE_BYTES, log))
        read_line(&reader, line);
    bool ok = !ferror(log) || fail(error, "cannot read %s: %s", path, g_strerror(errno));
    if (log != stdin)
        fclose(log);
    return ok;
}
