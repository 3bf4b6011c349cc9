/* The Kernels view as a picture: the four listings, the live run and the sensors. */
#include "app/tui/own_files.h"
#include "app/tui/panels.h"
#include "app/tui/views/kernels_state.h"
#include "kernels/catalog.h"

enum { WIDE_COLUMNS = 140 };

static void draw_introduction(const Kernels *view, Area inside)
{
    const ConfigRow *row = selection_config(&view->selection);
    const Variant *variant = row ? row->config.variant : NULL;
    const char *advice = !row              ? ""
                         : row->refusal[0] ? row->refusal
                         : variant->users_own
                             ? "Enter runs it live, and so does every save. E edits it."
                         : variant->peer ? "Enter runs it live; d duels it with kdeck's best."
                                         : "Enter runs it live; a times every variant.\ns shows "
                                           "its source; y copies it to edit.";
    g_autofree char *text =
        g_strdup_printf("%s\n%s\n\n%s", view->selection.family->summary,
                        variant && variant->summary ? variant->summary : "", advice);
    draw_centred(inside, STYLE_MUTED, text);
}

static Label describe_save(const Kernels *view, int box_width)
{
    Label save = label_printf("save %d", view->file->saves);
    Label before = label_printf("was %s", label_time(view->before.time_us.median).text);
    if (!view->before.sample_count || !g_str_equal(view->before.shape, view->last.shape) ||
        view->before.hot_cache != view->last.hot_cache)
        return save;
    return box_width < WIDE_COLUMNS / 2 ? before : label_printf("%s, %s", save.text, before.text);
}

static void draw_result(const Kernels *view, Area box)
{
    g_autofree char *title =
        g_strdup_printf("%s · %s", view->task ? "● Live" : "Last run", view->last.config);
    g_autofree Result *shown = g_memdup2(&view->last, sizeof view->last);
    g_autofree char *message = view->file ? own_file_shorten(view->file, shown->message) : NULL;
    if (message)
        g_strlcpy(shown->message, message, sizeof shown->message);
    panel_draw_run(box, title, shown);
    if (view->file && view->follows_save)
        box_note(box, STYLE_KEY, describe_save(view, box.width).text);
    else
        box_note(box, STYLE_MUTED, shown->family);
}

static void draw_problem(const Kernels *view, Area inside)
{
    g_autofree char *text =
        view->file ? own_file_shorten(view->file, view->problem) : g_strdup(view->problem);
    draw_paragraph(&inside, STYLE_BAD, "✗ %s", text);
    if (view->file && view->file->problem)
        draw_paragraph(&inside, STYLE_MUTED, "\nE edits it, and the next save tries again.");
}

static void draw_live(const Kernels *view, Area box)
{
    if (view->has_result) {
        draw_result(view, box);
        return;
    }
    Area inside = box_draw(box, STYLE_BORDER, "Live");
    if (view->task)
        draw_centred(inside, STYLE_TEXT, label_printf("%s…", task_stage(view->task).text).text);
    else if (view->problem)
        draw_problem(view, inside);
    else
        draw_introduction(view, inside);
}

static int family_box_width(void)
{
    int longest = 0;
    for (const Family *const *family = catalog_families(); *family; family++)
        longest = MAX(longest, canvas_measure((*family)->name));
    return MIN(longest + 4, 28);
}

static void draw_selection(Kernels *view, Area area)
{
    Selection *selection = &view->selection;
    Area families, shapes, params;
    if (area.width >= WIDE_COLUMNS) {
        families = area_cut_left(&area, family_box_width());
        shapes = area_cut_left(&area, area.width * 35 / 100);
        params = area_cut_bottom(&area, CLAMP(selection->params.row_count + 3, 7, area.height / 2));
    } else {
        shapes = area_cut_top(&area, area.height / 2);
        families = area_cut_left(&shapes, family_box_width());
        params = area_cut_right(&area, MAX(area.width / 5, 20));
    }
    const Rank *rank = &view->bench->rank;
    g_autofree char *title = g_strdup_printf("Shapes · %s tp%d", rank->model.name, rank->tp);
    listing_draw(&selection->families, families, "Families");
    listing_draw(&selection->shapes, shapes, title);
    listing_draw(&selection->configs, area, "Variants");
    listing_draw(&selection->params, params, "Parameters");
    if (view->bench->hot_cache)
        box_note(area, STYLE_WARNING, "hot cache");
    const ConfigRow *baseline = selection_baseline(selection);
    if (baseline)
        box_note(area, STYLE_MUTED,
                 label_printf("speed-up over %s", baseline->config.variant->name).text);
    box_caption(shapes, STYLE_KEY, "n new shape  m model");
    box_caption(area, STYLE_KEY,
                selection->mark_count ? "d duels the marked  u unmarks"
                                      : "Space mark  i inspect  s source");
    box_footnote(params, STYLE_KEY, selection_param(selection) ? "+ - change" : "");
}

void kernels_draw(Kernels *view, Area area)
{
    const Workbench *bench = view->bench;
    Area lower =
        area_cut_bottom(&area, MAX(8, area.height * (area.width >= WIDE_COLUMNS ? 50 : 38) / 100));
    draw_selection(view, area);
    panel_draw_sensors(panel_cut_sensors(&lower), &bench->device, bench->readings,
                       bench->reading_count);
    draw_live(view, lower);
}
