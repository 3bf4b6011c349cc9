#include "app/tui/views/source.h"

#include "app/tui/errands.h"
#include "app/tui/own_files.h"
#include "app/tui/widgets/abridge.h"
#include "app/tui/widgets/pager.h"
#include "kernels/catalog.h"
#include "kernels/source.h"
#include "kernels/user/copy.h"
#include "tuner/offline.h"

enum { WIDE_COLUMNS = 160, NUMBER_COLUMNS = 6 };

typedef enum { TEXT_SOURCE, TEXT_ASSEMBLY, TEXT_KINDS } TextKind;

/* Counted, since the view may close before its texts arrive. */
typedef struct {
    Workbench *bench;
    Workload workload;
    Config config;
    Pager *pagers[TEXT_KINDS];
    Job *jobs[TEXT_KINDS]; /* the latest of each, until it ends */
    char *failures[TEXT_KINDS];
    TextKind shown; /* where there is room for only one */
    int code_revision;
} Source;

typedef struct {
    Source *view;
    Job *job;
    TextKind kind;
    Device device;
    Workload workload;
    Config config;
    char *text;
} Fetch;

static void clear(void *state)
{
    Source *view = state;
    for (TextKind kind = 0; kind < TEXT_KINDS; kind++) {
        pager_free(view->pagers[kind]);
        g_free(view->failures[kind]);
    }
}

static bool fetch_text(Job *job, void *data, GError **error)
{
    Fetch *fetch = data;
    const Variant *variant = fetch->config.variant;
    Request request = {fetch->workload.family, &fetch->workload.shape, &fetch->device.target, NULL};
    if (fetch->kind == TEXT_ASSEMBLY)
        fetch->text = offline_disassemble(&fetch->device, &fetch->workload, &fetch->config,
                                          job_cancellation(job), error);
    else if (!variant->users_own)
        fetch->text = copy_source_text(&request, &fetch->config, NULL);
    /* A user's file keeps its line numbers, and a variant that cannot run here can still be read.
     */
    if (fetch->kind == TEXT_SOURCE && !fetch->text)
        fetch->text = source_read(variant->source, error);
    return fetch->text != NULL;
}

static Style style_source(const char *line, bool in_python)
{
    line += strspn(line, " ");
    if (strstr(line, "kdeck:"))
        return STYLE_KEY;
    if (*line == '#')
        return in_python ? STYLE_MUTED : STYLE_GRAPH_3;
    if (g_str_has_prefix(line, "//") || g_str_has_prefix(line, "/*") ||
        g_str_has_prefix(line, "* ") || g_str_has_prefix(line, "*/") || g_str_equal(line, "*"))
        return STYLE_MUTED;
    bool opens_kernel = g_str_has_prefix(line, "KERNEL") || strstr(line, "__global__") ||
                        g_str_has_prefix(line, "def ");
    return opens_kernel ? STYLE_FOCUS : STYLE_TEXT;
}

static void fill_pager(const Source *view, TextKind kind, const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\t", kind == TEXT_SOURCE ? "    " : " ", 0);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(plain->str), "\n", -1);
    for (int i = 0; lines[i]; i++) {
        const char *line = g_strchomp(lines[i]);
        if (kind == TEXT_SOURCE)
            pager_add_entry(view->pagers[kind], label_printf("%4d", i + 1).text,
                            style_source(line, view->config.variant->in_python), "%s", line);
        else
            pager_add(view->pagers[kind], g_str_has_suffix(line, ":") ? STYLE_FOCUS : STYLE_TEXT,
                      "%s", line);
    }
}

static void take_text(void *data, const GError *error)
{
    const Fetch *fetch = data;
    Source *view = fetch->view;
    if (view->jobs[fetch->kind] != fetch->job)
        return;
    view->jobs[fetch->kind] = NULL;
    pager_empty(view->pagers[fetch->kind]);
    g_free(view->failures[fetch->kind]);
    view->failures[fetch->kind] = error ? g_strdup(error->message) : NULL;
    view->pagers[fetch->kind]->clips = !error;
    view->pagers[fetch->kind]->left = 0;
    if (error)
        pager_add(view->pagers[fetch->kind], STYLE_WARNING, "%s", error->message);
    else
        fill_pager(view, fetch->kind, fetch->text);
}

static void free_fetch(void *data)
{
    Fetch *fetch = data;
    g_rc_box_release_full(fetch->view, clear);
    g_free(fetch->text);
    g_free(fetch);
}

static void cancel_fetches(Source *view)
{
    for (TextKind kind = 0; kind < TEXT_KINDS; kind++)
        if (view->jobs[kind])
            job_cancel(g_steal_pointer(&view->jobs[kind]));
}

static void start_fetches(Source *view)
{
    static const JobKind fetching = {.work = fetch_text, .finish = take_text, .free = free_fetch};
    Workbench *bench = view->bench;
    cancel_fetches(view);
    view->code_revision = bench->code_revision;
    for (TextKind kind = 0; kind < TEXT_KINDS; kind++) {
        Fetch *fetch = g_new(Fetch, 1);
        *fetch = (Fetch){.view = g_rc_box_acquire(view),
                         .kind = kind,
                         .device = bench->device,
                         .workload = view->workload,
                         .config = view->config};
        Lane *lane = kind == TEXT_SOURCE ? tui_disk_lane(bench->tui) : bench->aside;
        fetch->job = view->jobs[kind] = job_start(lane, &fetching, fetch);
    }
}

/* After a save: the same config of the new variant, or failing that its default. */
static void catch_up(Source *view)
{
    const Target *target = &view->bench->device.target;
    if (view->code_revision == view->bench->code_revision)
        return;
    const Family *family = catalog_family(view->workload.family->name, NULL);
    g_autofree char *text = config_text(&view->config);
    Config config;
    if (config_parse(family, &view->workload.shape, target, text, &config, NULL) ||
        config_parse(family, &view->workload.shape, target, view->config.variant->name, &config,
                     NULL)) {
        view->workload.family = family;
        view->config = config;
    }
    start_fetches(view);
}

static void draw_pane(const Source *view, TextKind kind, Area area)
{
    Pager *pager = view->pagers[kind];
    g_autofree char *config = config_text(&view->config);
    g_autofree char *name = abridge_to_fit(config, area.width - 16);
    g_autofree char *title =
        kind == TEXT_SOURCE ? g_strconcat("Source · ", name, NULL)
                            : g_strconcat("Disassembly · ", view->bench->device.target.arch, NULL);
    pager_draw(pager, area, title);
    if (view->jobs[kind] && !pager->lines->len)
        draw_centred(area_inset(area, 2, 1), STYLE_MUTED,
                     kind == TEXT_SOURCE ? "Reading…" : "Compiling…");
    else if (!view->failures[kind])
        box_footnote(area, STYLE_MUTED,
                     label_printf("%s lines", label_count(pager->matching).text).text);
}

static void draw(void *state, Area area)
{
    Source *view = state;
    catch_up(view);
    if (area.width < WIDE_COLUMNS || view->config.variant->in_python) {
        draw_pane(view, view->shown, area);
        return;
    }
    draw_pane(view, TEXT_SOURCE, area_cut_left(&area, area.width * 6 / 10));
    draw_pane(view, TEXT_ASSEMBLY, area);
}

static bool is_on_assembly(void *state)
{
    const Source *view = state;
    return pane_has_focus(&view->pagers[TEXT_ASSEMBLY]->pane);
}

static bool has_assembly(void *state)
{
    const Source *view = state;
    return !view->config.variant->in_python;
}

static void switch_text(void *state)
{
    Source *view = state;
    view->shown = is_on_assembly(view) ? TEXT_SOURCE : TEXT_ASSEMBLY;
    tui_focus(view->bench->tui, &view->pagers[view->shown]->pane);
}

static bool is_own(void *state)
{
    const Source *view = state;
    return own_file_of(view->bench, view->config.variant) != NULL;
}

static void edit(void *state)
{
    const Source *view = state;
    const OwnFile *file = own_file_of(view->bench, view->config.variant);
    own_file_edit(file, file->problem ? file->problem : view->failures[TEXT_ASSEMBLY]);
}

static bool is_built_in(void *state)
{
    const Source *view = state;
    return !view->config.variant->users_own && !view->config.variant->peer;
}

static void copy_out(void *state)
{
    const Source *view = state;
    errand_copy_out(view->bench, &view->workload, &view->config);
}

static const Action actions[] = {
    {"source", "a Tab", "source", "Go to the source", .run = switch_text,
     .applies = is_on_assembly},
    {"disassembly", "a Tab", "disassembly", "Go to the compiled instructions", .run = switch_text,
     .applies = has_assembly},
    {"edit", "E", "edit", "Open your file in $EDITOR", .run = edit, .applies = is_own},
    {"copy", "y", "copy to edit", "Copy this variant to a file of your own, and run that",
     .run = copy_out, .applies = is_built_in},
    {0},
};

static void close_view(void *state)
{
    cancel_fetches(state);
    g_rc_box_release_full(state, clear);
}

static const View source_view = {
    .name = "Source",
    .about =
        "The config's source under the macros that it gets on this shape, and the instructions "
        "that it compiles to for this device. A filter counts what it matches: try /load in "
        "the disassembly.",
    .actions = actions,
    .close = close_view,
    .draw = draw,
};

void source_view_open(Tui *tui, const Workload *workload, const Config *config)
{
    Source *view = g_rc_box_new(Source);
    *view = (Source){.bench = tui_workbench(tui),
                     .workload = *workload,
                     .config = *config,
                     .pagers = {pager_new(), pager_new()}};
    view->pagers[TEXT_SOURCE]->margin = NUMBER_COLUMNS;
    view->pagers[TEXT_SOURCE]->label_style = STYLE_BORDER;
    start_fetches(view);
    tui_push(tui, &source_view, view);
}
