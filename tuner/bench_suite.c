#include "tuner/bench_suite.h"

#include "base/paths.h"
#include "kernels/shape.h"

#define MAX_CASES 10000

static double matched_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits ? g_ascii_strtod(digits, NULL) : 0;
}

static gboolean draw(const GMatchInfo *match, GString *text, gpointer random)
{
    double low = fmax(matched_number(match, 1), 1);
    double high = fmax(matched_number(match, 2), low);
    double step = fmax(matched_number(match, 3), 1);
    double value = low * pow((high + step) / low, g_rand_double(random));
    double steps = fmin(floor((value - low) / step), floor((high - low) / step));
    g_string_append_printf(text, "%.0f", low + steps * step);
    return FALSE;
}

static bool add_case(const Family *family, const char *group, const char *pattern, GRand *random,
                     GArray *cases, GError **error)
{
    g_autoptr(GRegex) range = g_regex_new("(\\d+)\\.\\.(\\d+)(?:/(\\d+))?", 0, 0, NULL);
    g_autofree char *text = g_regex_replace_eval(range, pattern, -1, 0, 0, draw, random, error);
    BenchCase added = {.group = g_intern_string(group)};
    if (!text || !shape_parse(family, text, &added.shape, error))
        return false;
    g_array_append_val(cases, added);
    return cases->len <= MAX_CASES || fail(error, "more than %d shapes", MAX_CASES);
}

bool bench_expand(const Family *family, const char *group, const char *pattern, GRand *random,
                  GArray *cases, GError **error)
{
    /* The last list first, so that the token count is what changes from one row to the next. */
    const char *open = strrchr(pattern, '{');
    const char *close = open ? strchr(open, '}') : NULL;
    if (!close || close == open + 1)
        return add_case(family, group, pattern, random, cases, error);
    g_autofree char *list = g_strndup(open + 1, (gsize)(close - open - 1));
    g_auto(GStrv) members = g_strsplit(list, ",", -1);
    for (char **member = members; *member; member++) {
        g_autofree char *narrowed =
            g_strdup_printf("%.*s%s%s", (int)(open - pattern), pattern, *member, close + 1);
        if (!bench_expand(family, group, narrowed, random, cases, error))
            return false;
    }
    return true;
}

/* Spaces part the words, but for those after a comma. */
static GStrv read_words(GKeyFile *file, const char *group, const char *key, GError **error)
{
    g_autofree char *text = g_key_file_get_string(file, group, key, error);
    return text ? g_regex_split_simple("(?<![,\\s])\\s+", g_strstrip(text), 0, 0) : NULL;
}

static bool add_group(const Family *family, GKeyFile *file, const char *group, uint64_t seed,
                      GArray *cases, GError **error)
{
    g_autofree char *names = g_key_file_get_string(file, group, "families", error);
    g_auto(GStrv) patterns = names ? read_words(file, group, "shapes", error) : NULL;
    if (!patterns)
        return false;
    g_auto(GStrv) families = g_strsplit_set(names, " \t,;", -1);
    if (!g_strv_contains((const char *const *)families, family->name))
        return true;
    int draws = g_key_file_has_key(file, group, "draws", NULL)
                    ? g_key_file_get_integer(file, group, "draws", NULL)
                    : 1;
    if (draws < 1)
        return fail(error, "draws takes a positive count");
    /* Each group has a stream of its own, so that adding one changes no other. */
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)random_bits(seed, g_str_hash(group)));
    for (char **pattern = patterns; *pattern; pattern++)
        for (int i = 0; i < draws; i++)
            if (!bench_expand(family, group, *pattern, random, cases, error))
                return false;
    return true;
}

static bool add_file(const Family *family, const char *path, uint64_t seed, GArray *cases,
                     GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        return false;
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++)
        if (!add_group(family, file, *group, seed, cases, error)) {
            g_prefix_error(error, "[%s]: ", *group);
            return false;
        }
    return true;
}

GArray *bench_suite(const Family *family, uint64_t seed, GError **error)
{
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(BenchCase));
    g_auto(GStrv) paths = paths_data_files("configs/bench", ".ini");
    for (char **path = paths; *path; path++)
        if (!add_file(family, *path, seed, cases, error)) {
            g_prefix_error(error, "%s: ", *path);
            return NULL;
        }
    return g_steal_pointer(&cases);
}
