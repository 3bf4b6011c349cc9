/* Compare: two sides joined by key, and the matrix of shared shapes that leads to them. */
#include "app/tui/dialog.h"
#include "app/tui/views/shape_errands.h"
#include "app/tui/views/triage/cells.h"
#include "app/tui/views/triage/desk.h"
#include "app/tui/views/triage/join_board.h"
#include "app/tui/widgets/matrix.h"
#include "base/paths.h"
#include "store/tables/choices.h"
#include "store/tables/overlap.h"
#include "store/tables/row.h"
#include "tuner/export.h"

typedef struct Compare Compare;

/* The work of one job: what the open tables offer, or two sides. */
typedef struct {
    Compare *view;
    Reading *reading; /* NULL if no tables are open */
    Overlap *overlap;
    GPtrArray *choices;
    char *texts[SIDE_COUNT], *labels[SIDE_COUNT];
    CompareSide *sides[SIDE_COUNT];
    Join *join;
} Study;

struct Compare {
    Desk *desk;
    int revision;
    Study *survey, *comparison;
    Study *awaited; /* the comparison that was asked for last, until it is there */
    char *texts[SIDE_COUNT], *labels[SIDE_COUNT];
    int asked; /* the side that a dialog is about */
    bool shows_matrix;
    Matrix matrix;
    JoinBoard board;
};

static Study *new_study(Compare *view)
{
    Study *study = g_rc_box_new0(Study);
    study->view = view;
    study->reading = reading_hold(view->desk->reading);
    return study;
}

static void clear_study(void *data)
{
    Study *study = data;
    join_free(study->join);
    for (int side = 0; side < SIDE_COUNT; side++) {
        side_free(study->sides[side]);
        g_free(study->texts[side]);
        g_free(study->labels[side]);
    }
    overlap_free(study->overlap);
    g_clear_pointer(&study->choices, g_ptr_array_unref);
    reading_release(study->reading);
}

static void release_study(void *study)
{
    if (study)
        g_rc_box_release_full(study, clear_study);
}

static void keep_study(Study **place, Study *study)
{
    release_study(*place);
    *place = g_rc_box_acquire(study);
}

static const TunedTree *tree_of(const Study *study)
{
    return study->reading ? study->reading->tree : NULL;
}

static bool survey(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    Study *study = data;
    study->choices = choices_find(tree_of(study));
    study->overlap = study->reading ? overlap_new(tree_of(study)) : NULL;
    return true;
}

static void take_survey(void *data, G_GNUC_UNUSED const GError *error)
{
    Study *study = data;
    const Overlap *overlap = study->overlap;
    keep_study(&study->view->survey, study);
    if (overlap)
        matrix_set(&study->view->matrix, overlap->models, overlap->shared, overlap->count);
}

static bool compare_sides(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Study *study = data;
    g_autoptr(Snapshot) results = NULL;
    if ((side_wants_results(study->texts[SIDE_A]) || side_wants_results(study->texts[SIDE_B])) &&
        !(results = export_snapshot(desk_database(study->view->desk), error)))
        return false;
    SideDefaults defaults = {.path = ".", .tree = tree_of(study), .results = results};
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!(study->sides[side] = side_open(study->texts[side], &defaults, error)))
            return false;
    study->join = join_sides(study->sides[SIDE_A], study->sides[SIDE_B]);
    return true;
}

static void set_side(Compare *view, int side, const char *label, const char *text)
{
    g_autofree char *old_label = view->labels[side];
    g_autofree char *old_text = view->texts[side];
    view->labels[side] = g_strdup(label);
    view->texts[side] = g_strdup(text);
}

/* The sides go back to those on the screen. */
static void give_up(void *state)
{
    Compare *view = state;
    view->awaited = NULL;
    for (int side = 0; view->comparison && side < SIDE_COUNT; side++)
        set_side(view, side, view->comparison->labels[side], view->comparison->texts[side]);
}

static void take_comparison(void *data, const GError *error)
{
    Study *study = data;
    Compare *view = study->view;
    if (view->awaited != study)
        return;
    if (tui_check(view->desk->tui, error)) {
        join_board_set(&view->board, study->join, (Names)study->labels);
        keep_study(&view->comparison, study);
    }
    give_up(view);
}

static void start_comparing(Compare *view)
{
    static const JobKind kind = {
        .work = compare_sides, .finish = take_comparison, .free = release_study};
    Study *study = view->awaited = new_study(view);
    for (int side = 0; side < SIDE_COUNT; side++) {
        study->texts[side] = g_strdup(view->texts[side]);
        study->labels[side] = g_strdup(view->labels[side]);
    }
    job_start(tui_disk_lane(view->desk->tui), &kind, study);
}

static void catch_up(Compare *view)
{
    static const JobKind kind = {.work = survey, .finish = take_survey, .free = release_study};
    const Reading *now = view->desk->reading;
    const Reading *before = view->comparison ? view->comparison->reading : NULL;
    view->revision = view->desk->revision;
    job_start(tui_disk_lane(view->desk->tui), &kind, new_study(view));
    if (now && before && g_strv_equal((Names)now->paths, (Names)before->paths))
        start_comparing(view);
    else if (now)
        view->shows_matrix = true;
}

static bool has_matrix(void *state)
{
    const Compare *view = state;
    return view->survey && view->survey->overlap && view->matrix.count;
}

static bool on_join(void *state)
{
    const Compare *view = state;
    return view->comparison && !(view->shows_matrix && has_matrix(state));
}

static bool on_matrix(void *state)
{
    return has_matrix(state) && !on_join(state);
}

static void draw_matrix(Compare *view, Area area)
{
    const Matrix *matrix = &view->matrix;
    const char *a = matrix->names[matrix->row], *b = matrix->names[matrix->column];
    int shared = matrix_count_at(matrix, matrix->row, matrix->column);
    Area foot = area_inset(area_cut_bottom(&area, 2), 1, 0);
    g_autofree char *title =
        g_strconcat("Shapes that models share in ", view->survey->reading->name, NULL);
    matrix_draw(&view->matrix, area, title);
    if (a == b)
        draw_paragraph(&foot, STYLE_STRONG, "%s has %d shape%s.", a, PLURAL(shared));
    else
        draw_paragraph(&foot, STYLE_STRONG, "%s and %s share %d shape%s.", a, b, PLURAL(shared));
    draw_paragraph(&foot, STYLE_MUTED,
                   "A shape counts once for its family, on any GPU and at any M.");
}

static void draw(void *state, Area area)
{
    Compare *view = state;
    desk_watch(view->desk);
    if (view->revision != view->desk->revision)
        catch_up(view);
    if (on_join(view))
        join_board_draw(&view->board, area);
    else if (on_matrix(view))
        draw_matrix(view, area);
    else if (view->desk->reading)
        draw_centred(box_draw(area, STYLE_BORDER, "Compare"), STYLE_MUTED,
                     view->survey && view->survey->reading
                         ? "These tables have no rows. Choose sides with a and b, or open others."
                         : "Looking for shared shapes…");
    else
        desk_draw_empty(
            view->desk, area, "Compare",
            "This view joins two models, files, git revisions or GPUs by key, and shows "
            "what is faster. a and b take any path as a side, or kdeck's own results.");
    Area corner = area_row(area, 0);
    if (view->awaited)
        draw_right(&corner, STYLE_WARNING, " comparing… ");
}

static void ask_side(Compare *view, int side);

/* The other side is asked for next, if there is none yet. */
static void take_side(Compare *view, const char *label, const char *text)
{
    int other = SIDE_B - view->asked;
    set_side(view, view->asked, label, text);
    if (!view->texts[other]) {
        ask_side(view, other);
        return;
    }
    view->shows_matrix = false;
    start_comparing(view);
}

static bool accept_side(void *owner, const char *text, GError **error)
{
    if (!*text)
        return fail(error, "type a side");
    g_autofree char *expanded = *text == '~' ? paths_expand(text) : g_strdup(text);
    take_side(owner, text, expanded);
    return true;
}

static void type_side(Compare *view, int side)
{
    view->asked = side;
    dialog_prompt(view->desk->tui,
                  &(Prompt){.title = side == SIDE_A ? "Side A" : "Side B",
                            .hint =
                                "Any of a path or results, a git revision, a model and a GPU, "
                                "with colons between: origin/main:glm5, ~/aiter:gfx950, new.csv",
                            .text = view->texts[side],
                            .accept = accept_side,
                            .owner = view});
}

/* The first item is to type a side; the rest are the survey's choices. */
static void choose_side(void *owner, int index)
{
    const Study *survey = owner;
    const SideChoice *choice = index ? survey->choices->pdata[index - 1] : NULL;
    if (choice)
        take_side(survey->view, choice->name, choice->text);
    else
        type_side(survey->view, survey->view->asked);
}

static void ask_side(Compare *view, int side)
{
    if (!view->survey) {
        type_side(view, side);
        return;
    }
    view->asked = side;
    Picker *picker = dialog_picker(view->desk->tui, side == SIDE_A ? "Side A" : "Side B",
                                   choose_side, g_rc_box_acquire(view->survey));
    picker_own(picker, release_study);
    picker_add(picker, "Type one…", "any path or revision, or several joined", false);
    EACH (const SideChoice, choice, view->survey->choices)
        picker_add(picker, choice->name, choice->detail,
                   g_strcmp0(choice->text, view->texts[side]) == 0);
}

static void pick_a(void *state)
{
    ask_side(state, SIDE_A);
}

static void pick_b(void *state)
{
    ask_side(state, SIDE_B);
}

static void type_a(void *state)
{
    type_side(state, SIDE_A);
}

static void type_b(void *state)
{
    type_side(state, SIDE_B);
}

static void swap_sides(void *state)
{
    Compare *view = state;
    const Study *shown = view->comparison;
    for (int side = 0; side < SIDE_COUNT; side++)
        set_side(view, side, shown->labels[SIDE_B - side], shown->texts[SIDE_B - side]);
    start_comparing(view);
}

static bool on_pair(void *state)
{
    const Compare *view = state;
    return on_matrix(state) && view->matrix.row != view->matrix.column;
}

static void compare_pair(void *state)
{
    Compare *view = state;
    const char *a = view->matrix.names[view->matrix.row];
    const char *b = view->matrix.names[view->matrix.column];
    set_side(view, SIDE_A, a, a);
    view->asked = SIDE_B;
    take_side(view, b, b);
}

static void seek_next(void *state)
{
    Compare *view = state;
    if (!matrix_seek(&view->matrix, 1))
        tui_say(view->desk->tui, STYLE_TEXT, "No two models share a shape.");
}

static void seek_previous(void *state)
{
    Compare *view = state;
    matrix_seek(&view->matrix, -1);
}

static bool has_both(void *state)
{
    const Compare *view = state;
    return view->comparison && has_matrix(state);
}

static void toggle_matrix(void *state)
{
    Compare *view = state;
    view->shows_matrix = !view->shows_matrix;
}

static void toggle_measure(void *state)
{
    Compare *view = state;
    view->board.plots_tflops = !view->board.plots_tflops;
}

static void show_other_shapes(void *state)
{
    Compare *view = state;
    join_board_show(&view->board, (Shown)((view->board.shown + 1) % SHOW_COUNT));
}

static bool has_key(void *state)
{
    const Compare *view = state;
    return on_join(state) && join_board_pair(&view->board);
}

static void describe(void *state)
{
    const Compare *view = state;
    const TunedRow *const *rows = join_board_pair(&view->board)->rows;
    g_autofree char *key = tuned_row_key(rows[rows[SIDE_A] ? SIDE_A : SIDE_B]);
    Pager *pager = dialog_pager(view->desk->tui, key);
    for (int side = 0; side < SIDE_COUNT; side++) {
        pager_add(pager, STYLE_HEADING, "%s%c: %s%s", side ? "\n" : "", 'A' + side,
                  view->comparison->labels[side], rows[side] ? "" : " has no such row");
        if (rows[side])
            card_describe(pager, rows[side]);
    }
}

/* Of the two rows, kdeck's has a config to run as well as the shape. */
static void open_shape(void *state)
{
    const Compare *view = state;
    const TunedRow *const *rows = join_board_pair(&view->board)->rows;
    bool takes_b = !rows[SIDE_A] || (rows[SIDE_B] && tuned_row_is_kdecks(rows[SIDE_B]));
    errand_open_row(tui_workbench(view->desk->tui), rows[takes_b ? SIDE_B : SIDE_A]);
}

static bool is_comparing(void *state)
{
    const Compare *view = state;
    return view->awaited != NULL;
}

/* A side may lie outside the open tables, or be kdeck's results, so it is read again too. */
static void reread(void *state)
{
    Compare *view = state;
    if (view->desk->reading)
        desk_reread(view->desk, NULL);
    if (view->comparison)
        start_comparing(view);
}

static const Action actions[] = {
    {"cancel", "Esc", "cancel", "Stop waiting for the comparison", .run = give_up,
     .applies = is_comparing},
    {"compare-pair", "Enter", "compare", "Compare the two models of this cell", .run = compare_pair,
     .applies = on_pair},
    {"next-pair", "n", "next pair", "Go to the next two models that share shapes", .run = seek_next,
     .applies = on_matrix},
    {"previous-pair", "N", NULL, "Go to the pair before", .run = seek_previous,
     .applies = on_matrix},
    {"side-a", "a", "side A", "Choose side A: a model, GPU, revision, file, or kdeck's results",
     .run = pick_a},
    {"side-b", "b", "side B", "Choose side B", .run = pick_b},
    {"type-a", "A", NULL, "Type side A, such as origin/main:glm5:gfx950", .run = type_a},
    {"type-b", "B", NULL, "Type side B", .run = type_b},
    {"measure", "t", "µs/TFLOPS", "Switch between time and TFLOPS", .run = toggle_measure,
     .applies = on_join},
    {"shapes", "f", "shapes", "Show all shapes, those that differ, are shared, or are on one side",
     .run = show_other_shapes, .applies = on_join},
    {"matrix", "M Esc", "matrix", "Switch between the comparison and the matrix of shared shapes",
     .run = toggle_matrix, .applies = has_both},
    {"swap", "s", "swap", "Swap the sides", .run = swap_sides, .applies = on_join},
    {"details", "Enter v", "details", "Show both rows of this key", .run = describe,
     .applies = has_key},
    {"run-shape", "r", "run shape",
     "Open this key's shape in Kernels, to run kdeck's kernels on it", .run = open_shape,
     .applies = has_key},
    {"open", "o", "open", "Open an aiter checkout, a folder of tables or CSV files",
     .run = desk_action_open},
    {"example", "e", "example", "Open a fresh copy of the made-up tree", .run = desk_action_example,
     .applies = desk_is_empty},
    {"reread", "R", NULL, "Read the tables and both sides again", .run = reread},
    {0},
};

static void *open_view(Tui *tui)
{
    Compare *view = g_new(Compare, 1);
    *view = (Compare){.desk = desk_hold(tui), .revision = -1};
    join_board_init(&view->board);
    return view;
}

static void close_view(void *state)
{
    Compare *view = state;
    join_board_clear(&view->board);
    release_study(view->survey);
    release_study(view->comparison);
    for (int side = 0; side < SIDE_COUNT; side++)
        set_side(view, side, NULL, NULL);
    desk_release(view->desk);
    g_free(view);
}

const View compare_view = {
    .name = "Compare",
    .key = '3',
    .about = "Two sides joined by key. A speed-up is A's time over B's, so above 1 B is faster. "
             "Distrusted times are marked with ! and left out of the means. In the plot, ● is the "
             "selected key.",
    .actions = actions,
    .open = open_view,
    .close = close_view,
    .draw = draw,
};
