#include "app/tui/views/triage/proposal.h"

#include "app/tui/dialog.h"
#include "base/paths.h"

/* A job, the preview and a question may each hold one. */
typedef struct {
    Desk *desk;
    Reading *reading;
    const Suspect *suspect; /* NULL for the decisions on conflicts */
    Change *change;
    char *message;
    GStrv remarks;
    char *diff;
    Pager *pager; /* the preview's, which is filled once the diff is known */
    bool is_ready;
} Proposal;

static void clear_proposal(void *data)
{
    Proposal *proposal = data;
    reading_release(proposal->reading);
    change_free(proposal->change);
    g_free(proposal->message);
    g_strfreev(proposal->remarks);
    g_free(proposal->diff);
    g_clear_pointer(&proposal->pager, pager_free);
}

static void proposal_release(void *proposal)
{
    g_rc_box_release_full(proposal, clear_proposal);
}

static Proposal *new_proposal(Desk *desk, const Suspect *suspect)
{
    const Review *review = desk->reading->review;
    Proposal *proposal = g_rc_box_new(Proposal);
    *proposal = (Proposal){.desk = desk,
                           .reading = reading_hold(desk->reading),
                           .suspect = suspect,
                           .change = suspect ? change_new() : review_change(review),
                           .message = suspect ? NULL : review_message(review),
                           .remarks = suspect ? NULL : resolution_remarks(&desk->tally)};
    return proposal;
}

bool proposal_exists(void *state)
{
    Desk *desk = desk_of(state);
    return desk->reading && !desk->readings_due &&
           (desk->tally.rows_dropped || desk->reading->review->unmarked);
}

bool proposal_has_write(void *state)
{
    const Desk *desk = desk_of(state);
    return desk->reading && !desk->readings_due && desk->reading->last_write;
}

bool proposal_has_message(void *state)
{
    return proposal_exists(state) || proposal_has_write(state);
}

static char *list_edits(const Change *change)
{
    enum { NAMED = 4 };
    GString *text = g_string_new(NULL);
    int count = 0;
    EACH (const FileChange, file, change->files)
        if (file_change_is_edit(file) && count++ < NAMED)
            g_string_append_printf(text, "\n  %s", strrchr(file->path, '/') + 1);
    if (count > NAMED)
        g_string_append_printf(text, "\n  and %d more", count - NAMED);
    return g_string_free(text, FALSE);
}

static bool write_change(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    const Proposal *proposal = data;
    return change_write(proposal->change, desk_database(proposal->desk), proposal->message, error);
}

static void report_write(void *data, const GError *error)
{
    const Proposal *proposal = data;
    Desk *desk = proposal->desk;
    if (!tui_check(desk->tui, error))
        return;
    g_ptr_array_set_size(desk->steps, 0);
    tui_say(desk->tui, STYLE_GOOD,
            "Wrote %d file%s. c saves the commit message; u undoes the write.",
            PLURAL(change_count_edits(proposal->change)));
}

static void start_write(Proposal *proposal)
{
    static const JobKind kind = {
        .work = write_change, .finish = report_write, .free = proposal_release};
    job_start(tui_disk_lane(proposal->desk->tui), &kind, g_rc_box_acquire(proposal));
    desk_reread(proposal->desk, NULL);
}

/* What is written is what was asked about, even if the tables were read again meanwhile. */
static Proposal *pose(Desk *desk)
{
    Proposal *proposal = new_proposal(desk, NULL);
    desk_pose(desk, proposal, proposal_release);
    return proposal;
}

static void agree_to_write(void *proposal)
{
    start_write(proposal);
}

void proposal_action_write(void *state)
{
    Desk *desk = desk_of(state);
    Proposal *proposal = pose(desk);
    g_autofree char *files = list_edits(proposal->change);
    g_autoptr(GString) question = g_string_new(NULL);
    g_string_printf(question, "%.*s. This changes:%s", (int)strcspn(proposal->message, "\n"),
                    proposal->message, files);
    if (desk->tally.errors_left)
        g_string_append_printf(question,
                               "\nIt leaves %d key%s duplicated, so aiter will still raise.",
                               PLURAL(desk->tally.errors_left));
    dialog_confirm(desk->tui, question->str, agree_to_write, proposal);
}

typedef struct {
    Desk *desk;
    char *path, *message;
} Note;

static void free_note(void *data)
{
    Note *note = data;
    g_free(note->path);
    g_free(note->message);
    g_free(note);
}

static bool write_note(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    const Note *note = data;
    return g_file_set_contents(note->path, note->message, -1, error);
}

static void report_note(void *data, const GError *error)
{
    const Note *note = data;
    g_autofree char *quoted = g_shell_quote(note->path);
    if (tui_check(note->desk->tui, error))
        tui_say(note->desk->tui, STYLE_GOOD, "Saved. Commit with: git commit -a -F %s", quoted);
}

static bool accept_note_path(void *owner, const char *text, GError **error)
{
    static const JobKind kind = {.work = write_note, .finish = report_note, .free = free_note};
    const Note *asked = owner;
    if (!*text || g_str_has_suffix(text, ".csv"))
        return fail(error, "type the name of a file that is not a table");
    Note note = {
        .desk = asked->desk, .path = paths_expand(text), .message = g_strdup(asked->message)};
    job_start(tui_disk_lane(note.desk->tui), &kind, g_memdup2(&note, sizeof note));
    return true;
}

static void ask_note_path(Desk *desk, const char *message)
{
    Note *note = g_new(Note, 1);
    *note = (Note){.desk = desk, .message = g_strdup(message)};
    g_autofree char *hint = g_strdup_printf("“%.*s”\nThe file to save it in, for git commit -F.",
                                            (int)strcspn(message, "\n"), message);
    dialog_prompt(desk->tui, &(Prompt){.title = "Commit message",
                                       .hint = hint,
                                       .text = "commit-message.txt",
                                       .accept = accept_note_path,
                                       .owner = note,
                                       .release = free_note});
}

void proposal_action_message(void *state)
{
    Desk *desk = desk_of(state);
    g_autofree char *pending = review_message(desk->reading->review);
    ask_note_path(desk, *pending ? pending : desk->reading->last_write->message);
}

static bool undo_write(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    const Proposal *proposal = data;
    return change_undo(desk_database(proposal->desk), proposal->reading->last_write->id, error);
}

static void report_undo(void *data, const GError *error)
{
    const Proposal *proposal = data;
    if (tui_check(proposal->desk->tui, error))
        tui_say(proposal->desk->tui, STYLE_GOOD, "Undid “%s”.",
                proposal->reading->last_write->summary);
}

static void agree_to_undo(void *data)
{
    static const JobKind kind = {
        .work = undo_write, .finish = report_undo, .free = proposal_release};
    Proposal *proposal = data;
    job_start(tui_disk_lane(proposal->desk->tui), &kind, g_rc_box_acquire(proposal));
    desk_reread(proposal->desk, NULL);
}

void proposal_action_undo(void *state)
{
    Desk *desk = desk_of(state);
    const JournalEntry *entry = desk->reading->last_write;
    g_autofree char *question =
        g_strdup_printf("Undo “%s”, written %s? This restores %d file%s.", entry->summary,
                        entry->written_at, PLURAL(g_strv_length(entry->paths)));
    dialog_confirm(desk->tui, question, agree_to_undo, pose(desk));
}

static bool prepare_preview(G_GNUC_UNUSED Job *job, void *data, GError **error)
{
    Proposal *proposal = data;
    if (proposal->suspect) {
        if (!suspect_drop(proposal->suspect, proposal->change, error))
            return false;
        g_autoptr(GArray) reroutings = suspect_preview(proposal->suspect);
        proposal->message = suspect_message(proposal->suspect, reroutings);
    }
    proposal->diff = change_diff(proposal->change);
    return true;
}

static Style diff_style(const char *line)
{
    if (g_str_has_prefix(line, "--- ") || g_str_has_prefix(line, "+++ "))
        return STYLE_STRONG;
    return *line == '-'   ? STYLE_BAD
           : *line == '+' ? STYLE_GOOD
           : *line == '@' ? STYLE_KEY
                          : STYLE_MUTED;
}

static void fill_preview(void *data, const GError *error)
{
    Proposal *proposal = data;
    Pager *pager = proposal->pager;
    pager_empty(pager);
    if (error) {
        pager_add(pager, STYLE_BAD, "✗ %s", error->message);
        return;
    }
    proposal->is_ready = true;
    for (char **remark = proposal->remarks; remark && *remark; remark++)
        pager_add(pager, STYLE_WARNING, "! %s%s", *remark, remark[1] ? "" : "\n");
    int subject = (int)strcspn(proposal->message, "\n");
    pager_add(pager, STYLE_STRONG, "%.*s", subject, proposal->message);
    pager_add(pager, STYLE_TEXT, "%s", proposal->message + subject + 1);
    g_auto(GStrv) lines = g_strsplit(proposal->diff, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        pager_add(pager, diff_style(*line), "%.*s", (int)strcspn(*line, "\r"), *line);
}

static void draw(void *state, Area area)
{
    const Proposal *proposal = state;
    pager_draw(proposal->pager, area, "Commit message and diff");
    box_note(area, STYLE_MUTED, "nothing is written until w");
}

static bool is_ready(void *state)
{
    const Proposal *proposal = state;
    return proposal->is_ready;
}

static void write_previewed(void *state)
{
    Proposal *proposal = state;
    start_write(proposal);
    tui_pop(proposal->desk->tui);
}

static void save_previewed(void *state)
{
    const Proposal *proposal = state;
    ask_note_path(proposal->desk, proposal->message);
}

static const Action actions[] = {
    {"write", "w", "write", "Write this change; it can be undone", .run = write_previewed,
     .applies = is_ready},
    {"message", "c", "save message", "Save the commit message in a file", .run = save_previewed,
     .applies = is_ready},
    {"next-page", "Space", "next page", "Move down a page", .motion = MOTION_PAGE_DOWN},
    {0},
};

static const View preview_view = {
    .name = "Preview",
    .about = "A change to the tables, as its commit message and its diff. No file has changed yet.",
    .actions = actions,
    .close = proposal_release,
    .draw = draw,
};

static void open_preview(Proposal *proposal)
{
    static const JobKind kind = {
        .work = prepare_preview, .finish = fill_preview, .free = proposal_release};
    Tui *tui = proposal->desk->tui;
    proposal->pager = pager_new();
    pager_add(proposal->pager, STYLE_MUTED, "Working out the change…");
    job_start(tui_disk_lane(tui), &kind, g_rc_box_acquire(proposal));
    tui_push(tui, &preview_view, proposal);
}

void proposal_action_preview(void *state)
{
    open_preview(new_proposal(desk_of(state), NULL));
}

void proposal_preview_drop(Desk *desk, const Suspect *suspect)
{
    open_preview(new_proposal(desk, suspect));
}
