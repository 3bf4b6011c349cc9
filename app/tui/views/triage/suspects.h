#pragma once

#include "app/tui/views/triage/desk.h"

void suspects_view_open(Desk *desk);
