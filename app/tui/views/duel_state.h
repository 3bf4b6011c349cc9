/* What duel.c measures and duel_draw.c shows. */
#pragma once

#include "app/tui/views/duel.h"
#include "tuner/energy.h"

/* One shape, and the latest that was measured on it. */
typedef struct {
    Workload workload;
    char *shape;
    Result *results; /* one for each side; NULL until there are any */
    bool tuned[MAX_SIDES];
    bool has_energy; /* it was measured, even if that gave nothing */
    Energy energies[MAX_SIDES];
    char *problem; /* why nothing could be run */
} DuelPoint;

typedef enum { BOUT_LIVE, BOUT_SWEEP, BOUT_ENERGY } BoutKind;

/* Counted, since the view may close before its task ends. */
typedef struct {
    Workbench *bench;
    DuelSide sides[MAX_SIDES];
    int side_count, baseline;
    bool has_baseline; /* it is the first side that proves slowest, unless the user chose */
    bool as_marked;    /* no other shape has been tried yet */
    GPtrArray *points;
    Listing shapes;
    ListingColumn columns[MAX_SIDES + 3];
    Label titles[MAX_SIDES];
    Task *task; /* the latest, until it ends */
    BoutKind doing;
    GQueue sweep; /* of the points still to do */
    int code_revision, setup_revision;
    guint animation;
} Duel;

/* NULL if the filter hides them all. */
DuelPoint *duel_point(const Duel *view);

/* Whether they differ in their first size alone, and so lie on one curve. */
bool duel_shares_curve(const Shape *a, const Shape *b);

/* Sorts a GPtrArray of points. */
int duel_by_first_size(gconstpointer left, gconstpointer right);

void duel_init_shapes(Duel *view);
void duel_draw(Duel *view, Area area);
