#include "store/tables/join.h"

#include "store/tables/counterpart.h"
#include "store/tables/row.h"

#include <math.h>
#include <string.h>

/* One side's rows of a shape, from all of its files. */
typedef struct {
    const TunedTable *table;
    GPtrArray *rows; /* one for each size, rising */
    bool joined;
} Curve;

static void curve_free(gpointer data)
{
    Curve *curve = data;
    g_ptr_array_unref(curve->rows);
    g_free(curve);
}

static const TunedRow *sample(const Curve *curve)
{
    return curve->rows->pdata[0];
}

/* Of a duplicate key, the fastest trusted row stands for the side. */
static void add_row(GPtrArray *rows, TunedRow *row)
{
    const TunedRow *last = rows->len ? rows->pdata[rows->len - 1] : NULL;
    if (!last || last->size != row->size)
        g_ptr_array_add(rows, row);
    else if (!row->doubts && (last->doubts || row->us < last->us))
        rows->pdata[rows->len - 1] = row;
}

static GPtrArray *collect_curves(const CompareSide *side, const CompareSide *other)
{
    GPtrArray *curves = g_ptr_array_new_with_free_func(curve_free);
    EACH (const TunedTable, table, side->tree->tables)
        EACH (const TunedShape, shape, table->shapes) {
            Curve *curve = g_new(Curve, 1);
            *curve = (Curve){.table = table, .rows = g_ptr_array_new()};
            EACH (TunedRow, row, shape->rows)
                if (side_has_series(side, other, row->series))
                    add_row(curve->rows, row);
            if (curve->rows->len)
                g_ptr_array_add(curves, curve);
            else
                curve_free(curve);
        }
    return curves;
}

/* A row of the one GPU that all are of, or NULL. A table without cu_num is of any with its gfx. */
static const TunedRow *only_gpu(const GPtrArray *curves)
{
    const TunedRow *found = NULL;
    EACH (const Curve, curve, curves)
        if (!found || found->file->table->kind->has_no_cu_num)
            found = sample(curve);
    EACH (const Curve, curve, curves)
        if (!tuned_rows_agree(sample(curve), found,
                              NAMES("gfx", curve->table->kind->has_no_cu_num ? NULL : "cu_num")))
            return NULL;
    return found;
}

static bool spans_gpus(const CompareSide *a, const CompareSide *b, GPtrArray **curves)
{
    if (json_object_size(a->gpu) && json_object_size(b->gpu))
        return !json_equal(a->gpu, b->gpu);
    const TunedRow *left = only_gpu(curves[SIDE_A]), *right = only_gpu(curves[SIDE_B]);
    return left && right && !tuned_rows_agree(left, right, NAMES("gfx", "cu_num"));
}

static bool has_one_file(const CompareSide *side)
{
    int files = 0, rows = 0;
    tree_count(side->tree, &files, &rows);
    return files == 1;
}

static bool is_counterpart(const TunedTable *aiter, const TunedTable *kdeck)
{
    const Counterpart *counterpart = counterpart_of_export(kdeck->name);
    return counterpart && g_str_equal(counterpart->table, aiter->name);
}

/* Two single files are joined even if they are of two families with the same dims. */
static bool tables_join(const TunedTable *a, const TunedTable *b, bool single_files)
{
    return g_str_equal(a->name, b->name) || is_counterpart(a, b) || is_counterpart(b, a) ||
           (single_files && a->kind->dims && b->kind->dims &&
            g_strv_equal(a->kind->dims, b->kind->dims));
}

static void append_value(GString *key, const char *value, bool across_gpus)
{
    size_t length = strlen(value);
    if (across_gpus && g_str_has_suffix(value, "fnuz"))
        length -= strlen("uz");
    g_string_append_len(g_string_append(key, TUNED_KEY_SEPARATOR), value, (gssize)length);
}

/* The fields that both tables have. */
static char *join_key(const Curve *curve, const TunedTable *a, const TunedTable *b,
                      bool across_gpus)
{
    const TunedTable *table = curve->table;
    char **values = sample(curve)->series->shape->values;
    GString *key = g_string_new(NULL);
    for (int field = 0; !across_gpus && field < FIELD_FIRST_OF_SHAPE; field++)
        append_value(key, values[field], false);
    for (char **field = a->fields + FIELD_FIRST_OF_SHAPE; *field; field++)
        if (names_have((Names)b->fields, *field))
            append_value(key, values[names_find((Names)table->fields, *field)], across_gpus);
    return g_string_free(key, FALSE);
}

static bool same_method(const TunedRow *a, const TunedRow *b)
{
    return tuned_row_is_kdecks(a) == tuned_row_is_kdecks(b);
}

const char *join_method(const TunedRow *row)
{
    return tuned_row_is_kdecks(row) ? "kdeck's cold graph median" : "aiter's profiler average";
}

static JoinPair make_pair(const TunedRow *a, const TunedRow *b)
{
    bool ranked = a && b && !a->doubts && !b->doubts && same_method(a, b);
    return (JoinPair){.rows = {a, b},
                      .size = (a ? a : b)->size,
                      .kernel_changed = a && b && !tuned_rows_same_kernel(a, b),
                      .speedup = ranked ? a->us / b->us : NAN};
}

/* `geomean` holds the sum of logarithms until finish_tally. */
static void tally_pair(JoinTally *tally, const JoinPair *pair)
{
    tally->shared += pair->rows[SIDE_A] && pair->rows[SIDE_B];
    tally->only[SIDE_A] += !pair->rows[SIDE_B];
    tally->only[SIDE_B] += !pair->rows[SIDE_A];
    tally->kernel_changes += pair->kernel_changed;
    tally->ranked += !isnan(pair->speedup);
    tally->geomean += isnan(pair->speedup) ? 0 : log(pair->speedup);
}

static void finish_tally(JoinTally *tally)
{
    tally->geomean = tally->ranked ? exp(tally->geomean / tally->ranked) : NAN;
}

static char *make_title(const Curve *a, const Curve *b)
{
    const TunedRow *row = sample(a && !(b && a->table->kind->is_kdeck) ? a : b);
    g_autofree char *gpu = tuned_row_gpu(sample(a ? a : b));
    g_autofree char *other = tuned_row_gpu(sample(b ? b : a));
    g_autofree char *shape = tuned_row_shape(row);
    return g_str_equal(gpu, other) ? g_strjoin(" ", gpu, shape, NULL)
                                   : g_strjoin(" ", gpu, "to", other, shape, NULL);
}

static const TunedRow *row_at(const Curve *curve, guint index)
{
    return curve && index < curve->rows->len ? curve->rows->pdata[index] : NULL;
}

/* One of the curves may be NULL. */
static void add_series(Join *join, const Curve *a, const Curve *b)
{
    JoinSeries *series = g_new(JoinSeries, 1);
    *series = (JoinSeries){.table = (a && !(b && a->table->kind->is_kdeck) ? a : b)->table,
                           .title = make_title(a, b),
                           .pairs = g_array_new(FALSE, FALSE, sizeof(JoinPair))};
    for (guint i = 0, j = 0; row_at(a, i) || row_at(b, j);) {
        const TunedRow *left = row_at(a, i), *right = row_at(b, j);
        int64_t size = MIN(left ? left->size : INT64_MAX, right ? right->size : INT64_MAX);
        JoinPair pair = make_pair(left && left->size == size ? row_at(a, i++) : NULL,
                                  right && right->size == size ? row_at(b, j++) : NULL);
        g_array_append_val(series->pairs, pair);
        tally_pair(&series->tally, &pair);
        tally_pair(&join->tally, &pair);
        join->methods_differ |= pair.rows[SIDE_A] && pair.rows[SIDE_B] && !same_method(left, right);
    }
    finish_tally(&series->tally);
    join->methods_differ |= a && b && !same_method(sample(a), sample(b));
    g_ptr_array_add(join->series, series);
}

static void join_tables(Join *join, GPtrArray **curves, const TunedTable *a, const TunedTable *b)
{
    g_autoptr(GHashTable) index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    EACH (Curve, curve, curves[SIDE_B]) {
        if (curve->table != b)
            continue;
        g_autofree char *key = join_key(curve, a, b, join->across_gpus);
        if (!g_hash_table_contains(index, key))
            g_hash_table_insert(index, g_strdup(key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, key), curve);
    }
    EACH (Curve, curve, curves[SIDE_A]) {
        g_autofree char *key = curve->table == a ? join_key(curve, a, b, join->across_gpus) : NULL;
        const GPtrArray *matches = key ? g_hash_table_lookup(index, key) : NULL;
        for (guint i = 0; matches && i < matches->len; i++) {
            Curve *match = matches->pdata[i];
            curve->joined = match->joined = true;
            add_series(join, curve, match);
        }
    }
}

static void series_free(gpointer data)
{
    JoinSeries *series = data;
    g_free(series->title);
    g_array_unref(series->pairs);
    g_free(series);
}

static int shared_first(gconstpointer a, gconstpointer b)
{
    return ((*(const JoinSeries *const *)b)->tally.shared > 0) -
           ((*(const JoinSeries *const *)a)->tally.shared > 0);
}

Join *join_sides(const CompareSide *a, const CompareSide *b)
{
    GPtrArray *curves[SIDE_COUNT] = {collect_curves(a, b), collect_curves(b, a)};
    Join *join = g_new0(Join, 1);
    join->series = g_ptr_array_new_with_free_func(series_free);
    join->across_gpus = spans_gpus(a, b, curves);
    bool single_files = has_one_file(a) && has_one_file(b);
    EACH (const TunedTable, left, a->tree->tables)
        EACH (const TunedTable, right, b->tree->tables)
            if (tables_join(left, right, single_files))
                join_tables(join, curves, left, right);
    for (int side = 0; side < SIDE_COUNT; side++) {
        EACH (const Curve, curve, curves[side])
            if (!curve->joined)
                add_series(join, side == SIDE_A ? curve : NULL, side == SIDE_B ? curve : NULL);
        g_ptr_array_unref(curves[side]);
    }
    finish_tally(&join->tally);
    g_ptr_array_sort(join->series, shared_first);
    return join;
}

void join_free(Join *join)
{
    if (join)
        g_ptr_array_unref(join->series);
    g_free(join);
}

bool join_differs(const JoinTally *tally)
{
    return tally->kernel_changes || tally->only[SIDE_A] || tally->only[SIDE_B] ||
           (tally->ranked && tally->geomean != 1);
}

char *join_counts(const Join *join)
{
    const JoinTally *tally = &join->tally;
    return g_strdup_printf("%d shared key%s, %d with another kernel; %d only in A, %d only in B.",
                           PLURAL(tally->shared), tally->kernel_changes, tally->only[SIDE_A],
                           tally->only[SIDE_B]);
}

static const char *why_unranked(const Join *join)
{
    if (join->tally.shared)
        return "No shared key has a trusted time on both sides.";
    EACH (const JoinSeries, series, join->series)
        if (series->tally.only[SIDE_A] && series->tally.only[SIDE_B])
            return "The sides share shapes, but have tuned them at different sizes.";
    return join->across_gpus
               ? "The sides share no shape."
               : "No shape is shared on one GPU. To join across GPUs, name one on each side.";
}

char *join_verdict(const Join *join)
{
    const JoinTally *tally = &join->tally;
    GString *text = g_string_new(NULL);
    if (tally->ranked)
        g_string_printf(
            text, "B is %.3fx as fast as A: the geometric mean of %d key%s with trusted times.",
            tally->geomean, PLURAL(tally->ranked));
    if (join->methods_differ)
        g_string_append_printf(text,
                               "%skdeck's times are cold graph medians and aiter's are profiler "
                               "averages, so they are not ranked against each other.",
                               text->len ? " " : "");
    if (!text->len)
        g_string_assign(text, why_unranked(join));
    return g_string_free(text, FALSE);
}
