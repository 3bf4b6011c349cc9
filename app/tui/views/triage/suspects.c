/* Suspects: series whose times cannot be trusted, but whose keys no other row has. */
#include "app/tui/views/triage/suspects.h"

#include "app/tui/views/triage/cells.h"
#include "app/tui/views/triage/proposal.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

enum { REASON_ROWS = 4 };

typedef struct {
    Desk *desk;
    Listing series, rows;
    ListingColumn row_columns[LISTING_MAX_COLUMNS];
    int revision;
} Suspects;

enum { SERIES_MODEL, SERIES_SHAPE, SERIES_FAMILY, SERIES_DOUBT, SERIES_ROWS };
static const ListingColumn series_columns[] = {
    {.title = "model", .least = 12},    {.title = "series", .least = 24},
    {.title = "family", .least = 10},   {.title = "doubt"},
    {.title = "rows", .numeric = true}, {0},
};

enum { ROW_SIZE, ROW_LINE, ROW_TIME, ROW_TFLOPS, ROW_FATE, ROW_KERNEL };
static const ListingColumn row_columns[] = {
    {.title = "size", .numeric = true},
    {.title = "line", .numeric = true},
    {.title = "µs", .numeric = true},
    {.title = "TFLOPS", .numeric = true},
    {.title = "a drop"},
    {.title = "kernel", .least = 10, .grows = true},
    {0},
};

static const Suspect *selected(const Suspects *view)
{
    int row = listing_row(&view->series);
    return row < 0 ? NULL : view->desk->reading->suspects->pdata[row];
}

static void fill_series(void *owner, int row, int column, ListingCell *cell)
{
    const Suspects *view = owner;
    const Suspect *suspect = view->desk->reading->suspects->pdata[row];
    const TunedFile *file = suspect->series->file;
    if (column == SERIES_MODEL)
        listing_put(cell, STYLE_TEXT, "%s", file->model);
    else if (column == SERIES_SHAPE)
        cell_put_taken(cell, STYLE_TEXT, tuned_row_series(suspect->worst));
    else if (column == SERIES_FAMILY)
        cell_put_family(cell, file->table);
    else if (column == SERIES_DOUBT)
        listing_put(cell, STYLE_WARNING, "%s", trust_label(suspect->worst));
    else
        listing_put_number(cell, suspect->rows->len, "%u/%u", suspect->rows->len,
                           suspect->series->rows->len);
}

static void fill_row(void *owner, int index, int column, ListingCell *cell)
{
    const Suspect *suspect = selected(owner);
    const TunedRow *row = suspect->series->rows->pdata[index];
    if (column == ROW_SIZE || column == ROW_LINE)
        cell_put_size(cell, column == ROW_SIZE ? row->size : row->cells->line);
    else if (column == ROW_TIME)
        cell_put_time(cell, row, "");
    else if (column == ROW_TFLOPS)
        cell_put_tflops(cell, row);
    else if (column == ROW_KERNEL)
        cell_put_kernel(cell, row);
    else if (g_ptr_array_find(suspect->rows, row, NULL))
        listing_put(cell, STYLE_BAD, "deletes");
    else
        listing_put(cell, STYLE_MUTED, "keeps");
}

static void show_series(void *owner)
{
    Suspects *view = owner;
    const Suspect *suspect = selected(view);
    view->row_columns[ROW_SIZE].title =
        suspect ? tuned_size_name(suspect->series->file->table) : "";
    listing_set_columns(&view->rows, view->row_columns);
    listing_set_rows(&view->rows, suspect ? (int)suspect->series->rows->len : 0);
    guint worst = 0;
    if (suspect && g_ptr_array_find(suspect->series->rows, suspect->worst, &worst))
        listing_follow(&view->rows, (int)worst);
}

static void draw_reason(const Suspects *view, const Suspect *suspect, Area area)
{
    int index = listing_row(&view->rows);
    const TunedRow *row = index < 0 ? suspect->worst : suspect->series->rows->pdata[index];
    g_autofree char *doubts = trust_explain(row);
    Area inside = box_draw(area, STYLE_BORDER, "Why");
    draw_paragraph(&inside, STYLE_TEXT, "Line %d %s.", row->cells->line,
                   *doubts ? doubts : "is trusted");
}

static void draw(void *state, Area area)
{
    Suspects *view = state;
    desk_watch(view->desk);
    if (view->revision != view->desk->revision) {
        view->revision = view->desk->revision;
        listing_set_rows(&view->series, (int)view->desk->reading->suspects->len);
        show_series(view);
    }
    const Suspect *suspect = selected(view);
    int wanted = MIN(listing_shown_count(&view->series) + 3, (area.height - REASON_ROWS) / 2);
    listing_draw(&view->series, suspect ? area_cut_top(&area, wanted) : area, "Suspect series");
    if (!suspect)
        return;
    draw_reason(view, suspect, area_cut_bottom(&area, REASON_ROWS));
    card_plot(area_cut_right(&area, card_plot_width(area.width)), &suspect->series, 1);
    listing_draw(&view->rows, area, source_file_name(suspect->series->file->source));
}

static bool can_drop(void *state)
{
    const Suspects *view = state;
    return selected(view) && !view->desk->readings_due;
}

static void preview_drop(void *state)
{
    const Suspects *view = state;
    proposal_preview_drop(view->desk, selected(view));
}

static const Action actions[] = {
    {"drop", "x Enter Del", "drop…",
     "Preview dropping this series' suspect rows, and what serves them then", .run = preview_drop,
     .applies = can_drop},
    {"message", "c", "message", "Save the commit message in a file", .run = proposal_action_message,
     .applies = proposal_has_message},
    {"undo-write", "u U", "undo write", "Take back the last write to these tables",
     .run = proposal_action_undo, .applies = proposal_has_write},
    {0},
};

static void close_view(void *state)
{
    Suspects *view = state;
    listing_clear(&view->series);
    listing_clear(&view->rows);
    g_free(view);
}

static const View suspects_view = {
    .name = "Suspects",
    .about = "Rows whose times cannot be trusted, and which are their key's only row. Such a row "
             "still names a kernel that runs, and without it aiter may use a slower one. So they "
             "are dropped one series at a time, after a preview.",
    .actions = actions,
    .close = close_view,
    .draw = draw,
};

void suspects_view_open(Desk *desk)
{
    Suspects *view = g_new0(Suspects, 1);
    view->desk = desk;
    memcpy(view->row_columns, row_columns, sizeof row_columns);
    listing_init(&view->series, series_columns, fill_series, view);
    listing_init(&view->rows, view->row_columns, fill_row, view);
    view->series.moved = show_series;
    view->series.empty = "No suspect series. Esc goes back.";
    tui_push(desk->tui, &suspects_view, view);
}
