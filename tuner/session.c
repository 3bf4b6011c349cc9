#include "tuner/session.h"

#include "base/paths.h"
#include "kernels/shape.h"
#include "tuner/rig.h"

struct Session {
    Database *db;
    WorkerLink *link;
    Compilers *compilers;
    Child *reference;
    Rig *rig;
};

Session *session_open(const char *device_id, Database *db, const Cancel *cancel, GError **error)
{
    g_autoptr(Session) session = g_new0(Session, 1);
    session->db = db;
    session->link = worker_link_open(device_id, cancel, error);
    return session->link ? g_steal_pointer(&session) : NULL;
}

void session_close(Session *session)
{
    if (!session)
        return;
    child_stop(session->reference);
    worker_link_close(session->link);
    rig_free(session->rig);
    compilers_free(session->compilers);
    g_free(session);
}

const Device *session_device(const Session *session)
{
    return worker_link_device(session->link);
}

Database *session_database(const Session *session)
{
    return session->db;
}

Telemetry session_telemetry(Session *session)
{
    return worker_link_telemetry(session->link);
}

static bool is_same_workload(const Workload *a, const Workload *b)
{
    return a->family == b->family && shape_equal(&a->shape, &b->shape) && a->seed == b->seed &&
           a->hot_cache == b->hot_cache;
}

static bool start_helpers(Session *session, GError **error)
{
    const Device *device = session_device(session);
    if (!session->compilers)
        session->compilers = compilers_new(worker_link_backend(session->link), device->target.arch,
                                           device->versions, error);
    if (session->compilers && !child_is_alive(session->reference)) {
        g_autofree char *program = paths_helper("kdeck-reference");
        child_stop(session->reference);
        session->reference = child_start("the reference", (const char *[]){program, NULL}, error);
    }
    return session->compilers && session->reference;
}

Rig *session_rig(Session *session, const Workload *workload, const Watcher *watcher, GError **error)
{
    if (session->rig) {
        const Fixture *fixture = rig_fixture(session->rig);
        compilers_drop_queue(session->compilers);
        if (fixture->complete && is_same_workload(&fixture->workload, workload))
            return session->rig;
        if (!fixture->complete) /* it may still be at work on the old shape */
            g_clear_pointer(&session->reference, child_stop);
        g_clear_pointer(&session->rig, rig_free);
    }
    watcher_stage(watcher, "opening the device", NAN);
    if (start_helpers(session, error))
        session->rig = rig_start(session->link, session->compilers, session->reference, workload,
                                 watcher->cancel, error);
    return session->rig;
}
