#include "app/cli/triage.h"
#include "store/db/journal.h"

static gboolean lists, forgets;

static const GOptionEntry options[] = {
    {"list", 'l', 0, G_OPTION_ARG_NONE, &lists, "List what can be undone, newest first", NULL},
    {"forget", 0, 0, G_OPTION_ARG_NONE, &forgets,
     "Take the last write off the list, and leave its files as they are", NULL},
    G_OPTION_ENTRY_NULL};

static json_t *entry_json(const JournalEntry *entry)
{
    json_t *files = json_array();
    for (char **path = entry->paths; *path; path++)
        json_array_append_new(files, json_text(*path));
    return json_pack("{so so so}", "time", json_text(entry->written_at), "summary",
                     json_text(entry->summary), "files", files);
}

static void print_entries(const Invocation *invocation, const GPtrArray *entries)
{
    g_autoptr(json_t) list = json_array();
    EACH (const JournalEntry, entry, entries) {
        json_array_append_new(list, entry_json(entry));
        if (invocation->json)
            continue;
        output_line("%s  %s", entry->written_at, entry->summary);
        for (char **path = entry->paths; *path; path++)
            output_line("  %s", *path);
    }
    if (invocation->json)
        output_json(json_pack("{sO}", "writes", list));
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (invocation->arg_count > 1)
        return trouble(error, "name at most one PATH");
    g_autofree char *under =
        invocation->arg_count ? g_canonicalize_filename(invocation->args[0], NULL) : NULL;
    g_autoptr(Database) db = database_open(invocation->db_path, error);
    g_autoptr(GPtrArray) entries = db ? journal_entries(db, under, error) : NULL;
    if (!entries)
        return EXIT_TROUBLE;
    if (!lists) {
        if (!entries->len)
            return trouble(error, "nothing to undo%s%s", under ? " in " : "", under ? under : "");
        g_ptr_array_set_size(entries, 1);
        int64_t id = ((const JournalEntry *)entries->pdata[0])->id;
        if (!(forgets ? journal_remove : change_undo)(db, id, error))
            return EXIT_TROUBLE;
        output_message("%s", forgets ? "forgot this write:" : "undid this write:");
    }
    print_entries(invocation, entries);
    return EXIT_FINE;
}

const Command undo_command = {
    .name = "undo",
    .arguments = "[PATH]",
    .summary = "Take back the last write to tuned tables",
    .details = "With PATH, the last write under it. A file that was edited since is never\n"
               "overwritten. Run it again to go further back.\n",
    .options = options,
    .prints_json = true,
    .run = run,
};
