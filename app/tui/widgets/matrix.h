/* A square of counts between named things, with a cursor on one cell. */
#pragma once

#include "app/tui/widgets/pane.h"

typedef struct {
    Pane pane;
    int row, column; /* the cursor */

    char *const *names;
    const int *counts; /* count x count */
    int count;
    int top, left, page;
    Area cells;
} Matrix;

/* The names and counts must outlive it, or the next call. The cursor goes to a count if it can. */
void matrix_set(Matrix *matrix, char *const *names, const int *counts, int count);

/* Moves to the next count off the diagonal that is not 0; false if there is none. */
bool matrix_seek(Matrix *matrix, int direction);

int matrix_count_at(const Matrix *matrix, int row, int column);
void matrix_draw(Matrix *matrix, Area area, const char *title);
