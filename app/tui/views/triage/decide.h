/* Taking decisions on the open tables. Each is saved at once, and can be taken back. */
#pragma once

#include "app/tui/views/triage/desk.h"

/* Besides the index of a contender. */
enum { KEEP_NONE = -1, KEEP_RECOMMENDED = -2, KEEP_FASTEST = -3, KEEP_THEIRS = -4 };

/* One step of the undo. */
void decide_keys(Desk *desk, Conflict *const *conflicts, guint count, int keep);
void decide_markers(Desk *desk, const MarkedFile *marked, Settlement settlement);

/* As recommended, for every error that is undecided. Marked files keep both sides. */
void decide_the_rest(Desk *desk);
void decide_nothing(Desk *desk);

void decide_ask_policy(Desk *desk);
void decide_ask_mine(Desk *desk);

bool decide_can_undo(const Desk *desk);
void decide_undo(Desk *desk);
