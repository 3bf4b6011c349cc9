/* The themes on offer, the one in use, and remembering it. */
#pragma once

#include "app/tui/tui.h"

typedef struct Appearance Appearance;

/* Fails only if the theme named on the command line does. */
Appearance *appearance_new(Tui *tui, int colours, GError **error);
void appearance_free(Appearance *appearance);
const Theme *appearance_theme(const Appearance *appearance);
void appearance_pick(Appearance *appearance);
