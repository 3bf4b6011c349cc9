/* Running git. */
#pragma once

#include "store/tables/kind.h"

/* What git printed. If it does not exit with 0, NULL and an error with its complaint. */
char *git_output(const char *folder, Names arguments, GError **error);
