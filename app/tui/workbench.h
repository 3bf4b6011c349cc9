/* What the views share: the device and the tasks that run on it, the model and the database. */
#pragma once

#include "app/tui/score.h"
#include "app/tui/tui.h"
#include "kernels/model.h"
#include "tuner/session.h"

typedef struct OwnFile OwnFile;

/* Views read the first part, on the main thread. */
struct Workbench {
    Tui *tui;
    bool has_device;
    Device device;
    Moment readings[MAX_MOMENTS]; /* the device's latest, oldest first */
    int reading_count;
    GStrv presets;
    Rank rank;
    bool hot_cache;
    GPtrArray *own_files;
    const OwnFile *latest_file; /* to be saved or copied out; NULL until one is */
    /* These count changes, so that a view can tell on drawing whether it is behind. */
    int setup_revision;   /* of the device, the model or the cache mode */
    int history_revision; /* of the runs in the database */
    int code_revision;    /* of the user's files */
    Lane *aside;          /* for slow work that needs neither the device nor the database */
    Database *disk_db;    /* for jobs on the disk lane only */

    Lane *lane;
    GPtrArray *tasks; /* the first is running */
    GHashTable *scores;
    guint sensor_timer;
    gint64 read_at_us;
    Database *db; /* this and the session belong to the lane */
    Session *session;
};

/* Work for the device. Tasks run in the order in which they were started. */
typedef struct {
    const char *activity; /* "tuning"; NULL for one that the user need not know of */
    bool endless;         /* it stops when another task wants the device */
    bool lengthy;         /* the user is asked before it is cut off */
    bool (*work)(Session *session, const Watcher *watcher, void *data, GError **error);
    /* The rest are optional, and are called on the main thread. */
    void (*on_result)(void *data, int index, const Result *result);
    void (*finish)(void *data, const GError *error);
    GDestroyNotify free;
} TaskKind;

/* Valid until its `finish` returns. */
typedef struct {
    Workbench *bench;
    const TaskKind *kind;
    void *data;
    Job *job;
    int code_revision; /* when it was started */
    Label stage;
    double fraction; /* NaN if unknown */
} Task;

/* Opens the database at once, and the device in the background. */
Workbench *workbench_new(Tui *tui, GError **error);

/* Queues the closing of the device. Free the workbench once the lanes have ended. */
void workbench_stop(Workbench *bench);
void workbench_free(Workbench *bench);

/* Cancels every task. If the device cannot be opened, the one in use stays. */
void workbench_use_device(Workbench *bench, const char *id);

/* `model_source` is what model_load takes; the choice is remembered. */
void workbench_use_rank(Workbench *bench, const Rank *rank, const char *model_source);

void workbench_use_cache(Workbench *bench, bool hot);

/* The file has been read again, or is new. What was measured of it is void. */
void workbench_use_code(Workbench *bench, const OwnFile *file);

/* Stops any live run or duel. */
void workbench_rest(Workbench *bench);

/* Whether tasks can be started: a device is open, and is not being changed. */
bool workbench_is_ready(const Workbench *bench);
Workload workbench_workload(const Workbench *bench, const Family *family, const Shape *shape);

/* The model's shapes of a family, as an array of LayerShape. */
GArray *workbench_shapes(const Workbench *bench, const Family *family);

/* The latest outcome since the device was opened, or NULL. */
const Score *workbench_score(const Workbench *bench, const Workload *workload, const char *config);

/* What the device is doing, or NULL. */
const char *workbench_activity(const Workbench *bench);

/* Calls `proceed` at once, or if lengthy work would be cut off, once the user has agreed. */
void workbench_interrupt(Workbench *bench, const char *deed, void (*proceed)(void *owner),
                         void *owner);

Task *task_start(Workbench *bench, const TaskKind *kind, void *data);
void task_cancel(Task *task);
bool task_is_running(const Task *task);
bool task_is_stopping(const Task *task);

/* "compiling", or what it waits for. */
Label task_stage(const Task *task);
