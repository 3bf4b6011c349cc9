#include "store/tables/trust.h"

#include "store/tables/alike.h"
#include "store/tables/row.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define PLACEHOLDER_US 1.0
#define MIN_REPEATS 3
/* With fewer decimals, launch-bound sizes do measure the same. */
#define MIN_TELLING_DECIMALS 3

static int type_bits(const char *type)
{
    if (strstr(type, "float4") || strstr(type, "int4") || strstr(type, "uint32"))
        return 4;
    return strstr(type, "float8") || strstr(type, "int8") ? 8 : 16;
}

static double find_ceiling(const TunedSeries *series, const Ceilings *ceilings)
{
    const TableKind *kind = series->file->table->kind;
    const TunedRow *row = series->rows->pdata[0];
    int bits = kind->operand_bits;
    for (Names column = kind->operand_types; column && *column; column++)
        bits = MAX(bits, type_bits(tuned_row_cell(row, *column)));
    char **values = series->shape->values;
    return ceilings_tflops(ceilings, values[FIELD_GFX],
                           (int)g_ascii_strtoll(values[FIELD_CU_NUM], NULL, 10), bits);
}

static unsigned own_doubts(const TunedRow *row)
{
    bool impossible = row->tflops > row->series->ceiling;
    bool is_placeholder = row->us == PLACEHOLDER_US && (impossible || !(row->stated_tflops > 0));
    bool timed = row->us > 0 && isfinite(row->us) && !is_placeholder;
    return (timed ? 0 : DOUBT_NO_TIMING) | (impossible ? DOUBT_IMPOSSIBLE : 0) |
           (row->error > row->file->table->kind->error_limit ? DOUBT_WRONG : 0);
}

static bool is_precise(const TunedRow *row)
{
    const char *point = strpbrk(tuned_row_cell(row, "us"), ".,");
    return point && strlen(point + 1) >= MIN_TELLING_DECIMALS;
}

static void doubt_repeats(TunedSeries *series)
{
    TunedRow **rows = (TunedRow **)series->rows->pdata;
    guint count = series->rows->len;
    for (guint start = 0, end = 1; start < count; start = end++) {
        guint sizes = 1;
        for (; end < count && rows[end]->us == rows[start]->us; end++)
            sizes += rows[end]->size != rows[end - 1]->size;
        if (sizes < MIN_REPEATS || rows[start]->doubts & DOUBT_NO_TIMING ||
            rows[end - 1]->size < 2 * rows[start]->size ||
            !(end - start == count || is_precise(rows[start])))
            continue;
        for (guint i = start; i < end; i++)
            rows[i]->doubts |= DOUBT_REPEATED;
    }
}

static void assess_series(TunedSeries *series, const Ceilings *ceilings)
{
    series->ceiling = find_ceiling(series, ceilings);
    EACH (TunedRow, row, series->rows) {
        row->doubts = own_doubts(row);
        if ((row->doubts & (DOUBT_IMPOSSIBLE | DOUBT_NO_TIMING)) == DOUBT_IMPOSSIBLE &&
            (!series->impossible || row->tflops > series->impossible->tflops))
            series->impossible = row;
    }
    EACH (TunedRow, row, series->rows)
        if (series->impossible && !(row->doubts & DOUBT_IMPOSSIBLE))
            row->doubts |= DOUBT_TAINTED;
    doubt_repeats(series);
}

static void find_twins(TunedRow **rows, guint count, G_GNUC_UNUSED void *data)
{
    for (guint i = 0; i < count; i++) {
        TunedRow *row = rows[i];
        for (guint j = 0; j < count && !(row->doubts & (DOUBT_NO_TIMING | DOUBT_COPY)); j++) {
            const TunedRow *other = rows[j];
            if (other->first == row->first || other->us != row->us ||
                !tuned_rows_same_kernel(row, other))
                continue;
            row->twin = other;
            if (row->series->impossible && !other->series->impossible)
                row->doubts |= DOUBT_COPY;
        }
    }
}

void trust_assess(TunedTable *table, const Ceilings *ceilings)
{
    EACH (const TunedFile, file, table->files)
        EACH (TunedSeries, series, file->series)
            assess_series(series, ceilings);
    alike_visit(table, NAMES("gfx", "cu_num"), find_twins, NULL);
}

const char *trust_label(const TunedRow *row)
{
    return row->doubts & DOUBT_NO_TIMING    ? "untimed"
           : row->doubts & DOUBT_WRONG      ? "wrong"
           : row->doubts & DOUBT_COPY       ? "copied"
           : row->doubts & DOUBT_IMPOSSIBLE ? "impossible"
           : row->doubts & DOUBT_REPEATED   ? "repeated"
           : row->doubts & DOUBT_TAINTED    ? "tainted"
                                            : "";
}

static char *explain_twin(const TunedRow *row)
{
    g_autofree char *gpu = tuned_row_gpu(row->twin);
    bool same_file = row->twin->file == row->file;
    return g_strdup_printf("equals the %s row on %s%sline %d in shape, kernel and time", gpu,
                           same_file ? "" : row->twin->file->model, same_file ? "" : " ",
                           row->twin->cells->line);
}

char *trust_explain_doubt(const TunedRow *row, Doubt doubt)
{
    const TunedSeries *series = row->series;
    switch (doubt) {
    case DOUBT_NO_TIMING:
        return g_strdup_printf("has no timing (us is %.20s)",
                               *tuned_row_cell(row, "us") ? tuned_row_cell(row, "us") : "missing");
    case DOUBT_WRONG:
        return g_strdup_printf("has an error of %.3g%%", 100 * row->error);
    case DOUBT_IMPOSSIBLE:
        return g_strdup_printf("implies %.0f TFLOPS on a chip that peaks under %.0f", row->tflops,
                               series->ceiling);
    case DOUBT_TAINTED:
        return g_strdup_printf("is in a series whose %s=%" PRId64
                               " implies %.0f TFLOPS on a chip that peaks under %.0f",
                               tuned_size_name(row->file->table), series->impossible->size,
                               series->impossible->tflops, series->ceiling);
    case DOUBT_REPEATED:
        return g_strdup_printf("has a time, %g us, that is repeated across its series", row->us);
    case DOUBT_COPY:
        break;
    }
    return explain_twin(row);
}

char *trust_explain(const TunedRow *row)
{
    GString *text = g_string_new(NULL);
    for (unsigned doubt = 1; doubt <= row->doubts; doubt <<= 1) {
        g_autofree char *clause = row->doubts & doubt ? trust_explain_doubt(row, doubt) : NULL;
        if (clause)
            g_string_append_printf(text, "%s%s", text->len ? ", and " : "", clause);
    }
    return g_string_free(text, FALSE);
}
