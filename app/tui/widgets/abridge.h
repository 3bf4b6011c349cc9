/* Configs and shapes in little room: "vec:block=256,unroll=2" gives way to "vec:256,2". */
#pragma once

#include "app/tui/screen/canvas.h"

/* Without the names before each "=". */
char *abridge(const char *text);

/* The text if it fits the width, else abridged. */
char *abridge_to_fit(const char *text, int width);
