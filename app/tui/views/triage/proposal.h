/* Changes to the open tables: previewed, written, explained in a commit message, and undone. */
#pragma once

#include "app/tui/views/triage/desk.h"
#include "store/tables/suspects.h"

/* The preview of dropping the suspect's rows, from which that can be written. */
void proposal_preview_drop(Desk *desk, const Suspect *suspect);

/* The rest are actions, as in desk.h, each after the test of whether it applies. */
bool proposal_exists(void *state);
void proposal_action_preview(void *state);
void proposal_action_write(void *state);

/* The message is that of the decisions so far, or else of the last write. */
bool proposal_has_message(void *state);
void proposal_action_message(void *state);

bool proposal_has_write(void *state);
void proposal_action_undo(void *state);
