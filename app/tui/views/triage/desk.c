#include "app/tui/views/triage/desk.h"

#include "app/tui/dialog.h"
#include "app/tui/workbench.h"
#include "base/paths.h"
#include "store/db/decisions.h"
#include "store/tables/suspects.h"

enum { WATCH_MS = 1500 };

static void clear_reading(void *data)
{
    Reading *reading = data;
    g_clear_pointer(&reading->journal, g_ptr_array_unref);
    g_clear_pointer(&reading->suspects, g_ptr_array_unref);
    review_free(reading->review);
    tree_free(reading->tree);
    g_strfreev(reading->paths);
    g_strfreev(reading->mine);
    g_free(reading->base);
    g_free(reading->name);
}

Reading *reading_hold(Reading *reading)
{
    return reading ? g_rc_box_acquire(reading) : NULL;
}

void reading_release(Reading *reading)
{
    if (reading)
        g_rc_box_release_full(reading, clear_reading);
}

Database *desk_database(const Desk *desk)
{
    return tui_workbench(desk->tui)->disk_db;
}

void desk_pose(Desk *desk, void *subject, GDestroyNotify release)
{
    g_dataset_set_data_full(desk, "question", subject, release);
}

typedef enum { OPEN_NAMED, OPEN_IF_AITER, OPEN_EXAMPLE, OPEN_AGAIN, OPEN_CHANGED } Occasion;

typedef struct {
    Desk *desk;
    Occasion occasion;
    Reading *reading;
    char *stamp;
    void (*then)(Desk *desk);
} Loading;

/* The shipped files may be read-only, and must stay as they are for the next newcomer. */
static bool copy_example(const char *folder, GError **error)
{
    g_autofree char *shipped = paths_data_file("configs/examples/tables");
    g_autoptr(Snapshot) example = snapshot_read(NAMES(shipped), error);
    g_autoptr(Change) change = change_new();
    for (guint i = 0; example && i < example->sources->len; i++) {
        const Source *source = example->sources->pdata[i];
        g_autofree char *path = g_build_filename(folder, source->name, NULL);
        if (!change_overwrite(change, path, source->bytes, error))
            return false;
    }
    return example && change_write(change, NULL, NULL, error);
}

static const JournalEntry *find_last_write(const GPtrArray *journal, const Snapshot *snapshot)
{
    EACH (const JournalEntry, entry, journal)
        for (char **path = entry->paths; *path; path++)
            if (snapshot_find(snapshot, *path))
                return entry;
    return NULL;
}

static char *short_name(const Reading *reading)
{
    const Snapshot *snapshot = reading->tree->snapshot;
    if (!snapshot->has_folder && snapshot->sources->len > 1)
        return g_strdup_printf("%u files", snapshot->sources->len);
    return g_path_get_basename(snapshot->has_folder ? snapshot->origin : reading->paths[0]);
}

static bool load(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Loading *loading = data;
    Reading *reading = loading->reading;
    if (loading->occasion == OPEN_IF_AITER && !snapshot_is_aiter(reading->paths[0]))
        return true;
    if (loading->occasion == OPEN_EXAMPLE && !copy_example(reading->paths[0], error))
        return false;
    if (!(reading->tree = tree_open((Names)reading->paths, NULL, error)))
        return false;
    loading->stamp = snapshot_stamp(reading->tree->snapshot);
    Database *db = desk_database(loading->desk);
    g_autoptr(GHashTable) saved = decisions_load(db, error);
    ReviewOptions options = {
        .mine = (Names)reading->mine, .base = reading->base, .decisions = saved};
    if (!saved || !(reading->review = review_new(reading->tree, &options, error)) ||
        !(reading->journal = journal_entries(db, NULL, error)))
        return false;
    reading->last_write = find_last_write(reading->journal, reading->tree->snapshot);
    reading->suspects = suspects_find(reading->tree);
    reading->name = short_name(reading);
    return true;
}

static void adopt(Desk *desk, Reading *reading)
{
    reading_release(desk->reading);
    desk->reading = reading_hold(reading);
    desk->revision++;
    if (g_hash_table_size(desk->recent))
        resolution_restore(reading->review->conflicts, desk->recent);
    desk->tally = resolution_tally(reading->review->conflicts);
}

static void take_reading(void *data, const GError *error)
{
    Loading *loading = data;
    Desk *desk = loading->desk;
    Reading *reading = loading->reading;
    desk->readings_due--;
    g_free(desk->failure);
    desk->failure = error ? g_strdup(error->message) : NULL;
    if (desk->reading)
        tui_check(desk->tui, error);
    if (error || !reading->tree)
        return;
    g_free(desk->stamp);
    desk->stamp = g_steal_pointer(&loading->stamp);
    if (loading->occasion == OPEN_CHANGED && desk->reading) {
        const char *name =
            snapshot_difference(desk->reading->tree->snapshot, reading->tree->snapshot);
        if (!name)
            return;
        tui_say(desk->tui, STYLE_WARNING,
                "%s changed on disk, and was read again. Decisions hold where their rows are "
                "unchanged.",
                name);
    } else if (loading->occasion != OPEN_AGAIN) {
        g_ptr_array_set_size(desk->steps, 0);
    }
    adopt(desk, reading);
    if (loading->then)
        loading->then(desk);
}

static void free_loading(void *data)
{
    Loading *loading = data;
    reading_release(loading->reading);
    g_free(loading->stamp);
    g_free(loading);
}

static Loading *new_loading(Desk *desk, Occasion occasion, Names paths)
{
    Loading loading = {.desk = desk, .occasion = occasion, .reading = g_rc_box_new0(Reading)};
    loading.reading->paths = g_strdupv((char **)paths);
    return g_memdup2(&loading, sizeof loading);
}

static void start_loading(Loading *loading)
{
    static const JobKind kind = {.work = load, .finish = take_reading, .free = free_loading};
    Desk *desk = loading->desk;
    /* The lane saves every earlier decision before it comes to this job. */
    if (!desk->readings_due++)
        g_hash_table_remove_all(desk->recent);
    job_start(tui_disk_lane(desk->tui), &kind, loading);
}

static void load_again(Desk *desk, Occasion occasion, Names mine, const char *base,
                       void (*then)(Desk *desk))
{
    Loading *loading = new_loading(desk, occasion, (Names)desk->reading->paths);
    loading->reading->mine = g_strdupv((char **)mine);
    loading->reading->base = g_strdup(base);
    loading->then = then;
    start_loading(loading);
}

void desk_claim(Desk *desk, Names mine, const char *base, void (*then)(Desk *desk))
{
    load_again(desk, OPEN_AGAIN, mine, base, then);
}

void desk_reread(Desk *desk, void (*then)(Desk *desk))
{
    desk_claim(desk, (Names)desk->reading->mine, desk->reading->base, then);
}

static bool take_stamp(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    Loading *look = data;
    look->stamp = snapshot_stamp(look->reading->tree->snapshot);
    return true;
}

static void compare_stamps(void *data, G_GNUC_UNUSED const GError *error)
{
    Loading *look = data;
    Desk *desk = look->desk;
    desk->watching = false;
    if (desk->readings_due || look->reading != desk->reading ||
        g_str_equal(look->stamp, desk->stamp))
        return;
    g_free(desk->stamp);
    desk->stamp = g_steal_pointer(&look->stamp);
    load_again(desk, OPEN_CHANGED, (Names)desk->reading->mine, desk->reading->base, NULL);
}

/* Polled, because inotify misses what other machines write to NFS. */
static gboolean look_at_disk(void *data)
{
    static const JobKind kind = {
        .work = take_stamp, .finish = compare_stamps, .free = free_loading};
    Desk *desk = data;
    Loading look = {.desk = desk, .reading = reading_hold(desk->reading)};
    desk->watch_timer = 0;
    job_start(tui_disk_lane(desk->tui), &kind, g_memdup2(&look, sizeof look));
    return G_SOURCE_REMOVE;
}

void desk_watch(Desk *desk)
{
    if (!desk->reading || desk->watching)
        return;
    desk->watching = true;
    desk->watch_timer = g_timeout_add(WATCH_MS, look_at_disk, desk);
}

Desk *desk_hold(Tui *tui)
{
    Desk *desk = g_dataset_get_data(tui, "desk");
    if (desk)
        return g_rc_box_acquire(desk);
    desk = g_rc_box_new(Desk);
    *desk = (Desk){.tui = tui,
                   .recent = decisions_new(),
                   .steps = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
    g_dataset_set_data(tui, "desk", desk);
    Names paths = (Names)tui_options(tui)->paths;
    start_loading(
        new_loading(desk, *paths ? OPEN_NAMED : OPEN_IF_AITER, *paths ? paths : NAMES(".")));
    return desk;
}

static void clear_desk(void *data)
{
    Desk *desk = data;
    g_dataset_remove_data(desk->tui, "desk");
    g_dataset_destroy(desk);
    g_clear_handle_id(&desk->watch_timer, g_source_remove);
    reading_release(desk->reading);
    g_hash_table_unref(desk->recent);
    g_ptr_array_unref(desk->steps);
    g_free(desk->failure);
    g_free(desk->stamp);
}

void desk_release(Desk *desk)
{
    g_rc_box_release_full(desk, clear_desk);
}

void desk_draw_empty(const Desk *desk, Area area, const char *title, const char *purpose)
{
    Area inside = box_draw(area, STYLE_BORDER, title);
    if (desk->readings_due) {
        draw_centred(inside, STYLE_MUTED, "Reading the tables…");
        return;
    }
    Area text = area_centre(inside, 64, desk->failure ? 14 : 9);
    if (desk->failure)
        draw_paragraph(&text, STYLE_BAD, "✗ %s\n ", desk->failure);
    draw_paragraph(&text, STYLE_TEXT, "%s\n ", purpose);
    const char *const offers[][2] = {
        {"o", "Open an aiter checkout, a folder of tables or CSV files"},
        {"e", "Try it on a copy of a small made-up tree"}};
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++) {
        Area line = area_cut_top(&text, 1);
        canvas_add_button(line, offers[i][0]);
        draw_text(&line, STYLE_KEY, "%s  ", offers[i][0]);
        draw_text(&line, STYLE_TEXT, "%s", offers[i][1]);
    }
}

static bool accept_paths(void *desk, const char *text, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (!*text)
        return fail(error, "type a path");
    if (!g_shell_parse_argv(text, NULL, &words, error))
        return false;
    for (char **word = words; *word; word++) {
        g_autofree char *typed = *word;
        *word = paths_expand(typed);
    }
    start_loading(new_loading(desk, OPEN_NAMED, (Names)words));
    return true;
}

void desk_action_open(void *state)
{
    dialog_prompt(desk_of(state)->tui,
                  &(Prompt){.title = "Open",
                            .hint =
                                "An aiter checkout, a folder of tables, or CSV files with spaces "
                                "between. Put quotes around a path that holds a space.",
                            .accept = accept_paths,
                            .owner = desk_of(state)});
}

static void introduce_example(Desk *desk)
{
    tui_say(desk->tui, STYLE_TEXT, "These tables are made up. This copy is yours to change: %s",
            desk->reading->paths[0]);
}

void desk_action_example(void *state)
{
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "kdeck", "example", NULL);
    Loading *loading = new_loading(desk_of(state), OPEN_EXAMPLE, NAMES(folder));
    loading->then = introduce_example;
    start_loading(loading);
}

void desk_action_reread(void *state)
{
    desk_reread(desk_of(state), NULL);
}

bool desk_is_open(void *state)
{
    return desk_of(state)->reading != NULL;
}

bool desk_is_empty(void *state)
{
    return !desk_is_open(state);
}
