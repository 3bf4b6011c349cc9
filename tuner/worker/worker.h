/* The entry point of a worker library. */
#pragma once

/*
 * How a host runs a plan's callback step: it enqueues `call`, a JSON text, on `stream`, with the
 * family's buffers at `buffers`. Returns NULL, or a message that stays valid until its next call.
 */
typedef const char *(*HostCallback)(const char *call, void *buffers, void *stream);

/* Serves kdeck on the standard streams. `callback` is NULL for a host that has none. */
int kdeck_worker_serve(HostCallback callback);
