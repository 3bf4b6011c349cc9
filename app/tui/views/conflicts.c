/* Conflicts: the keys that settle duplicates. triage/conflict_board.c draws them. */
#include "app/tui/dialog.h"
#include "app/tui/views/shape_errands.h"
#include "app/tui/views/triage/conflict_board.h"
#include "app/tui/views/triage/conflict_detail.h"
#include "app/tui/views/triage/decide.h"
#include "app/tui/views/triage/proposal.h"
#include "app/tui/views/triage/suspects.h"
#include "store/tables/row.h"

static void draw(void *state, Area area)
{
    Board *board = state;
    desk_watch(board->desk);
    if (board->desk->reading)
        board_draw(board, area);
    else
        desk_draw_empty(
            board->desk, area, "Conflicts",
            "aiter refuses to load when two of its tuned tables hold the same key. This "
            "view lists each clash, says which row should stay and why, and deletes the "
            "other.");
}

/* What keeps aiter from loading the tables as they are on the disk. */
static int count_errors(void *state)
{
    const Desk *desk = desk_of(state);
    return desk->reading ? desk->reading->review->errors : 0;
}

static bool has_key(void *state)
{
    return board_conflict(state) != NULL;
}

static bool can_decide(void *state)
{
    return has_key(state) || board_item(state).marked;
}

static bool in_keys(void *state)
{
    const Board *board = state;
    return board->in_keys;
}

static bool can_enter(void *state)
{
    return can_decide(state) && !in_keys(state);
}

static bool can_accept_key(void *state)
{
    return has_key(state) && in_keys(state);
}

static bool has_conflicts(void *state)
{
    const Desk *desk = desk_of(state);
    return desk->reading && desk->reading->review->conflicts->all->len;
}

static bool has_open_errors(void *state)
{
    const Desk *desk = desk_of(state);
    return desk->reading &&
           (desk->tally.errors_left ||
            desk->reading->review->marked->len > desk->reading->review->unmarking->files->len);
}

/* For the key, the group or the marked file that has the focus. */
static void decide_selection(Board *board, bool one_key, int keep, Settlement settlement)
{
    BoardItem item = board_item(board);
    Conflict *conflict = board_conflict(board);
    if (item.marked)
        decide_markers(board->desk, item.marked, settlement);
    else if (one_key)
        decide_keys(board->desk, &conflict, 1, keep);
    else
        decide_keys(board->desk, (Conflict **)item.group->conflicts->pdata,
                    item.group->conflicts->len, keep);
}

/* From undecided, it starts at that end; with more than two rows, it goes on a row at a time. */
static void keep_towards(Board *board, int direction)
{
    const Conflict *conflict = board_conflict(board);
    int last = conflict ? conflict->count - 1 : 0;
    int keep = direction < 0 ? 0 : last;
    if (conflict && conflict->kept >= 0)
        keep = CLAMP(conflict->kept + direction, 0, last);
    decide_selection(board, board->in_keys, keep, direction < 0 ? SETTLE_OURS : SETTLE_THEIRS);
}

static void keep_left(void *state)
{
    keep_towards(state, -1);
}

static void keep_right(void *state)
{
    keep_towards(state, 1);
}

static void accept_key(void *state)
{
    Board *board = state;
    decide_selection(board, true, KEEP_RECOMMENDED, SETTLE_BOTH);
    if (board->keys.cursor + 1 < listing_shown_count(&board->keys))
        board->keys.pane.move(&board->keys, MOTION_DOWN);
    else
        board_seek_undecided(board, 1);
}

static void accept_group(void *state)
{
    Board *board = state;
    const MarkedFile *marked = board_item(board).marked;
    decide_selection(board, false, KEEP_RECOMMENDED, SETTLE_BOTH);
    if (!marked || !marked->problem)
        board_seek_undecided(board, 1);
}

static void keep_fastest(void *state)
{
    decide_selection(state, in_keys(state), KEEP_FASTEST, SETTLE_NOT);
}

static void clear_selection(void *state)
{
    decide_selection(state, in_keys(state), KEEP_NONE, SETTLE_NOT);
}

static void accept_all(void *state)
{
    decide_the_rest(desk_of(state));
}

static void clear_all(void *state)
{
    decide_nothing(desk_of(state));
}

static void ask_policy(void *state)
{
    decide_ask_policy(desk_of(state));
}

static void ask_mine(void *state)
{
    decide_ask_mine(desk_of(state));
}

static bool can_undo_decision(void *state)
{
    return decide_can_undo(desk_of(state));
}

static void undo_decision(void *state)
{
    decide_undo(desk_of(state));
}

static void enter_keys(void *state)
{
    Board *board = state;
    tui_focus(board->desk->tui, &board->keys.pane);
}

static void leave_keys(void *state)
{
    Board *board = state;
    tui_focus(board->desk->tui, &board->items.pane);
}

static void seek(Board *board, int direction)
{
    if (!board_seek_undecided(board, direction))
        tui_say(board->desk->tui, STYLE_TEXT, "No other group is undecided.");
}

static void seek_next(void *state)
{
    seek(state, 1);
}

static void seek_previous(void *state)
{
    seek(state, -1);
}

static void describe(void *state)
{
    const Conflict *conflict = board_conflict(state);
    g_autofree char *key = tuned_row_key(conflict_row(conflict, 0));
    detail_describe(dialog_pager(desk_of(state)->tui, key), conflict);
}

static void open_shape(void *state)
{
    errand_open_row(tui_workbench(desk_of(state)->tui), conflict_row(board_conflict(state), 0));
}

static void open_suspects(void *state)
{
    suspects_view_open(desk_of(state));
}

static const Action actions[] = {
    {"keep-left", "Left h", NULL,
     "Keep the left row of the key or group in focus; our side of a marked file", .run = keep_left,
     .applies = can_decide},
    {"keep-right", "Right l", NULL, "Keep the right row; their side of a marked file",
     .run = keep_right, .applies = can_decide},
    {"keys", "Enter", NULL, "Go into the group, to decide key by key", .run = enter_keys,
     .applies = can_enter},
    {"groups", "Esc", NULL, "Go back to the groups", .run = leave_keys, .applies = in_keys},
    {"accept-key", "Enter Space", NULL, "Keep the recommended row of this key, and move on",
     .run = accept_key, .applies = can_accept_key},
    {"accept-group", "a", "accept group",
     "Keep the recommended rows of this group, or both sides of a marked file", .run = accept_group,
     .applies = can_decide},
    {"accept-all", "A", "all", "Do that for every undecided key that stops aiter from loading",
     .run = accept_all, .applies = has_open_errors},
    {"preview", "p", "preview", "Show the commit message and the diff",
     .run = proposal_action_preview, .applies = proposal_exists},
    {"write", "w", "write", "Delete the rows that were decided against",
     .run = proposal_action_write, .applies = proposal_exists},
    {"undo", "u", "undo", "Take back the last decision", .run = undo_decision,
     .applies = can_undo_decision},
    {"undo-write", "u U", "undo write", "Take back the last write to these tables, of any day",
     .run = proposal_action_undo, .applies = proposal_has_write},
    {"message", "c", "message", "Save the commit message, before or after writing",
     .run = proposal_action_message, .applies = proposal_has_message},
    {"policy", "P", "policy", "Decide every key by a policy: recommended, fastest or mine-only",
     .run = ask_policy, .applies = has_conflicts},
    {"suspects", "s", "suspects", "Browse distrusted rows that are not duplicates",
     .run = open_suspects, .applies = desk_is_open},
    {"mine", "M", "mine", "Say which files are mine", .run = ask_mine, .applies = has_conflicts},
    {"details", "v", "details", "Show all about this key's rows", .run = describe,
     .applies = has_key},
    {"run-shape", "r", "run shape",
     "Open this key's shape in Kernels, to run kdeck's kernels on it", .run = open_shape,
     .applies = has_key},
    {"keep-fastest", "f", NULL, "Keep what aiter would, for the key or group in focus",
     .run = keep_fastest, .applies = has_key},
    {"clear", "x Backspace Del", NULL, "Leave the key or group in focus undecided",
     .run = clear_selection, .applies = can_decide},
    {"clear-all", "X", NULL, "Leave everything undecided", .run = clear_all,
     .applies = desk_is_open},
    {"next-undecided", "n", NULL, "Go to the next undecided group", .run = seek_next,
     .applies = desk_is_open},
    {"previous-undecided", "N", NULL, "Go to the undecided group before", .run = seek_previous,
     .applies = desk_is_open},
    {"open", "o", "open", "Open an aiter checkout, a folder of tables or CSV files",
     .run = desk_action_open},
    {"example", "e", "example", "Open a fresh copy of the made-up tree", .run = desk_action_example,
     .applies = desk_is_empty},
    {"reread", "R", NULL, "Read the tables again", .run = desk_action_reread,
     .applies = desk_is_open},
    {0},
};

static void *open_view(Tui *tui)
{
    return board_new(desk_hold(tui));
}

static void close_view(void *state)
{
    desk_release(desk_of(state));
    board_free(state);
}

const View conflicts_view = {
    .name = "Conflicts",
    .key = '4',
    .opens_paths = true,
    .about =
        "Keys that aiter's tuned tables hold twice, grouped by files and series. ✗ stops aiter "
        "from loading; ! it tolerates. ≈ marks a close or doubtful call, and ● a decision "
        "against the recommendation. Decisions are saved at once; files change only with w.",
    .actions = actions,
    .open = open_view,
    .close = close_view,
    .draw = draw,
    .badge = count_errors,
};
