#include "store/tables/choices.h"

#include "store/tables/git.h"
#include "store/tables/row.h"
#include "store/tables/side.h"

static void choice_free(gpointer data)
{
    SideChoice *choice = data;
    g_free(choice->name);
    g_free(choice->detail);
    g_free(choice->text);
    g_free(choice);
}

static void add(GPtrArray *choices, const char *name, const char *detail, const char *text)
{
    SideChoice choice = {
        .name = g_strdup(name), .detail = g_strdup(detail), .text = g_strdup(text ? text : name)};
    g_ptr_array_add(choices, g_memdup2(&choice, sizeof choice));
}

static void add_each(GPtrArray *choices, GStrv names, const char *detail)
{
    for (char **name = names; *name; name++)
        add(choices, *name, detail, NULL);
    g_strfreev(names);
}

/* Outside a git checkout there are none. Each line is a name, a space and a subject. */
static void add_revisions(GPtrArray *choices, const char *folder, Names command)
{
    g_autofree char *listing = git_output(folder, command, NULL);
    g_auto(GStrv) lines = g_strsplit(listing ? listing : "", "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 2);
        g_autofree char *detail = g_strconcat("git revision: ", words[1], NULL);
        add(choices, words[0], detail, NULL);
    }
}

GPtrArray *choices_find(const TunedTree *tree)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func(choice_free);
    add(choices, SIDE_RESULTS, "kdeck's own measurements", NULL);
    if (!tree)
        return choices;
    add(choices, SIDE_ALL, "the open tables, as they are now", NULL);
    add_each(choices, side_models(tree), "model");
    add_each(choices, side_gpus(tree), "GPU");
    add_each(choices, side_models_by_gpu(tree), "model on one GPU");
    const char *root = tree->snapshot->root;
    add_revisions(choices, root, NAMES("log", "-1", "--format=HEAD %s"));
    add_revisions(choices, root,
                  NAMES("for-each-ref", "--count=20", "--sort=-committerdate",
                        "--format=%(refname:short) %(subject)"));
    add_revisions(choices, root, NAMES("log", "-20", "--format=%h %s", "--", "."));
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            add(choices, source_file_name(file->source), "file", file->source->path);
    return choices;
}
