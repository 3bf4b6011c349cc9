/* What kernels.c runs and kernels_draw.c shows. */
#pragma once

#include "app/tui/views/selection.h"

typedef struct {
    Tui *tui;
    Workbench *bench;
    Selection selection;
    Task *task;  /* the latest, until it ends */
    Result last; /* what the live panel shows */
    bool has_result;
    char *problem; /* why the latest run could not be made */
    Config edited; /* whose parameter the picker of values is for */
    int edited_param;
} Kernels;

void kernels_draw(Kernels *view, Area area);
