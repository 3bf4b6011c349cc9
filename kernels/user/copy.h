/* A config's source, to read or to start a kernel of one's own from. No request's buffers are used.
 */
#pragma once

#include "kernels/config.h"

/* Each file that the config runs, with its headers written in, under the defines that it gets. */
char *copy_source_text(const Request *request, const Config *config, GError **error);

/*
 * Writes a built-in config to a new file that own_kernel_load takes. The copy starts at the
 * config's values, and tunes and runs on every shape that the original does. It never replaces a
 * file.
 */
bool copy_write(const Request *request, const Config *config, const char *path, GError **error);
