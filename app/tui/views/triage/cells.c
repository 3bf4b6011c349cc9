#include "app/tui/views/triage/cells.h"

#include "app/tui/widgets/chart.h"
#include "app/tui/widgets/label.h"
#include "store/tables/join.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_BAR = 6, WIDEST_BAR = 24 };

void cell_put_time(ListingCell *cell, const TunedRow *row, const char *unit)
{
    double us = row && isfinite(row->us) ? row->us : NAN;
    listing_put_number(cell, us, "%s%s", label_number(us).text, unit);
    if (row && row->doubts)
        listing_put(cell, STYLE_WARNING, "%s ! %s%s", trust_label(row), label_number(us).text,
                    unit);
}

void cell_put_tflops(ListingCell *cell, const TunedRow *row)
{
    double tflops = row && isfinite(row->tflops) ? row->tflops : NAN;
    listing_put_number(cell, tflops, "%s", label_number(tflops).text);
    if (row && row->doubts & DOUBT_IMPOSSIBLE)
        listing_put(cell, STYLE_BAD, "! %s", label_number(tflops).text);
}

void cell_put_taken(ListingCell *cell, Style style, char *text)
{
    listing_put(cell, style, "%s", text);
    g_free(text);
}

void cell_put_kernel(ListingCell *cell, const TunedRow *row)
{
    cell_put_taken(cell, STYLE_MUTED, row ? tuned_row_kernel(row) : g_strdup("–"));
}

void cell_put_size(ListingCell *cell, int64_t size)
{
    listing_put_number(cell, (double)size, "%" PRId64, size);
}

void cell_put_family(ListingCell *cell, const TunedTable *table)
{
    cell_put_taken(cell, STYLE_MUTED, tuned_short_name(table));
}

static void draw_tflops(Area *line, const TunedRow *row)
{
    double ceiling = row->series->ceiling;
    if (!isfinite(row->tflops))
        return;
    Style style = row->doubts & DOUBT_IMPOSSIBLE ? STYLE_BAD : STYLE_TEXT;
    draw_text(line, style, "%s", label_number(row->tflops).text);
    if (isfinite(ceiling))
        draw_text(line, STYLE_MUTED, "/%.0f", ceiling);
    draw_text(line, STYLE_MUTED, " TFLOPS ");
}

static void draw_time(Area *line, const TunedRow *row)
{
    draw_text(line, row->doubts ? STYLE_WARNING : STYLE_STRONG, "%s",
              label_number(isfinite(row->us) ? row->us : NAN).text);
    draw_text(line, STYLE_MUTED, " µs ");
}

static void draw_error(Area *line, const TunedRow *row)
{
    draw_text(line, STYLE_MUTED, " err ");
    draw_text(line, row->doubts & DOUBT_WRONG ? STYLE_BAD : STYLE_TEXT, "%s ",
              label_measure("%.3g%%", 100 * row->error).text);
}

char *card_kernel(const TunedRow *row, int room)
{
    g_autofree char *kernel = tuned_row_kernel(row);
    g_autofree char *family = tuned_short_name(row->file->table);
    g_autofree char *prefix = g_strconcat(" ", family, "_", NULL);
    GString *text = g_string_new(kernel);
    if (canvas_measure(kernel) > room)
        g_string_replace(text, prefix, " …", 1);
    return g_string_free(text, FALSE);
}

void card_draw(Area area, const TunedRow *row)
{
    Area line = area_cut_top(&area, 1);
    draw_time(&line, row);
    draw_text(&line, STYLE_TEXT, " ");
    draw_tflops(&line, row);
    draw_error(&line, row);
    if (line.width > LEAST_BAR && isfinite(row->tflops / row->series->ceiling))
        chart_progress(area_part(line, 1, 0, WIDEST_BAR, 1),
                       row->doubts & DOUBT_IMPOSSIBLE ? STYLE_BAD : STYLE_GRAPH_1,
                       row->tflops / row->series->ceiling);
    g_autofree char *kernel = card_kernel(row, area.width * area.height);
    /* A long name has no spaces, and wrapping at the one before it would waste a row. */
    for (const char *rest = kernel; *rest && area.height && area.width;) {
        line = area_cut_top(&area, 1);
        int length = (int)(area.height ? strnlen(rest, (size_t)line.width) : strlen(rest));
        draw_text(&line, STYLE_MUTED, "%.*s", length, rest);
        rest += length;
    }
}

void card_describe(Pager *pager, const TunedRow *row)
{
    g_autofree char *kernel = tuned_row_kernel(row);
    g_autofree char *text = tuned_row_text(row);
    g_autofree char *doubts = trust_explain(row);
    pager_add_entry(pager, "place", STYLE_TEXT, "%s:%d", row->file->name, row->cells->line);
    pager_add_entry(pager, "kernel", STYLE_TEXT, "%s", kernel);
    pager_add_entry(pager, "time", STYLE_TEXT, "%s, %s", label_measure("%g µs", row->us).text,
                    join_method(row));
    if (*doubts)
        pager_add_entry(pager, "distrusted", STYLE_WARNING, "It %s.", doubts);
    pager_add_entry(pager, "as written", STYLE_MUTED, "%s", text);
}

int card_plot_width(int width)
{
    enum { LISTING = 100, LEAST_PLOT = 36 };
    return width - LISTING < LEAST_PLOT ? 0 : width - LISTING;
}

void card_plot(Area area, const TunedSeries *const *series, int count)
{
    static const gunichar markers[] = {U'○', U'◆', '+', 'x'};
    if (!area.width)
        return;
    PlotSeries curves[G_N_ELEMENTS(markers)];
    g_autoptr(GPtrArray) points = g_ptr_array_new_with_free_func(g_free);
    bool has_tflops = !isnan(series[0]->flop_per_size);
    count = MIN(count, (int)G_N_ELEMENTS(curves));
    for (int i = 0; i < count; i++) {
        guint length = series[i]->rows->len;
        double *x = g_new(double, 2 * length), *y = x + length;
        g_ptr_array_add(points, x);
        for (guint at = 0; at < length; at++) {
            const TunedRow *row = series[i]->rows->pdata[at];
            x[at] = (double)row->size;
            y[at] = row->doubts & DOUBT_NO_TIMING ? NAN : has_tflops ? row->tflops : row->us;
        }
        curves[i] = (PlotSeries){.name = series[i]->file->model,
                                 .style = (Style)(STYLE_GRAPH_1 + i),
                                 .x = x,
                                 .y = y,
                                 .count = (int)length,
                                 .marker = markers[i]};
    }
    Label title = label_printf("%s against %s", has_tflops ? "TFLOPS" : "µs",
                               tuned_size_name(series[0]->file->table));
    chart_plot(box_draw(area, STYLE_BORDER, title.text),
               &(Plot){.series = curves,
                       .series_count = count,
                       .log_x = true,
                       .labels_x = true,
                       .level = series[0]->ceiling,
                       .level_name = has_tflops && series[0]->ceiling > 0 ? "ceiling" : NULL});
}
