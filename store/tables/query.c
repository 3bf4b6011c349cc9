#include "store/tables/query.h"

#include "store/tables/row.h"

#include <inttypes.h>
#include <string.h>

static void set_text(json_t *query, const char *field, const char *text)
{
    json_object_set_new(query, field, json_text(text));
}

void query_set_number(json_t *query, const char *field, int64_t number)
{
    json_object_set_new(query, field, json_sprintf("%" PRId64, number));
}

const char *query_get(const json_t *query, const char *field)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)query, name, value)
        if (g_ascii_strcasecmp(name, field) == 0)
            return json_string_value(value);
    return NULL;
}

int64_t query_size(const json_t *query, const TunedTable *table)
{
    const char *size = query_get(query, tuned_size_name(table));
    return size ? g_ascii_strtoll(size, NULL, 10) : 0;
}

static bool parse_pairs(json_t *query, const char *text, const TunedTable *table, GError **error)
{
    g_auto(GStrv) pairs = g_regex_split_simple("[,; ]+", text, 0, 0);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) parts = g_strsplit(*pair, "=", 2);
        if (!parts[0])
            continue;
        int field = names_find((Names)table->fields, parts[0]);
        g_autofree char *fields = g_strjoinv(", ", table->fields);
        if (field < 0 || !parts[1])
            return fail(error, "%s is not FIELD=VALUE for one of %s's fields: %s", *pair,
                        table->name, fields);
        set_text(query, table->fields[field], parts[1]);
    }
    return true;
}

static bool parse_dims(json_t *query, const char *text, const TunedTable *table, GError **error)
{
    g_auto(GStrv) dims = g_strsplit_set(text, "xX", -1);
    if (names_count((Names)dims) != names_count(table->kind->dims))
        return fail(error, "%s is not a shape of %s; write it like M=16,N=4096,K=2048", text,
                    table->name);
    for (int i = 0; dims[i]; i++)
        set_text(query, table->kind->dims[i], dims[i]);
    return true;
}

json_t *query_parse(const char *text, const TunedTable *table, GError **error)
{
    g_autoptr(json_t) query = json_object();
    if (!(strchr(text, '=') ? parse_pairs : parse_dims)(query, text, table, error))
        return NULL;
    for (char **field = table->fields; *field; field++) {
        const char *value = query_get(query, *field);
        bool is_size = field - table->fields == table->size_field;
        if (is_size && !value)
            return fail_null(error, "%s lacks %s", text, *field);
        if (value && (is_size || names_have(table->kind->dims, *field)) &&
            !g_ascii_string_to_signed(value, 10, 1, (gint64)TUNED_MAX_DIM, NULL, NULL))
            return fail_null(error, "%s must be a whole number above 0, not %s", *field, value);
    }
    return g_steal_pointer(&query);
}

bool query_names_gpu(const char *text)
{
    return g_regex_match_simple("^(gfx[0-9a-f]+|sm_[0-9a-z]+)(/[1-9][0-9]{0,5})?$", text,
                                G_REGEX_CASELESS, 0);
}

bool query_set_gpu(json_t *query, const char *gpu, GError **error)
{
    if (!query_names_gpu(gpu))
        return fail(error, "%s is not a GPU; write it like gfx942/304 or gfx950", gpu);
    g_autofree char *lower = g_ascii_strdown(gpu, -1);
    g_auto(GStrv) parts = g_strsplit(lower, "/", 2);
    set_text(query, "gfx", parts[0]);
    if (parts[1])
        set_text(query, "cu_num", parts[1]);
    return true;
}

json_t *query_of_row(const TunedRow *row)
{
    json_t *query = json_object();
    for (char **field = row->file->table->fields; *field; field++)
        if (*tuned_row_cell(row, *field))
            set_text(query, *field, tuned_row_cell(row, *field));
    return query;
}

bool query_matches(const json_t *query, const TunedShape *shape, int field)
{
    const TunedTable *table = shape->table;
    const char *wanted = query_get(query, table->fields[field]), *have = shape->values[field];
    if (!wanted || field == table->size_field || (!*have && table->kind->loose_match) ||
        (field == FIELD_CU_NUM && table->kind->has_no_cu_num))
        return true;
    g_autoptr(GString) value = g_string_new(NULL);
    tuned_append_value(value, &(Sheet){.separator = ','}, wanted);
    const char *dot = g_ascii_isalpha(*have) ? strrchr(have, '.') : NULL;
    return g_str_equal(value->str, have) || (dot && g_ascii_strcasecmp(dot + 1, wanted) == 0);
}

char *query_gpu(const json_t *query)
{
    const char *gfx = query_get(query, "gfx");
    return gfx ? g_strjoin("/", gfx, query_get(query, "cu_num"), NULL) : g_strdup("any GPU");
}

char *query_describe(const json_t *query)
{
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)query, name, value)
        if (!names_have(NAMES("gfx", "cu_num"), name))
            tuned_append_field(text, name, json_string_value(value));
    return g_string_free(text, FALSE);
}
