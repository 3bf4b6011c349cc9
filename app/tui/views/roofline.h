/* Roofline: a family's measured shapes and variants under what the device allows. */
#pragma once

#include "app/tui/workbench.h"

/* The cursor starts on `shape` if that has been measured; it may be NULL. */
void roofline_view_open(Tui *tui, const Family *family, const Shape *shape);
