#include "app/tui/views/pairing.h"

#include "app/tui/views/duel.h"

bool pairing_toggle(Selection *selection)
{
    const ConfigRow *row = selection_config(selection);
    int place = selection_find_mark(selection, row);
    if (place >= 0)
        memmove(&selection->marks[place], &selection->marks[place + 1],
                (size_t)(--selection->mark_count - place) * sizeof *row);
    else if (selection->mark_count < MAX_SIDES)
        selection->marks[selection->mark_count++] = *row;
    else
        return false;
    return true;
}

static bool is_built_in(const ConfigRow *row)
{
    return !row->config.variant->peer && !row->config.variant->users_own;
}

/*
 * Others' code is measured against kdeck's best, a changed config against its default, and a
 * default against a peer. Zero for a row that is no rival.
 */
static int rivalry(const ConfigRow *chosen, const ConfigRow *row)
{
    if (row == chosen || row->refusal[0])
        return 0;
    if (!is_built_in(chosen))
        return is_built_in(row) ? 2 + (row->origin == ORIGIN_TUNED) : 1;
    if (chosen->origin != ORIGIN_DEFAULT && row->origin == ORIGIN_DEFAULT && is_built_in(row))
        return 3 + (row->config.variant == chosen->config.variant);
    return row->config.variant->peer ? 2 : 1;
}

static double time_of(const Selection *selection, const ConfigRow *row)
{
    const Score *score = selection_score(selection, row);
    return score && score->status == STATUS_OK ? score->time_us : INFINITY;
}

/* Among equal rivals, the fastest that was timed. The config itself if it has none. */
static const ConfigRow *find_rival(const Selection *selection, const ConfigRow *chosen)
{
    const ConfigRow *rival = chosen;
    for (int i = 0; i < selection->configs.row_count; i++) {
        const ConfigRow *row = selection_config_at(selection, i);
        int lead = rivalry(chosen, row) - rivalry(chosen, rival);
        if (lead > 0 ||
            (lead == 0 && rival != chosen && time_of(selection, row) < time_of(selection, rival)))
            rival = row;
    }
    return rival;
}

static const ConfigRow *find_marked(const Selection *selection, const ConfigRow *mark)
{
    for (int i = 0; i < selection->configs.row_count; i++)
        if (selection_is_mark(mark, selection_config_at(selection, i)))
            return selection_config_at(selection, i);
    return mark;
}

static SideRule rule_for(const ConfigRow *row, const ConfigRow *const *rows, int count)
{
    if (row->origin == ORIGIN_EDITED)
        return SIDE_PINNED;
    if (row->origin == ORIGIN_TUNED)
        return row->config.variant->peer ? SIDE_TUNED : SIDE_WINNER;
    /* Tuned, a default would turn into the config that it is there to be compared with. */
    for (int i = 0; i < count; i++)
        if (rows[i]->config.variant == row->config.variant && rows[i]->origin != ORIGIN_DEFAULT)
            return SIDE_DEFAULT;
    return SIDE_TUNED;
}

void pairing_duel(const Selection *selection)
{
    const ConfigRow *chosen = selection_config(selection);
    const ConfigRow *rows[MAX_SIDES] = {find_rival(selection, chosen), chosen};
    for (int i = 0; i < selection->mark_count; i++)
        rows[i] = find_marked(selection, &selection->marks[i]);
    int count = MAX(selection->mark_count, 2);
    DuelSide sides[MAX_SIDES];
    for (int i = 0; i < count; i++) {
        sides[i].rule = rule_for(rows[i], rows, count);
        g_strlcpy(sides[i].config, rows[i]->text, sizeof sides[i].config);
    }
    Workload workload;
    g_autoptr(GArray) others = selection_workloads(selection);
    if (selection_workload(selection, &workload))
        duel_view_open(selection->bench->tui, &workload, others, sides, count);
}
