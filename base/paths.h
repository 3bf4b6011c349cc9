/* Where kdeck's own files are. The prefix follows from the running program, so a tree can move. */
#pragma once

#include <glib.h>

/* A helper program or worker library, under lib/kdeck. */
char *paths_helper(const char *name);

/* A shipped file such as "themes/dark.ini", unless $XDG_CONFIG_HOME/kdeck has one of that name. */
char *paths_data_file(const char *relative);

/* The paths in a data folder that end in `suffix`, sorted by name; the user's replace shipped ones.
 */
GStrv paths_data_files(const char *folder, const char *suffix);

/* A typed path made absolute, as a shell would read it: "~/x" is under the home folder. */
char *paths_expand(const char *typed);
