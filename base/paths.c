#include "base/paths.h"

#include <string.h>

/* Programs that are not in bin/ are in lib/kdeck/. */
static char *find_prefix(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : ".");
    return g_canonicalize_filename(g_str_has_suffix(folder, "/bin") ? ".." : "../..", folder);
}

char *paths_helper(const char *name)
{
    g_autofree char *prefix = find_prefix();
    return g_build_filename(prefix, "lib", "kdeck", name, NULL);
}

static char *shipped_path(const char *relative)
{
    g_autofree char *prefix = find_prefix();
    return g_build_filename(prefix, "share", "kdeck", relative, NULL);
}

static char *user_path(const char *relative)
{
    return g_build_filename(g_get_user_config_dir(), "kdeck", relative, NULL);
}

char *paths_data_file(const char *relative)
{
    g_autofree char *own = user_path(relative);
    return g_file_test(own, G_FILE_TEST_EXISTS) ? g_steal_pointer(&own) : shipped_path(relative);
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer unused)
{
    return strcmp(a, b);
}

static void add_files(GTree *paths_by_name, const char *folder, const char *suffix)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_str_has_suffix(name, suffix))
            g_tree_insert(paths_by_name, g_strdup(name), g_build_filename(folder, name, NULL));
}

GStrv paths_data_files(const char *folder, const char *suffix)
{
    g_autofree char *shipped = shipped_path(folder);
    g_autofree char *own = user_path(folder);
    g_autoptr(GTree) paths_by_name = g_tree_new_full(compare_names, NULL, g_free, g_free);
    add_files(paths_by_name, shipped, suffix);
    add_files(paths_by_name, own, suffix);

    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (GTreeNode *node = g_tree_node_first(paths_by_name); node; node = g_tree_node_next(node))
        g_strv_builder_add(paths, g_tree_node_value(node));
    return g_strv_builder_end(paths);
}

char *paths_expand(const char *typed)
{
    return g_str_has_prefix(typed, "~/") ? g_build_filename(g_get_home_dir(), typed + 2, NULL)
                                         : g_canonicalize_filename(typed, NULL);
}
