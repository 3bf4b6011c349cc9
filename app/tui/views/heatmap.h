/* A map of an output's errors that zooms to single elements. A cell shows the worst that it covers.
 */
#pragma once

#include "app/tui/widgets/pane.h"
#include "tuner/inspect.h"

/* One direction of the map. */
typedef struct {
    int64_t step;  /* elements in a cell */
    int64_t first; /* cell */
    int count;     /* of cells */
    int size;      /* of a cell, on the screen */
} MapAxis;

typedef struct {
    int output;
    MapAxis down, across;
} MapWindow;

typedef struct {
    Pane pane;
    const Inspection *inspection;
    int output;
    int64_t row, column; /* the cursor */
    int zoom;
    Area grid;
    MapWindow wanted; /* set by drawing */
    MapWindow shown;  /* what `grades` covers */
    uint8_t *grades;
} Heatmap;

void heatmap_init(Heatmap *map, const Inspection *inspection);
void heatmap_clear(Heatmap *map);
void heatmap_draw(Heatmap *map, Area box, const char *title);

bool heatmap_shows_values(const Heatmap *map);
void heatmap_zoom(Heatmap *map, int levels);

/* The owner grades `wanted` when the map is behind. That reads the whole window: use a job. */
bool heatmap_is_behind(const Heatmap *map);
uint8_t *heatmap_grade(const Inspection *inspection, const MapWindow *window);
void heatmap_take(Heatmap *map, const MapWindow *window, uint8_t *grades);

Style grade_style(Grade grade);
const char *grade_name(Grade grade);
