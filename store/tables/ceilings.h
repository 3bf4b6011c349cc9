/* What a GPU can do at best, from configs/ceilings.ini or the user's copy of it. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Ceilings Ceilings;

Ceilings *ceilings_load(GError **error);
Ceilings *ceilings_read(const char *path, GError **error);
void ceilings_free(Ceilings *ceilings);

/* Dense matrix TFLOPS for operands of 16, 8 or 4 bits; NaN if not listed. */
double ceilings_tflops(const Ceilings *ceilings, const char *gfx, int cu_num, int operand_bits);

/* The last-level cache; 0 if not listed. */
int64_t ceilings_cache_bytes(const Ceilings *ceilings, const char *gfx);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ceilings, ceilings_free)
