/* The roofline as a picture, with a cursor that is the listing's. */
#pragma once

#include "app/tui/widgets/listing.h"
#include "app/tui/widgets/log_grid.h"
#include "tuner/roofline.h"

typedef struct {
    Pane pane;
    Listing *listing; /* of points: the plot shows those that its filter lets through */
    Area grid;        /* as last drawn */
    GArray *cells;    /* of GridCell, for each point shown, the fastest first */
    GArray *rows;     /* of int: the listing's row for each of those */
} RoofPlot;

void roof_plot_init(RoofPlot *plot, Listing *listing);
void roof_plot_clear(RoofPlot *plot);

/* `points` gives the roofline's index for each row of the listing. */
void roof_plot_draw(RoofPlot *plot, Area inside, const Roofline *roofline, const int *points);

gunichar roof_marker(int variant);
Style roof_style(int variant);
