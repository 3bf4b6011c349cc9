/* A run as a picture: the same panels show one that is live and one from the history. */
#pragma once

#include "app/tui/widgets/pager.h"
#include "tuner/result.h"

/* Time, throughput, share of the floor, the latency trace and the verdict; or why it failed. */
void panel_draw_run(Area box, const char *title, const Result *result);

/* The sensors, with a graph of each. */
void panel_draw_sensors(Area box, const Device *device, const Moment *moments, int count);

/* Cuts the box for the sensors off the right of an area. */
Area panel_cut_sensors(Area *area);

/* All that is known about a run, as text. */
void panel_describe_run(Pager *pager, const Result *result);

/* "MI300X gfx942 304 CU" */
char *panel_device_text(const Device *device);
