#include "tuner/fixture.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "kernels/target.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#define DESCRIBE_LIMIT_S 60
#define REFERENCE_LIMIT_S 3600
/* A user's reference is taken for hung if it is slower than this, in FLOP and bytes. */
#define OWN_REFERENCE_WORK_PER_S 1e7
#define OWN_REFERENCE_BASE_S 10
#define USABLE_HOST_SHARE 0.8

static bool fits(double needed, double available, const char *where, GError **error)
{
    if (needed <= available)
        return true;
    g_set_error(
        error, KDECK_ERROR, KDECK_ERROR_TOO_LARGE,
        "the shape is too large for %s memory: verifying it needs %.1f GB, and %.1f GB can be had",
        where, needed / 1e9, available / 1e9);
    return false;
}

static bool lay_out(Fixture *fixture, const json_t *description, const Device *device,
                    double free_bytes, GError **error)
{
    Buffer buffers[MAX_BUFFERS];
    buffers_from_json(json_object_get(description, "buffers"), buffers);
    if (!fits(2 * buffers_bytes(buffers), free_bytes, "the device's", error))
        return false;
    fixture->layout = layout_buffers(buffers);
    double bytes = (double)fixture->layout.total_bytes;
    double host_bytes =
        USABLE_HOST_SHARE * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return fits(bytes, free_bytes, "the device's", error) &&
           fits(device->target.simulated ? 2 * bytes : bytes, host_bytes, "the host's", error);
}

/* Unlike a file in /dev/shm, this is not held to a container's 64 MB and cannot be left behind. */
static bool map_memory(Fixture *fixture, GError **error)
{
    void *memory = MAP_FAILED;
    fixture->descriptor = memfd_create("kdeck-fixture", MFD_CLOEXEC);
    if (fixture->descriptor >= 0 &&
        ftruncate(fixture->descriptor, fixture->layout.total_bytes) == 0)
        memory = mmap(NULL, (size_t)fixture->layout.total_bytes, PROT_READ, MAP_SHARED,
                      fixture->descriptor, 0);
    if (memory == MAP_FAILED)
        return fail(error, "cannot get %.1f GB of host memory for the shape: %s",
                    (double)fixture->layout.total_bytes / 1e9, g_strerror(errno));
    fixture->memory = memory;
    fixture->path = g_strdup_printf("/proc/%d/fd/%d", getpid(), fixture->descriptor);
    return true;
}

Fixture *fixture_start(Child *reference, const Workload *workload, const Device *device,
                       double free_bytes, const Cancel *cancel, GError **error)
{
    g_autoptr(Fixture) fixture = g_atomic_rc_box_new0(Fixture);
    fixture->workload = *workload;
    fixture->descriptor = -1;
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    g_autoptr(json_t) description = child_call(
        reference,
        json_pack("{ss ss so ss so sI}", "op", "describe", "family", workload->family->name,
                  "library", json_text(catalog_library(workload->family)), "shape", shape, "target",
                  target_to_json(&device->target), "seed", (json_int_t)workload->seed),
        DESCRIBE_LIMIT_S, cancel, error);
    if (!description || !lay_out(fixture, description, device, free_bytes, error) ||
        !map_memory(fixture, error))
        return NULL;
    fixture->work = work_from_json(description);
    child_send(reference, json_pack("{ss ss}", "op", "compute", "memory", fixture->path));
    return g_steal_pointer(&fixture);
}

static double own_reference_limit_s(const Work *work)
{
    double amount = fmax(work->flop, 0) + work->bytes_read + work->bytes_written;
    return fmin(OWN_REFERENCE_BASE_S + amount / OWN_REFERENCE_WORK_PER_S, REFERENCE_LIMIT_S);
}

bool fixture_wait(Fixture *fixture, Child *reference, const Cancel *cancel, GError **error)
{
    if (fixture->complete)
        return true;
    const Family *family = fixture->workload.family;
    double limit_s =
        catalog_library(family) ? own_reference_limit_s(&fixture->work) : REFERENCE_LIMIT_S;
    g_autoptr(json_t) reply = child_receive(reference, limit_s, cancel, error);
    if (reply)
        fixture->work = work_from_json(reply);
    else if (catalog_library(family) && !cancel_requested(cancel))
        g_prefix_error(error, "%s: ", family->name);
    fixture->complete = reply != NULL;
    return fixture->complete;
}

Fixture *fixture_ref(Fixture *fixture)
{
    return g_atomic_rc_box_acquire(fixture);
}

static void release(gpointer data)
{
    Fixture *fixture = data;
    if (fixture->memory)
        munmap(fixture->memory, (size_t)fixture->layout.total_bytes);
    if (fixture->descriptor >= 0)
        close(fixture->descriptor);
    g_free(fixture->path);
}

void fixture_unref(Fixture *fixture)
{
    g_atomic_rc_box_release_full(fixture, release);
}

Output fixture_output(const Fixture *fixture, int buffer)
{
    const Placement *place = &fixture->layout.placements[buffer];
    return (Output){.buffer = place->buffer,
                    .got = fixture->memory + fixture->layout.reference_bytes + place->offset,
                    .before = fixture->memory + place->offset,
                    .expected = fixture->memory + place->expected_offset,
                    .tolerance = (const uint16_t *)(fixture->memory + place->tolerance_offset),
                    .ulp_floor = is_output(&place->buffer)
                                     ? compare_ulp_floor(&place->buffer,
                                                         fixture->memory + place->expected_offset)
                                     : 0};
}

static int64_t distance_to(const Placement *place, int64_t offset)
{
    return MAX(MAX(place->offset - offset, offset - (place->offset + place->bytes - 1)), 0);
}

char *fixture_locate(const Fixture *fixture, int64_t offset)
{
    const Placement *nearest = fixture->layout.placements;
    for (int i = 1; i < fixture->layout.count; i++)
        if (distance_to(&fixture->layout.placements[i], offset) < distance_to(nearest, offset))
            nearest = &fixture->layout.placements[i];
    const char *name = nearest->buffer.name;
    int64_t inside = offset - nearest->offset;
    if (inside < 0)
        return g_strdup_printf("%" PRId64 " bytes before the start of %s", -inside, name);
    if (inside < nearest->bytes)
        return g_strdup_printf("at byte %" PRId64 " of the input %s", inside, name);
    if (inside == nearest->bytes)
        return g_strdup_printf("just past the end of %s", name);
    return g_strdup_printf("%" PRId64 " bytes past the end of %s", inside - nearest->bytes, name);
}
