/* Headers that stand in for HIP's and the standard library's, which run-time compilers lack. */
#pragma once

#include "kernels/source.h"

/*
 * Blanks each #include line of `text` that has a stand-in, and returns what must come before the
 * text instead. There, no macro of the file's can disturb it.
 */
char *stand_ins_take(GString *text, SourceStyle style);
