/* The text of the files that emit writes. */
#pragma once

#include "tuner/emit/emit.h"

char *emit_header(const Emission *emission);

/* The function's head, as the header declares it and the source defines it. */
char *emit_prototype(const Emission *emission);

/* Sets `files[name]` to the text of the source, and of each file that it includes. */
bool emit_source(const Emission *emission, json_t *files, GError **error);

/* Whether some winner has instructions of one vendor's only. */
bool emit_needs_nvidia(const Emission *emission);
bool emit_needs_amd(const Emission *emission);
