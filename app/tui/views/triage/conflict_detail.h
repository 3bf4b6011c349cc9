/* The explaining parts of the Conflicts view. */
#pragma once

#include "app/tui/views/triage/desk.h"
#include "app/tui/widgets/pager.h"

/* The rows that the next two want of an area that they share with a listing. */
int detail_height(Area area);

/* The rows side by side, and the reason for the recommendation. The key may be NULL. */
void detail_draw_conflict(Area area, const Conflict *conflict, bool keys_decide_one);
void detail_draw_marked(Area area, const MarkedFile *marked, const MarkedKey *key);

/* For tables with nothing to settle. */
void detail_draw_clean(Area area, const Reading *reading);

/* Why a family is refused, line by line. */
void detail_list_causes(Pager *pager, const TunedTable *table);

/* All about a key's rows, with nothing cut short. */
void detail_describe(Pager *pager, const Conflict *conflict);
