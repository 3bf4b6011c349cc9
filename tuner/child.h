/* A child process that answers each line of JSON with one. It ends when this process does. */
#pragma once

#include "base/json.h"
#include "tuner/cancel.h"

typedef struct Child Child;

/* `role` names it in messages, as in "the compiler". */
Child *child_start(const char *role, const char *const *argv, GError **error);
void child_stop(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_stop)

/* False once it has died, or has been killed for hanging or for a cancellation. */
bool child_is_alive(const Child *child);

/* Takes the reference to the request. A failure to send shows when the reply is awaited. */
void child_send(Child *child, json_t *request);

/* Fails as CRASHED, TIMEOUT or CANCELLED, or with the error that the child replied. */
json_t *child_receive(Child *child, double limit_s, const Cancel *cancel, GError **error);

json_t *child_call(Child *child, json_t *request, double limit_s, const Cancel *cancel,
                   GError **error);
