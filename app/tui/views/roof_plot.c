#include "app/tui/views/roof_plot.h"

#include "app/tui/widgets/label.h"

enum { Y_LABEL_WIDTH = 8, X_TICK_GAP = 7, Y_TICK_GAP = 2 };

typedef struct {
    RoofPlot *plot;
    const Roofline *roofline;
    const int *points;
    LogAxis across, up;
} Picture;

/* Each has a stand-in of its own in ASCII. */
gunichar roof_marker(int variant)
{
    static const gunichar markers[] = U"●▲◆○▼×+#%&$";
    return markers[variant % (int)(G_N_ELEMENTS(markers) - 1)];
}

Style roof_style(int variant)
{
    return (Style)(STYLE_GRAPH_1 + (variant + variant / 4) % 4);
}

static int row_of(const RoofPlot *plot, int index)
{
    return g_array_index(plot->rows, int, index);
}

static int cursor_index(const RoofPlot *plot)
{
    for (int i = 0; i < (int)plot->rows->len; i++)
        if (row_of(plot, i) == listing_row(plot->listing))
            return i;
    return -1;
}

static bool move(void *widget, Motion motion)
{
    RoofPlot *plot = widget;
    int from = cursor_index(plot);
    if (motion > MOTION_RIGHT)
        return plot->listing->pane.move(plot->listing, motion);
    if (from >= 0)
        listing_follow(plot->listing, row_of(plot, grid_step((GridCell *)plot->cells->data,
                                                             (int)plot->cells->len, from, motion)));
    return true;
}

static bool click(void *widget, int x, int y)
{
    RoofPlot *plot = widget;
    int index = grid_nearest((GridCell *)plot->cells->data, (int)plot->cells->len,
                             (GridCell){x - plot->grid.x, y - plot->grid.y});
    if (index >= 0)
        listing_follow(plot->listing, row_of(plot, index));
    return index >= 0;
}

static void refilter(void *widget)
{
    RoofPlot *plot = widget;
    pane_set_filter(&plot->listing->pane, plot->pane.filter);
}

void roof_plot_init(RoofPlot *plot, Listing *listing)
{
    *plot = (RoofPlot){.pane = {.widget = plot, .move = move, .click = click, .refilter = refilter},
                       .listing = listing,
                       .cells = g_array_new(FALSE, FALSE, sizeof(GridCell)),
                       .rows = g_array_new(FALSE, FALSE, sizeof(int))};
}

void roof_plot_clear(RoofPlot *plot)
{
    g_array_unref(plot->cells);
    g_array_unref(plot->rows);
}

static const RoofPoint *point_of(const Picture *picture, int row)
{
    return roofline_point(picture->roofline, picture->points[row]);
}

static int fastest_first(gconstpointer left, gconstpointer right, gpointer picture)
{
    double a = point_of(picture, *(const int *)left)->tflops;
    double b = point_of(picture, *(const int *)right)->tflops;
    return (a < b) - (a > b);
}

static void place_points(Picture *picture)
{
    RoofPlot *plot = picture->plot;
    picture->across = log_axis_new(plot->grid.width);
    picture->up = log_axis_new(plot->grid.height);
    for (guint i = 0; i < plot->rows->len; i++) {
        log_axis_include(&picture->across, point_of(picture, row_of(plot, (int)i))->intensity);
        log_axis_include(&picture->up, point_of(picture, row_of(plot, (int)i))->tflops);
    }
    log_axis_include(&picture->across, 1.5 * roofline_ridge(picture->roofline));
    log_axis_round(&picture->across);
    log_axis_include(&picture->up, roofline_roof(picture->roofline, picture->across.high));
    log_axis_round(&picture->up);
    for (guint i = 0; i < plot->rows->len; i++) {
        const RoofPoint *point = point_of(picture, row_of(plot, (int)i));
        GridCell cell =
            log_grid_cell(&picture->across, &picture->up, point->intensity, point->tflops);
        g_array_append_val(plot->cells, cell);
    }
}

static void draw_legend(const Picture *picture, Area line)
{
    const GPtrArray *names = picture->roofline->variants;
    g_autofree bool *shown = g_new0(bool, names->len);
    for (guint i = 0; i < picture->plot->rows->len; i++)
        shown[point_of(picture, row_of(picture->plot, (int)i))->variant] = true;
    draw_text(&line, STYLE_MUTED, "%-*s ", Y_LABEL_WIDTH, " TFLOPS");
    for (int variant = 0; variant < (int)names->len; variant++)
        if (shown[variant]) {
            draw_fill(area_cut_left(&line, 1), roof_style(variant), roof_marker(variant));
            draw_text(&line, roof_style(variant), " %s  ", (char *)names->pdata[variant]);
        }
}

static void draw_y_axis(const Picture *picture, Area labels)
{
    Area line = area_cut_right(&labels, 1);
    draw_fill(line, STYLE_BORDER, U'│');
    double ticks[MAX_TICKS];
    for (int i = log_axis_ticks(&picture->up, Y_TICK_GAP, ticks); i-- > 0;) {
        int y = log_grid_cell(&picture->across, &picture->up, 1, ticks[i]).y;
        Area label = area_row(labels, y);
        draw_right(&label, STYLE_MUTED, "%g ", ticks[i]);
        draw_character(line, 0, y, STYLE_BORDER, U'┤');
    }
}

static void draw_x_axis(const Picture *picture, Area foot)
{
    Area title = area_cut_left(&foot, Y_LABEL_WIDTH);
    draw_text(&title, STYLE_MUTED, " FLOP/B");
    double ticks[MAX_TICKS];
    for (int i = log_axis_ticks(&picture->across, X_TICK_GAP, ticks); i-- > 0;) {
        Label label = label_printf("%g", ticks[i]);
        int width = canvas_measure(label.text);
        int x = log_grid_cell(&picture->across, &picture->up, ticks[i], 1).x - width / 2;
        Area room = area_part(foot, MAX(MIN(x, foot.width - width), 0), 0, width, 1);
        draw_whole(&room, STYLE_MUTED, "%s", label.text);
    }
}

/* The slope is dotted, since a line of box characters would show as stairs. */
static void draw_roofs(const Picture *picture)
{
    const Roofline *roofline = picture->roofline;
    Area grid = picture->plot->grid;
    for (int x = 0; x < grid.width; x++) {
        double roof = roofline_roof(roofline, log_axis_value(&picture->across, x));
        double place = log_axis_place(&picture->up, roof);
        if (!(place > -0.5))
            continue;
        double within = place - round(place);
        gunichar dot = within > 1 / 6.0 ? U'˙' : within < -1 / 6.0 ? U'.' : U'·';
        draw_character(grid, x, grid.height - 1 - (int)lround(place), STYLE_TEXT,
                       roof == roofline->peak_tflops ? U'─' : dot);
    }
}

/* In the top left corner, which lies above the roofs. */
static void draw_roof_names(const Picture *picture)
{
    const Roofline *roofline = picture->roofline;
    Area peak = area_row(picture->plot->grid, 0), stream = area_row(picture->plot->grid, 1);
    if (isnan(roofline->peak_tflops))
        draw_text(&peak, STYLE_MUTED, " no matrix peak is listed");
    else
        draw_text(&peak, STYLE_MUTED, " ── matrix peak, %s TFLOPS ",
                  label_number(roofline->peak_tflops).text);
    if (isnan(roofline->stream_gbps))
        draw_text(&stream, STYLE_MUTED, " time a memory-bound shape for the slope");
    else
        draw_text(&stream, STYLE_MUTED, " ·· best streaming, %s",
                  label_bandwidth(roofline->stream_gbps).text);
}

static void draw_point(const Picture *picture, int index)
{
    GridCell cell = g_array_index(picture->plot->cells, GridCell, index);
    int variant = point_of(picture, row_of(picture->plot, index))->variant;
    draw_character(picture->plot->grid, cell.x, cell.y, roof_style(variant), roof_marker(variant));
}

static void draw_cursor(const Picture *picture, int index)
{
    GridCell cell = g_array_index(picture->plot->cells, GridCell, index);
    Area grid = picture->plot->grid;
    draw_point(picture, index);
    draw_character(grid, cell.x - 1, cell.y, STYLE_STRONG, '[');
    draw_character(grid, cell.x + 1, cell.y, STYLE_STRONG, ']');
    draw_highlight(area_part(grid, cell.x, cell.y, 1, 1), STYLE_CURSOR);
}

void roof_plot_draw(RoofPlot *plot, Area inside, const Roofline *roofline, const int *points)
{
    Picture picture = {.plot = plot, .roofline = roofline, .points = points};
    g_array_set_size(plot->cells, 0);
    g_array_set_size(plot->rows, 0);
    for (int place = 0; place < listing_shown_count(plot->listing); place++) {
        int row = listing_row_at(plot->listing, place);
        g_array_append_val(plot->rows, row);
    }
    g_array_sort_with_data(plot->rows, fastest_first, &picture);
    Area legend = area_cut_top(&inside, 1), foot = area_cut_bottom(&inside, 1);
    Area labels = area_cut_left(&inside, Y_LABEL_WIDTH);
    area_cut_right(&inside, 1);
    plot->grid = inside;
    place_points(&picture);
    draw_legend(&picture, legend);
    draw_y_axis(&picture, labels);
    draw_x_axis(&picture, area_part(foot, 0, 0, foot.width - 1, 1));
    draw_roofs(&picture);
    draw_roof_names(&picture);
    for (int i = (int)plot->rows->len; i-- > 0;)
        draw_point(&picture, i);
    if (cursor_index(plot) >= 0)
        draw_cursor(&picture, cursor_index(plot));
}
