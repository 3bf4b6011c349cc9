#include "app/tui/views/heatmap.h"

#include "app/tui/widgets/label.h"

enum { ZOOM_FACTOR = 4, VALUE_COLUMNS = 11, LABEL_COLUMNS = 7 };

static const struct {
    const char *name;
    gunichar glyph;
    Style style;
} looks[] = {
    [GRADE_EXACT] = {"exact", U'·', STYLE_MUTED},
    [GRADE_CLOSE] = {"close", U'░', STYLE_GRAPH_1},
    [GRADE_WITHIN] = {"within", U'▒', STYLE_WARNING},
    [GRADE_WRONG] = {"wrong", 'X', STYLE_BAD},
    [GRADE_NAN] = {"NaN", 'N', STYLE_BAD},
    [GRADE_UNWRITTEN] = {"unwritten", 'U', STYLE_BAD},
};

Style grade_style(Grade grade)
{
    return looks[grade].style;
}
const char *grade_name(Grade grade)
{
    return looks[grade].name;
}

static const Buffer *mapped_buffer(const Heatmap *map)
{
    return inspection_buffer(map->inspection, map->output);
}

static int64_t divide_up(int64_t count, int64_t by)
{
    return (count + by - 1) / by;
}

static int64_t step_at(int64_t elements, int room, int zoom)
{
    int64_t step = divide_up(elements, MAX(room, 1));
    for (; zoom > 0; zoom--)
        step = divide_up(step, ZOOM_FACTOR);
    return MAX(step, 1);
}

/* The level at which cells are single elements, with room for their values. */
static int deepest_zoom(const Heatmap *map)
{
    const Buffer *buffer = mapped_buffer(map);
    int zoom = 0;
    while (step_at(buffer->rows, map->grid.height, zoom) > 1 ||
           step_at(buffer->columns, map->grid.width, zoom) > 1)
        zoom++;
    return zoom + 1;
}

bool heatmap_shows_values(const Heatmap *map)
{
    return map->zoom >= deepest_zoom(map);
}

void heatmap_zoom(Heatmap *map, int levels)
{
    int deepest = deepest_zoom(map);
    map->zoom = CLAMP(MIN(map->zoom, deepest) + levels, 0, deepest);
}

/* Scrolls only as far as the cursor needs, but centres it after a zoom. */
static MapAxis place_axis(const MapAxis *before, int64_t elements, int64_t cursor, int64_t step,
                          int size, int room)
{
    int64_t cells = divide_up(elements, step);
    int64_t at = cursor / step;
    MapAxis axis = {.step = step, .size = size, .count = (int)MIN(cells, MAX(room / size, 1))};
    bool same_scale = before->step == step && before->size == size;
    int64_t first =
        same_scale ? CLAMP(before->first, at - axis.count + 1, at) : at - axis.count / 2;
    axis.first = CLAMP(first, 0, cells - axis.count);
    return axis;
}

static void place_window(Heatmap *map)
{
    const Buffer *buffer = mapped_buffer(map);
    bool values = heatmap_shows_values(map);
    Area grid = map->grid;
    int64_t down = step_at(buffer->rows, grid.height, map->zoom);
    int64_t across = step_at(buffer->columns, grid.width, map->zoom);
    int height = values ? 1 : (int)CLAMP(grid.height / buffer->rows, 1, 3);
    int width = values ? VALUE_COLUMNS : (int)CLAMP(grid.width / buffer->columns, 1, 3);
    map->wanted = (MapWindow){
        .output = map->output,
        .down = place_axis(&map->wanted.down, buffer->rows, map->row, down, height, grid.height),
        .across = place_axis(&map->wanted.across, buffer->columns, map->column, across, width,
                             grid.width)};
}

static bool axis_equal(const MapAxis *a, const MapAxis *b)
{
    return a->step == b->step && a->first == b->first && a->count == b->count && a->size == b->size;
}

bool heatmap_is_behind(const Heatmap *map)
{
    return map->wanted.output != map->shown.output ||
           !axis_equal(&map->wanted.down, &map->shown.down) ||
           !axis_equal(&map->wanted.across, &map->shown.across);
}

static int64_t cell_start(const MapAxis *axis, int cell)
{
    return (axis->first + cell) * axis->step;
}

uint8_t *heatmap_grade(const Inspection *inspection, const MapWindow *window)
{
    const MapAxis *down = &window->down, *across = &window->across;
    uint8_t *grades = g_new(uint8_t, (size_t)down->count * across->count);
    for (int y = 0; y < down->count; y++)
        for (int x = 0; x < across->count; x++)
            grades[y * across->count + x] =
                inspection_worst(inspection, window->output, cell_start(down, y),
                                 cell_start(across, x), down->step, across->step);
    return grades;
}

void heatmap_take(Heatmap *map, const MapWindow *window, uint8_t *grades)
{
    g_free(map->grades);
    map->grades = grades;
    map->shown = *window;
}

/* Puts the cursor on the worst element of its cell, by halving, so that zooming in leads to it. */
static void seek_worst(Heatmap *map)
{
    int64_t size[] = {map->wanted.down.step, map->wanted.across.step};
    int64_t at[] = {map->row / size[0] * size[0], map->column / size[1] * size[1]};
    Grade worst = inspection_worst(map->inspection, map->output, at[0], at[1], size[0], size[1]);
    for (int axis = 0; axis < 2; axis++)
        while (size[axis] > 1) {
            int64_t whole = size[axis];
            size[axis] = whole / 2;
            if (inspection_worst(map->inspection, map->output, at[0], at[1], size[0], size[1]) !=
                worst) {
                at[axis] += whole / 2;
                size[axis] = whole - whole / 2;
            }
        }
    map->row = at[0];
    map->column = at[1];
}

static void go_to(Heatmap *map, int64_t row, int64_t column)
{
    map->row = CLAMP(row, 0, mapped_buffer(map)->rows - 1);
    map->column = CLAMP(column, 0, mapped_buffer(map)->columns - 1);
    seek_worst(map);
}

static bool move(void *widget, Motion motion)
{
    Heatmap *map = widget;
    const MapAxis *down = &map->wanted.down;
    int64_t columns = mapped_buffer(map)->columns;
    const int64_t moves[][2] = {
        [MOTION_UP] = {-down->step, 0},
        [MOTION_DOWN] = {down->step, 0},
        [MOTION_LEFT] = {0, -map->wanted.across.step},
        [MOTION_RIGHT] = {0, map->wanted.across.step},
        [MOTION_PAGE_UP] = {-down->step * down->count, 0},
        [MOTION_PAGE_DOWN] = {down->step * down->count, 0},
        [MOTION_FIRST] = {0, -columns},
        [MOTION_LAST] = {0, columns},
    };
    go_to(map, map->row + moves[motion][0], map->column + moves[motion][1]);
    return true;
}

static bool click(void *widget, int x, int y)
{
    Heatmap *map = widget;
    const MapAxis *down = &map->wanted.down, *across = &map->wanted.across;
    bool hit = area_contains(map->grid, x, y);
    if (hit)
        go_to(map, cell_start(down, (y - map->grid.y) / down->size),
              cell_start(across, (x - map->grid.x) / across->size));
    return hit;
}

void heatmap_init(Heatmap *map, const Inspection *inspection)
{
    *map =
        (Heatmap){.pane = {.widget = map, .move = move, .click = click}, .inspection = inspection};
}

void heatmap_clear(Heatmap *map)
{
    g_free(map->grades);
}

static void draw_cell(const Heatmap *map, int x, int y)
{
    const MapAxis *down = &map->shown.down, *across = &map->shown.across;
    Area cell = area_part(map->grid, x * across->size, y * down->size, across->size, down->size);
    Grade grade = map->grades[y * across->count + x];
    bool is_cursor =
        map->row / down->step == down->first + y && map->column / across->step == across->first + x;
    Style style = is_cursor ? STYLE_TAB : looks[grade].style;
    if (across->size != VALUE_COLUMNS) {
        draw_fill(cell, style, looks[grade].glyph);
        return;
    }
    Element element = inspection_element(map->inspection, map->shown.output, cell_start(down, y),
                                         cell_start(across, x));
    draw_character(area_cut_right(&cell, 1), 0, 0, style,
                   grade >= GRADE_WRONG ? looks[grade].glyph : ' ');
    draw_right(&cell, style, "%9.4g", element.got);
}

static void draw_rulers(const Heatmap *map, Area above, Area beside)
{
    const MapAxis *down = &map->shown.down, *across = &map->shown.across;
    bool values = across->size == VALUE_COLUMNS;
    int every = values ? 1 : 16 / across->size;
    for (int x = 0; x < across->count; x += every) {
        Area mark = area_part(above, x * across->size, 0, every * across->size, 1);
        draw_whole(&mark, STYLE_MUTED, "%*" G_GINT64_FORMAT, values ? VALUE_COLUMNS - 1 : 0,
                   cell_start(across, x));
    }
    for (int y = 0; y < down->count; y++) {
        Area mark = area_row(beside, y * down->size);
        draw_right(&mark, STYLE_MUTED, "%" G_GINT64_FORMAT " ", cell_start(down, y));
    }
}

static void draw_legend(Area line)
{
    for (size_t grade = 0; grade < G_N_ELEMENTS(looks); grade++)
        if (line.width > canvas_measure(looks[grade].name) + 1) {
            draw_fill(area_cut_left(&line, 1), looks[grade].style, looks[grade].glyph);
            draw_text(&line, STYLE_MUTED, " %s", looks[grade].name);
            area_cut_left(&line, 2);
        }
}

static void draw_cursor_element(const Heatmap *map, Area line)
{
    Element element = inspection_element(map->inspection, map->output, map->row, map->column);
    draw_text(&line, STYLE_STRONG, "[%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT "] ", map->row,
              map->column);
    draw_text(&line, looks[element.grade].style, "%s", looks[element.grade].name);
    draw_text(&line, STYLE_TEXT, "  got %.6g  expected %.6g", element.got, element.expected);
    draw_whole(&line, STYLE_MUTED, " ±%.2g", element.tolerance);
    draw_whole(&line, STYLE_MUTED, "  %s ulp", label_measure("%.3g", element.ulps).text);
}

void heatmap_draw(Heatmap *map, Area box, const char *title)
{
    Area inside = pane_draw(&map->pane, box, title);
    draw_cursor_element(map, area_cut_bottom(&inside, 1));
    draw_legend(area_cut_bottom(&inside, 1));
    Area beside = area_cut_left(
        &inside, MAX(LABEL_COLUMNS, canvas_measure(label_count(mapped_buffer(map)->rows).text)));
    Area above = area_cut_top(&inside, 1);
    area_cut_top(&beside, 1);
    map->grid = inside;
    place_window(map);
    if (!map->grades)
        return;
    draw_rulers(map, above, beside);
    for (int y = 0; y < map->shown.down.count; y++)
        for (int x = 0; x < map->shown.across.count; x++)
            draw_cell(map, x, y);
    box_note(box, STYLE_MUTED,
             label_printf("a cell is %" G_GINT64_FORMAT "×%" G_GINT64_FORMAT, map->shown.down.step,
                          map->shown.across.step)
                 .text);
}
