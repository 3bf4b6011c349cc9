/* Choices that outlast the program, in $XDG_CONFIG_HOME/kdeck/settings.ini. */
#pragma once

#include "app/tui/tui.h"

/* NULL if it was never set. This reads the disk, so it is for the start. */
char *settings_read(const char *key);

/* Writes in the background. */
void settings_write(Tui *tui, const char *key, const char *value);
