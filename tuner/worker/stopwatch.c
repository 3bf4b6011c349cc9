#include "tuner/worker/stopwatch.h"

/* A GPU that has idled this long has dropped its clocks, and needs this long to raise them. */
#define IDLE_US 300000
#define WARM_UP_US 30000
#define UNTIMED (-1)

typedef struct {
    GPtrArray *graphs;
    GArray *places; /* for each, where its time goes */
} Sequence;

static void append(Sequence *sequence, GpuGraph *graph, int place)
{
    g_ptr_array_add(sequence->graphs, graph);
    g_array_append_val(sequence->places, place);
}

static void append_rounds(Sequence *sequence, const Heat *heat)
{
    g_autofree int *order = g_new0(int, heat->count);
    for (int round = 0; round < heat->rounds; round++) {
        for (int i = 0; i < heat->count; i++) {
            int other = g_random_int_range(0, i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (int i = 0; i < heat->count; i++) {
            if (heat->evictor)
                append(sequence, heat->evictor, UNTIMED);
            append(sequence, heat->graphs[order[i]], order[i] * heat->rounds + round);
        }
    }
}

static bool warm_up(GpuGraph *graph, gint64 idle_since, GError **error)
{
    gint64 start = g_get_monotonic_time();
    double unused = 0;
    while (start - idle_since > IDLE_US && g_get_monotonic_time() - start < WARM_UP_US)
        if (!gpu_replay(&graph, 1, &unused, error))
            return false;
    return true;
}

bool stopwatch_run(const Heat *heat, double *times_us, GError **error)
{
    static gint64 idle_since;
    g_autoptr(GPtrArray) graphs = g_ptr_array_new();
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(int));
    Sequence sequence = {graphs, places};
    if (heat->warm_up && !warm_up(heat->graphs[0], idle_since, error))
        return false;
    /* Untimed replays take a graph's first-launch costs, and keep the GPU busy while the rest is
     * queued. */
    for (int i = 0; heat->warm_up && i < heat->count; i++)
        append(&sequence, heat->graphs[i], UNTIMED);
    append_rounds(&sequence, heat);

    g_autofree double *all_us = g_new(double, graphs->len);
    if (!gpu_replay((GpuGraph *const *)graphs->pdata, (int)graphs->len, all_us, error))
        return false;
    for (guint i = 0; i < places->len; i++)
        if (g_array_index(places, int, i) != UNTIMED)
            times_us[g_array_index(places, int, i)] = all_us[i];
    idle_since = g_get_monotonic_time();
    return true;
}
