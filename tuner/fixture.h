/* A workload's inputs and reference, in memory that outlives the processes that fill and use it. */
#pragma once

#include "tuner/child.h"
#include "tuner/compare.h"
#include "tuner/layout.h"
#include "tuner/session.h"

typedef struct {
    Workload workload;
    Layout layout;
    Work work;
    char *path; /* by which a child opens the memory */
    int descriptor;
    uint8_t *memory;
    bool complete;
} Fixture;

/*
 * Refuses a workload that `free_bytes` on the device or the host's memory cannot hold. Otherwise
 * the reference process starts on it, and must not be given other work before fixture_wait.
 */
Fixture *fixture_start(Child *reference, const Workload *workload, const Device *device,
                       double free_bytes, const Cancel *cancel, GError **error);
bool fixture_wait(Fixture *fixture, Child *reference, const Cancel *cancel, GError **error);

Fixture *fixture_ref(Fixture *fixture);
void fixture_unref(Fixture *fixture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_unref)

/* An output buffer as last downloaded, with its reference. */
Output fixture_output(const Fixture *fixture, int buffer);

/* Words for a byte of the image, such as "2 bytes past the end of y". */
char *fixture_locate(const Fixture *fixture, int64_t offset);
