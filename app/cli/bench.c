#include "tuner/bench.h"

#include "app/cli/bench_markdown.h"
#include "app/cli/engine.h"
#include "app/cli/output.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/user/declaration.h"
#include "kernels/user/python_packages.h"
#include "tuner/bench_suite.h"

static char **group_names;
static char **shape_patterns;
static char **peer_names;
static char *page_path;
static gboolean only_list;
static gboolean afresh;

/* One family's part of the run. */
typedef struct {
    const Family *family;
    GArray *cases;
} Part;

typedef struct {
    Session *session;
    json_t *report;
    GPtrArray *packages; /* that the rivals so far need */
    guint done, total;
    const char *label;
    bool found_wrong;
    GError *trouble; /* the first shape that could not be run at all */
} Bench;

static void part_clear(gpointer part)
{
    g_array_unref(((Part *)part)->cases);
}

static bool is_named(char **names, const char *name)
{
    for (; *names; names++)
        if (g_ascii_strcasecmp(*names, name) == 0)
            return true;
    return false;
}

/* Also notes the name of every group that the family has. */
static GArray *choose_cases(const Family *family, json_t *groups, GError **error)
{
    g_autoptr(GArray) cases = bench_suite(family, (uint64_t)workload_options.seed, error);
    if (!cases)
        return NULL;
    for (guint i = 0; i < cases->len;) {
        const char *group = g_array_index(cases, BenchCase, i).group;
        json_object_set_new(groups, group, json_true());
        if (group_names ? is_named(group_names, group) : !shape_patterns)
            i++;
        else
            g_array_remove_index(cases, i);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)workload_options.seed);
    for (char **pattern = shape_patterns; pattern && *pattern; pattern++)
        if (!bench_expand(family, "given", *pattern, random, cases, error))
            return NULL;
    return g_steal_pointer(&cases);
}

static bool check_names(char **names, json_t *known, const char *kind, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const char *key = NULL;
    json_t *unused = NULL;
    json_object_foreach (known, key, unused)
        g_strv_builder_add(builder, key);
    g_auto(GStrv) keys = g_strv_builder_end(builder);
    g_autofree char *list = g_strjoinv(", ", keys);
    for (; names && *names; names++)
        if (!is_named(keys, *names))
            return fail(error, "there is no %s '%s' for these families; they have %s", kind, *names,
                        *list ? list : "none");
    return true;
}

static bool is_rival(const Variant *variant)
{
    return variant->peer || variant->users_own;
}

/* An array of Part. */
static GArray *choose_parts(char **family_names, GError **error)
{
    if (shape_patterns && !*family_names)
        return fail_null(error, "name the family that --shape is for");
    for (char **name = family_names; *name; name++)
        if (!catalog_family(*name, error))
            return NULL;
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, part_clear);
    g_autoptr(json_t) groups = json_object();
    g_autoptr(json_t) peers = json_object();
    for (const Family *const *family = catalog_families(); *family; family++) {
        if (*family_names && !is_named(family_names, (*family)->name))
            continue;
        Part part = {*family, choose_cases(*family, groups, error)};
        if (!part.cases)
            return NULL;
        g_array_append_val(parts, part);
        if (part.cases->len == 0 && *family_names && !group_names)
            return fail_null(error, "the suite has no shapes for %s; give some with --shape",
                             (*family)->name);
        if (part.cases->len == 0)
            g_array_set_size(parts, parts->len - 1);
        for (const Variant *const *variant = catalog_variants(*family); *variant; variant++)
            if (is_rival(*variant))
                json_object_set_new(peers, (*variant)->name, json_true());
    }
    return check_names(group_names, groups, "group", error) &&
                   check_names(peer_names, peers, "peer", error)
               ? g_steal_pointer(&parts)
               : NULL;
}

static void list_cases(const GArray *parts, bool as_json)
{
    json_t *list = as_json ? json_array() : NULL;
    OutputTable *table = as_json ? NULL : output_table_new("family\tgroup\tshape");
    for (guint p = 0; p < parts->len; p++) {
        const Part *part = &g_array_index(parts, Part, p);
        for (guint i = 0; i < part->cases->len; i++) {
            const BenchCase *item = &g_array_index(part->cases, BenchCase, i);
            g_autofree char *text = shape_text(part->family, &item->shape);
            if (table)
                output_table_row(table, "%s\t%s\t%s", part->family->name, item->group, text);
            else
                json_array_append_new(list, json_pack("{ss ss so}", "family", part->family->name,
                                                      "group", item->group, "shape",
                                                      shape_to_json(part->family, &item->shape)));
        }
    }
    if (table)
        output_table_finish(table);
    else
        output_json(json_pack("{so}", "shapes", list));
}

static void note_packages(Bench *bench, const Variant *variant)
{
    const GPtrArray *packages = ((const Declaration *)variant->data)->packages;
    for (guint i = 0; i < packages->len; i++)
        if (!g_ptr_array_find(bench->packages, packages->pdata[i], NULL))
            g_ptr_array_add(bench->packages, packages->pdata[i]);
    g_autofree char *versions = python_versions(bench->packages);
    json_object_set_new(bench->report, "python", json_text(versions));
}

/* Those that can run here. The section gets their names, and the reasons of the others. */
static GPtrArray *choose_rivals(Bench *bench, const Family *family, json_t *section)
{
    GPtrArray *rivals = g_ptr_array_new();
    for (const Variant *const *each = catalog_variants(family); *each; each++) {
        const Variant *variant = *each;
        if (!is_rival(variant) ||
            (variant->peer && peer_names && !is_named(peer_names, variant->name)))
            continue;
        const char *reason = variant_unavailable(variant, &session_device(bench->session)->target);
        if (reason) {
            output_message("%s: %s is left out: it %s", family->name, variant->name, reason);
            json_object_set_new(json_object_get(section, "unavailable"), variant->name,
                                json_text(reason));
            continue;
        }
        g_ptr_array_add(rivals, (gpointer)variant);
        json_array_append_new(json_object_get(section, "rivals"), json_string(variant->name));
        if (variant->in_python)
            note_packages(bench, variant);
    }
    return rivals;
}

static void show_stage(G_GNUC_UNUSED const char *stage, G_GNUC_UNUSED double fraction, void *data)
{
    const Bench *bench = data;
    output_progress((double)bench->done / bench->total, bench->label);
}

static bool has_failed(const json_t *side)
{
    const char *status = json_get_text(side, "status");
    return !g_str_equal(status, "ok") && !g_str_equal(status, "unsupported");
}

/* A shape that cannot be run at all gets a row that says so, and the others go on. */
static json_t *run_case(Bench *bench, const Workload *workload, const GPtrArray *rivals)
{
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    g_autofree char *label = g_strjoin(" ", workload->family->name, shape, NULL);
    bench->label = label;
    g_autoptr(GError) failure = NULL;
    json_t *row = bench_shape(bench->session, workload, rivals, afresh,
                              &(Watcher){.on_stage = show_stage, .data = bench}, &failure);
    bench->done++;
    if (!row) {
        if (!bench->trouble)
            (void)fail(&bench->trouble, "%s: %s", label, failure->message);
        return json_pack("{so ss s{ss so} s{}}", "shape",
                         shape_to_json(workload->family, &workload->shape), "text", shape, "kdeck",
                         "status", "unsupported", "message", json_text(failure->message), "rivals");
    }
    bench->found_wrong |= has_failed(json_object_get(row, "kdeck"));
    for (guint i = 0; i < rivals->len; i++) {
        const Variant *rival = rivals->pdata[i];
        bench->found_wrong |=
            !rival->peer &&
            has_failed(json_object_get(json_object_get(row, "rivals"), rival->name));
    }
    return row;
}

static bool save_page(const json_t *report, GError **error)
{
    g_autofree char *page = page_path ? bench_markdown(report) : NULL;
    return !page || g_file_set_contents(page_path, page, -1, error);
}

static bool run_part(Bench *bench, const Part *part, Workload workload, GError **error)
{
    json_t *section =
        json_pack("{ss s[] s{} s[]}", "name", part->family->name, "rivals", "unavailable", "rows");
    json_array_append_new(json_object_get(bench->report, "families"), section);
    json_t *rows = json_object_get(section, "rows");
    g_autoptr(GPtrArray) rivals = choose_rivals(bench, part->family, section);
    workload.family = part->family;
    for (guint i = 0; i < part->cases->len; i++) {
        const BenchCase *item = &g_array_index(part->cases, BenchCase, i);
        workload.shape = item->shape;
        json_t *row = run_case(bench, &workload, rivals);
        json_object_set_new(row, "group", json_string(item->group));
        json_array_append_new(rows, row);
        json_object_set_new(section, "groups", bench_summarise(rows));
        if (!save_page(bench->report, error))
            return false;
    }
    return true;
}

static ExitStatus run_parts(const Invocation *invocation, Session *session, const GArray *parts,
                            const Workload *workload, GError **error)
{
    g_autoptr(GPtrArray) packages = g_ptr_array_new();
    g_autoptr(json_t) report =
        json_pack("{so ss sn sI ss s[]}", "device", device_to_json(session_device(session)),
                  "kdeck", KDECK_VERSION, "python", "seed", (json_int_t)workload->seed, "cache",
                  workload->hot_cache ? "hot" : "cold", "families");
    Bench bench = {.session = session, .report = report, .packages = packages};
    for (guint i = 0; i < parts->len; i++)
        bench.total += g_array_index(parts, Part, i).cases->len;
    python_await_survey();
    bool saved = true;
    for (guint i = 0; saved && i < parts->len; i++)
        saved = run_part(&bench, &g_array_index(parts, Part, i), *workload, error);
    g_autoptr(GError) unrun = bench.trouble;

    g_autofree char *page = bench_markdown(report);
    if (invocation->json)
        output_json(json_incref(report));
    else
        output_line("%s", g_strchomp(page));
    if (!saved)
        return EXIT_TROUBLE;
    if (unrun)
        return trouble(error, "%s", unrun->message);
    return bench.found_wrong ? EXIT_FINDING : EXIT_FINE;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    Workload workload = {0};
    g_autoptr(GArray) parts =
        workload_apply_options(&workload, error) ? choose_parts(invocation->args, error) : NULL;
    if (!parts)
        return EXIT_TROUBLE;
    if (only_list) {
        list_cases(parts, invocation->json);
        return EXIT_FINE;
    }
    g_auto(Engine) engine = {0};
    if (!engine_open(&engine, invocation, error))
        return EXIT_TROUBLE;
    if (session_device(engine.session)->target.simulated && !shape_patterns && !group_names)
        return trouble(error, "the suite needs a GPU; on a simulated device, try a small shape: "
                              "kdeck bench silu_and_mul --shape 4x256");
    return run_parts(invocation, engine.session, parts, &workload, error);
}

const Command bench_command = {
    .name = "bench",
    .arguments = "[FAMILY...]",
    .summary = "Tune kdeck and its peers on a suite of shapes, and compare them",
    .details = "It prints Markdown. --seed also chooses the drawn shapes. Tuning resumes from the\n"
               "database, but the times in the report are always taken afresh.\n\n"
               "  kdeck bench --list\n"
               "  kdeck bench silu_and_mul --group glm5-tp8 --peer compile --peer triton\n"
               "  kdeck bench gelu_and_mul --shape '{1,64}x4096' --python mine.py\n",
    .options = (const GOptionEntry[]){{"group", 0, 0, G_OPTION_ARG_STRING_ARRAY, &group_names,
                                       "Only this group of the suite (repeatable)", "NAME"},
                                      {"shape", 0, 0, G_OPTION_ARG_STRING_ARRAY, &shape_patterns,
                                       "This shape in place of the suite (repeatable)", "SHAPE"},
                                      {"peer", 0, 0, G_OPTION_ARG_STRING_ARRAY, &peer_names,
                                       "Only this peer (repeatable)", "NAME"},
                                      {"list", 0, 0, G_OPTION_ARG_NONE, &only_list,
                                       "List the shapes, and run nothing", NULL},
                                      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &page_path,
                                       "Also save the Markdown here, after every shape", "FILE"},
                                      {"afresh", 0, 0, G_OPTION_ARG_NONE, &afresh,
                                       "Time again what an earlier tuning saved", NULL},
                                      WORKLOAD_OPTIONS,
                                      G_OPTION_ENTRY_NULL},
    .prints_json = true,
    .uses_device = true,
    .run = run,
};
