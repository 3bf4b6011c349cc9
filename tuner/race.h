/* Timing verified contenders together, beside the floor, until their times are known. */
#pragma once

#include "tuner/contender.h"
#include "tuner/measure.h"

/* Reports each contender to the watcher by its place in the array, after every batch. */
bool race(Rig *rig, Contender *contenders, int count, MeasureMode mode, const Watcher *watcher,
          GError **error);
