#include "store/tables/audit.h"

#include "store/tables/alike.h"
#include "store/tables/conflicts.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

#include <inttypes.h>
#include <math.h>

/* Below this, a smaller size being slower than a larger one is common noise. */
#define OUTLIER_FACTOR 2.0
#define TFLOPS_TOLERANCE 0.02
#define TFLOPS_ROUNDING 0.05

static void add_place(Finding *finding, const TunedRow *row)
{
    finding_add_row(finding, row->file->name, row->file->sheet, row->cells);
}

/* Takes `clause`, which follows the row's key in the message. */
static Finding *report(GPtrArray *findings, FindingKind kind, const TunedRow *row, char *clause)
{
    g_autofree char *key = tuned_row_key(row);
    Finding *finding = finding_new(kind, row->file->table->name, g_strjoin(" ", key, clause, NULL));
    g_free(clause);
    add_place(finding, row);
    g_ptr_array_add(findings, finding);
    return finding;
}

static void check_duplicate(GPtrArray *findings, const TunedRow *row)
{
    const char *consequence = NULL;
    ClashLevel level = row->first == row ? conflict_level(row, &consequence) : CLASH_NONE;
    if (level == CLASH_NONE)
        return;
    int count = 0;
    for (const TunedRow *other = row; other; other = other->next)
        count++;
    Finding *finding = report(findings, FINDING_DUPLICATE, row,
                              g_strdup_printf("has %d rows; %s", count, consequence));
    finding->is_error = level == CLASH_ERROR;
    for (const TunedRow *other = row->next; other; other = other->next)
        add_place(finding, other);
}

static void check_twin(GPtrArray *findings, const TunedRow *row)
{
    const TunedRow *twin = row->twin;
    bool is_copy = row->doubts & DOUBT_COPY;
    if (!twin || (!is_copy && (twin->doubts & DOUBT_COPY || alike_merge_order(row, twin) < 0)))
        return;
    g_autofree char *clause = trust_explain_doubt(row, DOUBT_COPY);
    const char *verdict = is_copy ? ", and its series breaks this chip's ceiling: it is a copy"
                                  : ", so one of them may be a copy";
    add_place(report(findings, FINDING_COPIED, row, g_strconcat(clause, verdict, NULL)), twin);
}

static void check_reach(GPtrArray *findings, const TunedRow *row)
{
    const TunedTable *table = row->file->table;
    int64_t steps[KIND_MAX_STEPS];
    kind_lookup_steps(table->kind, row->size, 0, steps);
    char *clause = NULL;
    if (table->kind->size && row->size < 1)
        clause = g_strdup("is never looked up: no call has that size");
    else if (steps[0] != row->size)
        clause =
            g_strdup_printf("is never looked up: aiter rounds that count to %" PRId64, steps[0]);
    else if (row->blank_gfx && !table->kind->infers_blank_gfx && !table->kind->loose_match)
        clause = g_strdup("is never looked up: its gfx cell names no GPU");
    if (clause)
        report(findings, FINDING_UNREACHABLE, row, clause);
}

static void check_row(GPtrArray *findings, const TunedRow *row)
{
    check_duplicate(findings, row);
    if (row->doubts & DOUBT_IMPOSSIBLE)
        report(findings, FINDING_ABOVE_CEILING, row, trust_explain_doubt(row, DOUBT_IMPOSSIBLE));
    if (row->doubts & DOUBT_NO_TIMING && row->file->has_us)
        report(findings, FINDING_NO_TIMING, row, trust_explain_doubt(row, DOUBT_NO_TIMING));
    if (row->error > row->file->table->kind->error_warning)
        report(findings, FINDING_HIGH_ERROR, row, trust_explain_doubt(row, DOUBT_WRONG));
    check_twin(findings, row);
    check_reach(findings, row);
}

/* Only where the work is known to grow with the size. */
static void check_outliers(GPtrArray *findings, const TunedSeries *series)
{
    const TunedRow *fastest = NULL;
    for (guint i = isnan(series->flop_per_size) ? 0 : series->rows->len; i-- > 0;) {
        const TunedRow *row = series->rows->pdata[i];
        if (row->doubts)
            continue;
        if (fastest && fastest->size > row->size && row->us > OUTLIER_FACTOR * fastest->us)
            report(findings, FINDING_SLOW_OUTLIER, row,
                   g_strdup_printf(
                       "takes %g us, %.1f times as long as the larger %s=%" PRId64 " on line %d",
                       row->us, row->us / fastest->us, tuned_size_name(row->file->table),
                       fastest->size, fastest->cells->line));
        if (!fastest || row->us < fastest->us)
            fastest = row;
    }
}

static void check_derived(GPtrArray *findings, const TunedFile *file)
{
    Finding *finding = NULL;
    for (const TunedRow *row = file->rows; row && row < file->rows + file->row_count; row++) {
        double gap = fabs(row->stated_tflops - row->tflops);
        if (!(row->stated_tflops > 0 && gap > TFLOPS_ROUNDING &&
              gap > TFLOPS_TOLERANCE * row->tflops))
            continue;
        if (!finding) {
            finding = finding_new(FINDING_DERIVED_MISMATCH, file->table->name,
                                  g_strdup("tflops does not follow from the shape and us; aiter "
                                           "does not read it, but either cell may be stale"));
            finding->rows_unrelated = true;
            g_ptr_array_add(findings, finding);
        }
        add_place(finding, row);
    }
}

static void check_shadow(TunedRow **rows, guint count, void *findings)
{
    const TableKind *kind = rows[0]->file->table->kind;
    g_autoptr(GPtrArray) rivals = g_ptr_array_new();
    bool differ = false;
    for (guint i = 0; i < count; i++) {
        if (rows[i]->first != rows[i] || tuned_row_is_discarded(rows[i]))
            continue;
        g_ptr_array_add(rivals, rows[i]);
        differ |= !tuned_rows_same_kernel(rivals->pdata[0], rows[i]);
    }
    if (!differ)
        return;
    Finding *finding = report(findings, FINDING_SHADOWED, rivals->pdata[0],
                              g_strconcat("shares its run-time key: ", kind->shadow_note, NULL));
    for (guint i = 1; i < rivals->len; i++)
        add_place(finding, rivals->pdata[i]);
}

static void add_defects(GPtrArray *findings, const GPtrArray *defects)
{
    EACH (Finding, defect, defects)
        g_ptr_array_add(findings, finding_ref(defect));
}

static void check_table(GPtrArray *findings, const TunedTable *table)
{
    add_defects(findings, table->defects);
    EACH (const TunedFile, file, table->files) {
        add_defects(findings, file->defects);
        for (int row = 0; row < file->row_count; row++)
            check_row(findings, &file->rows[row]);
        EACH (const TunedSeries, series, file->series)
            check_outliers(findings, series);
        check_derived(findings, file);
    }
    if (table->kind->shadow_ignores)
        alike_visit(table, table->kind->shadow_ignores, check_shadow, findings);
}

static void report_ignored(GPtrArray *findings, const Source *source)
{
    const TableKind *kind = kind_of_file(source_file_name(source));
    const char *cause = !kind ? "its name holds no family's whole name, such as bf16_tuned_gemm"
                        : !g_str_has_suffix(source->name, ".csv")
                            ? "its name must end in .csv, in lower case"
                            : "a model's file must lie directly in model_configs/";
    Finding *finding = finding_new(FINDING_NOT_LOADED, kind ? kind->name : NULL,
                                   g_strconcat("aiter does not load this file: ", cause, NULL));
    finding_add_line(finding, source->name, 1);
    g_ptr_array_add(findings, finding);
}

static int compare_findings(gconstpointer left, gconstpointer right)
{
    const Finding *a = *(const Finding *const *)left, *b = *(const Finding *const *)right;
    return a->is_error != b->is_error ? b->is_error - a->is_error : (int)a->kind - (int)b->kind;
}

GPtrArray *audit_tree(const TunedTree *tree)
{
    GPtrArray *findings = findings_new();
    EACH (const TunedTable, table, tree->tables)
        check_table(findings, table);
    EACH (const Source, source, tree->ignored)
        report_ignored(findings, source);
    g_ptr_array_sort(findings, compare_findings);
    return findings;
}

/* A row is known by its text, so moving it or renaming its file adds nothing. */
static char *identify(const Finding *finding, const FindingPlace *place)
{
    if (!place->text)
        return g_strdup_printf("%s %s", place->file, finding->message);
    return g_strdup_printf("%d %d %s %.*s", finding->kind, finding->is_error, finding->table,
                           place->text_size, place->text);
}

/* Adds `step` to the count of such places, and returns the new count. */
static int count_place(GHashTable *counts, const Finding *finding, guint index, int step)
{
    char *identity = identify(finding, finding_place(finding, index));
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, identity)) + step;
    g_hash_table_insert(counts, identity, GINT_TO_POINTER(count));
    return count;
}

GPtrArray *audit_added(const GPtrArray *findings, const GPtrArray *base)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH (const Finding, finding, base)
        for (guint i = 0; i < finding->places->len; i++)
            count_place(counts, finding, i, 1);
    GPtrArray *added = findings_new();
    EACH (const Finding, finding, findings) {
        Finding *part = finding_new(finding->kind, finding->table, g_strdup(finding->message));
        part->is_error = finding->is_error;
        part->rows_unrelated = finding->rows_unrelated;
        bool has_new = false;
        for (guint i = 0; i < finding->places->len; i++) {
            bool is_new = count_place(counts, finding, i, -1) < 0;
            has_new |= is_new;
            if (is_new || !finding->rows_unrelated)
                g_array_append_vals(part->places, finding_place(finding, i), 1);
        }
        if (has_new)
            g_ptr_array_add(added, part);
        else
            finding_unref(part);
    }
    return added;
}

int audit_count_errors(const GPtrArray *findings)
{
    int count = 0;
    EACH (const Finding, finding, findings)
        count += finding->is_error;
    return count;
}
