#include "app/cli/triage.h"
#include "store/tables/git.h"
#include "store/tables/merge.h"

#define DRIVER "kdeck merge-driver %O %A %B %P"

enum { BASE, OURS, THEIRS, VERSIONS };

/* Exiting with our side untouched would look like a merge, so git's own merge marks the file. */
static ExitStatus merge_by_lines(char **paths, const char *name, const GError *cause)
{
    output_message("%s cannot be merged by key, so git merges it by lines: %s", name,
                   cause->message);
    g_autofree char *output =
        git_output(".",
                   NAMES("merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--",
                         paths[OURS], paths[BASE], paths[THEIRS]),
                   NULL);
    return output ? EXIT_FINE : EXIT_FINDING;
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (invocation->arg_count < VERSIONS || invocation->arg_count > VERSIONS + 1)
        return trouble(error, "git runs this as `%s`; see --help", DRIVER);
    char **paths = invocation->args;
    const char *name = paths[invocation->arg_count > VERSIONS ? VERSIONS : OURS];
    g_autoptr(GBytes) base = sheet_read_bytes(paths[BASE], error);
    g_autoptr(GBytes) ours = base ? sheet_read_bytes(paths[OURS], error) : NULL;
    g_autoptr(GBytes) theirs = ours ? sheet_read_bytes(paths[THEIRS], error) : NULL;
    if (!theirs)
        return EXIT_TROUBLE;

    g_autoptr(GError) cause = NULL;
    g_autoptr(TunedTable) like = merge_table_for(name, ours, &cause);
    g_autoptr(Merge) merge = like ? merge_versions(like, base, ours, theirs, &cause) : NULL;
    if (!merge)
        return merge_by_lines(paths, name, cause);
    g_autoptr(Change) change = change_new();
    change_set(change, name, paths[OURS], ours, merge->bytes);
    if (!change_write(change, NULL, NULL, error))
        return EXIT_TROUBLE;
    EACH (const char, clash, merge->clashes)
        output_message("%s: %s", name, clash);
    if (merge->clashes->len)
        output_message("choose among doubled rows in the Conflicts view, or with `kdeck resolve "
                       "--all`; then `git add` the file");
    return merge->clashes->len ? EXIT_FINDING : EXIT_FINE;
}

const Command merge_driver_command = {
    .name = "merge-driver",
    .arguments = "BASE OURS THEIRS [PATH]",
    .summary = "Merge a tuned table three ways by key, for git",
    .details = "Rows added on both branches never conflict. Where both changed one key, both rows\n"
               "stay in OURS and the exit status is 1. To set it up in a checkout:\n\n"
               "  git config merge.kdeck.driver '" DRIVER "'\n"
               "  echo 'aiter/configs/**/*.csv merge=kdeck' >> .git/info/attributes\n",
    .run = run,
};
