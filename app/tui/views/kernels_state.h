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
    char *problem;       /* why the latest run could not be made */
    const OwnFile *file; /* the user's, if the run or the problem is of one */
    bool follows_save;   /* the run was started by that file's latest save */
    Result before;       /* its last timed run before that save */
    int code_revision;
    Config edited; /* whose parameter the picker of values is for */
    int edited_param;
} Kernels;

void kernels_draw(Kernels *view, Area area);
