/* The two halves of `kdeck resolve`: duplicates, and suspect rows. */
#pragma once

#include "app/cli/triage.h"

/* Writes or previews the change, and prints the message or else the JSON `report`, which it takes.
 */
bool resolve_finish(const Invocation *invocation, const Change *change, const char *message,
                    json_t *report, GError **error);

ExitStatus resolve_list_suspects(const Invocation *invocation, const TunedTree *tree);
ExitStatus resolve_drop_suspect(const Invocation *invocation, const TunedTree *tree,
                                const char *place, GError **error);
