#include "app/tui/views/triage/conflict_board.h"

#include "app/tui/views/triage/cells.h"
#include "app/tui/views/triage/conflict_detail.h"
#include "store/tables/row.h"

enum { BOX_ROWS = 3 };

static BoardItem item_at(const Board *board, int row)
{
    return row < 0 ? (BoardItem){0} : g_array_index(board->list, BoardItem, row);
}

BoardItem board_item(const Board *board)
{
    return item_at(board, listing_row(&board->items));
}

Conflict *board_conflict(const Board *board)
{
    const ConflictGroup *group = board_item(board).group;
    int row = listing_row(&board->keys);
    return group && row >= 0 ? group->conflicts->pdata[row] : NULL;
}

static guint count_decided(const ConflictGroup *group)
{
    guint decided = 0;
    EACH (const Conflict, conflict, group->conflicts)
        decided += conflict_is_settled(conflict);
    return decided;
}

static bool is_undecided(BoardItem item)
{
    return item.group ? count_decided(item.group) < item.group->conflicts->len
                      : item.marked && !item.marked->settlement;
}

enum { ITEM_SIGN, ITEM_FILES, ITEM_SERIES, ITEM_FAMILY, ITEM_EFFECT, ITEM_DECIDED };
static const ListingColumn item_columns[] = {
    {.title = ""},
    {.title = "between", .least = 20},
    {.title = "series", .least = 24},
    {.title = "family", .least = 12, .optional = 1},
    {.title = "in aiter", .optional = 2},
    {.title = "decided", .numeric = true},
    {0},
};

static void fill_group(const ConflictGroup *group, int column, ListingCell *cell)
{
    if (column == ITEM_FILES)
        cell_put_taken(cell, STYLE_TEXT, conflict_group_models(group));
    else if (column == ITEM_SERIES)
        cell_put_taken(cell, STYLE_TEXT, conflict_group_title(group));
    else if (column == ITEM_EFFECT)
        listing_put(cell, STYLE_MUTED, group->is_error ? "raises" : "tolerated");
    else
        listing_put_number(cell, group->conflicts->len, "%u/%u", count_decided(group),
                           group->conflicts->len);
}

static void fill_obstacle(BoardItem item, int column, ListingCell *cell)
{
    if (column == ITEM_FILES)
        listing_put(cell, STYLE_TEXT, "%s", item.marked ? item.marked->file->model : "refused");
    else if (column == ITEM_SERIES)
        listing_put(cell, STYLE_WARNING, item.marked ? "git conflict markers" : "malformed lines");
    else if (column == ITEM_EFFECT)
        listing_put(cell, STYLE_MUTED, "misread");
    else
        listing_put(cell, STYLE_TEXT, "%s",
                    item.marked && item.marked->settlement
                        ? settlement_name(item.marked->settlement)
                        : "–");
}

static void fill_item(void *owner, int row, int column, ListingCell *cell)
{
    BoardItem item = item_at(owner, row);
    bool is_error = !item.group || item.group->is_error;
    if (column == ITEM_SIGN && !item.refused && !is_undecided(item))
        listing_put(cell, STYLE_GOOD, "✓");
    else if (column == ITEM_SIGN)
        listing_put(cell, is_error ? STYLE_BAD : STYLE_WARNING, is_error ? "✗" : "!");
    else if (column == ITEM_FAMILY)
        cell_put_family(cell, item.group    ? item.group->table
                              : item.marked ? item.marked->file->table
                                            : item.refused);
    else if (item.group)
        fill_group(item.group, column, cell);
    else
        fill_obstacle(item, column, cell);
}

/* A key's columns are its size, a time and TFLOPS for each contender, and then these. */
enum { KEY_AITER, KEY_RECOMMENDED, KEY_DECISION };

static void put_decision(ListingCell *cell, const Conflict *conflict)
{
    g_autofree char *name =
        conflict->kept < 0 ? NULL : conflict_contender_name(conflict, conflict->kept);
    if (!name)
        listing_put(cell, STYLE_MUTED, "–");
    else if (!conflict_is_settled(conflict))
        listing_put(cell, STYLE_WARNING, "! still clashes");
    else if (conflict->kept == conflict->recommended)
        listing_put(cell, STYLE_GOOD, "✓ %s", name);
    else
        listing_put(cell, STYLE_WARNING, "● %s", name);
}

static void fill_conflict(const Board *board, const Conflict *conflict, int column,
                          ListingCell *cell)
{
    int verdict = column - 1 - board->columns_each * board->contenders_listed;
    if (column == 0) {
        cell_put_size(cell, conflict_row(conflict, 0)->size);
    } else if (verdict < 0) {
        const TunedRow *row = conflict_row(conflict, (column - 1) / board->columns_each);
        if ((column - 1) % board->columns_each)
            cell_put_tflops(cell, row);
        else
            cell_put_time(cell, row, " µs");
    } else if (verdict == KEY_AITER) {
        cell_put_taken(cell,
                       conflict->fastest == conflict->recommended ? STYLE_MUTED : STYLE_WARNING,
                       conflict_contender_name(conflict, conflict->fastest));
    } else if (verdict == KEY_RECOMMENDED) {
        g_autofree char *name = conflict_contender_name(conflict, conflict->recommended);
        listing_put(cell, STYLE_TEXT, "%s%s", conflict->worth_measuring ? "≈ " : "", name);
    } else {
        put_decision(cell, conflict);
    }
}

enum { MARKED_KEY, MARKED_OURS, MARKED_THEIRS, MARKED_CHANGE };
static const ListingColumn marked_columns[] = {
    {.title = "key", .least = 24},
    {.title = "ours", .numeric = true},
    {.title = "theirs", .numeric = true},
    {.title = "the row is"},
    {0},
};

static void fill_marked(const MarkedKey *key, int column, ListingCell *cell)
{
    if (column == MARKED_KEY)
        cell_put_taken(cell, STYLE_TEXT, tuned_row_key(key->ours ? key->ours : key->theirs));
    else if (column != MARKED_CHANGE)
        cell_put_time(cell, column == MARKED_OURS ? key->ours : key->theirs, " µs");
    else if (key->ours && key->theirs)
        listing_put(cell, STYLE_WARNING, "different");
    else
        listing_put(cell, STYLE_MUTED, key->ours ? "only ours" : "only theirs");
}

static void fill_key(void *owner, int row, int column, ListingCell *cell)
{
    BoardItem item = board_item(owner);
    if (item.group)
        fill_conflict(owner, item.group->conflicts->pdata[row], column, cell);
    else if (item.marked)
        fill_marked(&g_array_index(item.marked->keys, MarkedKey, row), column, cell);
}

/* TFLOPS are listed for every contender or for none. The cards always have them. */
static bool has_room_for_tflops(const Board *board, const Conflict *first)
{
    enum { OTHER_COLUMNS = 45, TFLOPS_COLUMN = 10, TIME = 7, DOUBTED_TIME = 20 };
    int width = OTHER_COLUMNS;
    for (int i = 0; i < board->contenders_listed; i++) {
        const TunedRow *row = conflict_row(first, i);
        int name = canvas_measure(row->file->model);
        width += MAX(name, row->doubts ? DOUBTED_TIME : TIME) + TFLOPS_COLUMN;
    }
    return width <= board->width - card_plot_width(board->width);
}

static void set_key_columns(Board *board, const ConflictGroup *group)
{
    const Conflict *first = group->conflicts->pdata[0];
    ListingColumn *column = board->key_columns;
    board->contenders_listed = MIN(first->count, BOARD_CONTENDERS);
    board->columns_each = 1 + has_room_for_tflops(board, first);
    *column++ = (ListingColumn){.title = tuned_size_name(group->table), .numeric = true};
    for (int i = 0; i < board->contenders_listed; i++) {
        *column++ = (ListingColumn){.title = conflict_row(first, i)->file->model, .numeric = true};
        if (board->columns_each > 1)
            *column++ = (ListingColumn){.title = "TFLOPS", .numeric = true};
    }
    *column++ = (ListingColumn){.title = "aiter keeps", .least = 1};
    *column++ = (ListingColumn){.title = "recommended", .least = 1};
    *column++ = (ListingColumn){.title = "decision", .least = 1};
    *column = (ListingColumn){0};
}

static void list_keys(Board *board)
{
    BoardItem item = board_item(board);
    if (item.group)
        set_key_columns(board, item.group);
    listing_set_columns(&board->keys, item.group ? board->key_columns : marked_columns);
    listing_set_rows(&board->keys, item.group    ? (int)item.group->conflicts->len
                                   : item.marked ? (int)item.marked->keys->len
                                                 : 0);
    pager_empty(board->causes);
    if (item.refused)
        detail_list_causes(board->causes, item.refused);
}

static void show_item(void *owner)
{
    Board *board = owner;
    list_keys(board);
    listing_rewind(&board->keys);
}

bool board_seek_undecided(Board *board, int direction)
{
    int count = listing_shown_count(&board->items);
    for (int step = 1; step < count; step++) {
        int row =
            listing_row_at(&board->items, (board->items.cursor + direction * step + count) % count);
        if (is_undecided(item_at(board, row))) {
            listing_follow(&board->items, row);
            show_item(board);
            return true;
        }
    }
    return false;
}

static void add_item(Board *board, BoardItem item)
{
    g_array_append_val(board->list, item);
}

static void catch_up(Board *board)
{
    const Review *review = board->desk->reading->review;
    board->revision = board->desk->revision;
    g_array_set_size(board->list, 0);
    EACH (const MarkedFile, marked, review->marked)
        add_item(board, (BoardItem){.marked = marked});
    EACH (const TunedTable, table, review->conflicts->blocked)
        if (!review_awaits_settling(table))
            add_item(board, (BoardItem){.refused = table});
    EACH (const ConflictGroup, group, review->conflicts->groups)
        add_item(board, (BoardItem){.group = group});
    listing_set_rows(&board->items, (int)board->list->len);
    list_keys(board);
}

static void draw_notes(const Board *board, Area box)
{
    const Desk *desk = board->desk;
    const Reading *reading = desk->reading;
    const ResolutionTally *tally = &desk->tally;
    g_autoptr(GString) note = g_string_new(NULL);
    if (tally->settled + tally->errors_left)
        g_string_printf(note, "%d of %d key%s decided", tally->settled,
                        PLURAL(tally->settled + tally->errors_left));
    if (tally->warnings_left)
        g_string_append_printf(note, "%s%d that aiter tolerates", note->len ? " · " : "",
                               tally->warnings_left);
    box_note(box, tally->errors_left ? STYLE_WARNING : STYLE_GOOD,
             desk->readings_due ? "working…" : note->str);
    g_string_truncate(note, 0);
    for (char **name = reading->mine; name && *name; name++)
        g_string_append_printf(note, "%s%s", note->len ? ", " : "", *name);
    if (reading->base)
        g_string_append_printf(note, "%swhat is new since %s", note->len ? ", " : "",
                               reading->base);
    if (note->len)
        box_caption(box, STYLE_MUTED, g_string_prepend(note, "mine: ")->str);
}

static void draw_series(const ConflictGroup *group, Area area)
{
    const Conflict *first = group->conflicts->pdata[0];
    g_autoptr(GPtrArray) series = g_ptr_array_new();
    for (int i = 0; i < first->count; i++)
        if (!g_ptr_array_find(series, conflict_row(first, i)->series, NULL))
            g_ptr_array_add(series, (gpointer)conflict_row(first, i)->series);
    card_plot(area, (const TunedSeries **)series->pdata, (int)series->len);
}

static void draw_keys(Board *board, BoardItem item, Area area)
{
    Area detail = area_cut_bottom(&area, detail_height(area));
    if (item.marked) {
        int row = listing_row(&board->keys);
        listing_draw(&board->keys, area, source_file_name(item.marked->file->source));
        detail_draw_marked(detail, item.marked,
                           row < 0 ? NULL : &g_array_index(item.marked->keys, MarkedKey, row));
        return;
    }
    g_autofree char *family = tuned_short_name(item.group->table);
    g_autofree char *series = conflict_group_title(item.group);
    g_autofree char *title = g_strjoin(" · ", family, series, NULL);
    Area plot = area_cut_right(&area, card_plot_width(area.width));
    listing_draw(&board->keys, area, title);
    draw_series(item.group, plot);
    board->in_keys = pane_has_focus(&board->keys.pane);
    detail_draw_conflict(detail, board_conflict(board), board->in_keys);
}

void board_draw(Board *board, Area area)
{
    bool resized = board->width != area.width;
    board->width = area.width;
    if (resized || board->revision != board->desk->revision)
        catch_up(board);
    board->in_keys = false;
    g_autofree char *title = g_strconcat("Conflicts in ", board->desk->reading->name, NULL);
    if (!board->list->len) {
        tui_focus(board->desk->tui, NULL);
        detail_draw_clean(box_draw(area, STYLE_BORDER, title), board->desk->reading);
        return;
    }
    BoardItem item = board_item(board);
    bool has_item = listing_row(&board->items) >= 0;
    int rows = MIN((int)board->list->len + BOX_ROWS, area.height * 3 / 10);
    Area top = area_cut_top(&area, has_item ? rows : area.height);
    listing_draw(&board->items, top, title);
    draw_notes(board, top);
    if (item.refused)
        pager_draw(board->causes, area, item.refused->name);
    else if (has_item)
        draw_keys(board, item, area);
}

Board *board_new(Desk *desk)
{
    Board *board = g_new(Board, 1);
    *board = (Board){
        .desk = desk, .list = g_array_new(FALSE, FALSE, sizeof(BoardItem)), .causes = pager_new()};
    listing_init(&board->items, item_columns, fill_item, board);
    listing_init(&board->keys, marked_columns, fill_key, board);
    board->items.moved = show_item;
    board->keys.empty = "No well-formed row differs between the two sides.";
    return board;
}

void board_free(Board *board)
{
    listing_clear(&board->items);
    listing_clear(&board->keys);
    g_array_unref(board->list);
    pager_free(board->causes);
    g_free(board);
}
