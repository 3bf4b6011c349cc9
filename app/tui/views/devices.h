/* Devices: what this machine has, to choose from. */
#pragma once

void devices_view_open(void *tui);
