/* The text of the files that emit writes. */
#pragma once

#include "tuner/emit/emit.h"

char *emit_header(const Emission *emission);

/* The function's head, as the header declares it and the source defines it. */
char *emit_prototype(const Emission *emission);

/* Sets `files[name]` to the text of the source, and of each file that it includes. */
bool emit_source(const Emission *emission, json_t *files, GError **error);

typedef enum { VENDOR_EITHER, VENDOR_AMD, VENDOR_NVIDIA } Vendors;

/* Whose GPUs the winners suit: only the one that they were tuned for, unless all are portable. */
Vendors emit_vendors(const Emission *emission);
