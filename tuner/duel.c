#include "tuner/duel.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/db/leaders.h"
#include "tuner/history.h"

/* With fewer, even the range of all pairs is no 95% interval for their median. */
#define LEAST_PAIRS 6

bool duel_tuned_config(Database *db, const Device *device, const Workload *workload,
                       const Variant *variant, Config *config)
{
    if (history_winner(db, device, workload, config, NULL) && config->variant == variant)
        return true;
    g_autofree char *shape = shape_text(workload->family, &workload->shape);
    RunKey key = {.family = workload->family->name,
                  .shape = shape,
                  .device_name = device->name,
                  .gfx = device->target.arch,
                  .cu_num = device->target.cu_count,
                  .hot_cache = workload->hot_cache};
    g_autofree char *leader = leaders_find(db, &key, variant->name);
    return leader &&
           config_parse(workload->family, &workload->shape, &device->target, leader, config, NULL);
}

bool duel_choose(Database *db, const Device *device, const Workload *workload, const DuelSide *side,
                 Config *config, bool *tuned, GError **error)
{
    const Family *family = workload->family;
    *tuned = side->rule == SIDE_WINNER && history_winner(db, device, workload, config, NULL);
    if (side->rule == SIDE_WINNER)
        return *tuned || config_preferred(family, &workload->shape, &device->target, config, error);
    if (side->rule == SIDE_PINNED)
        return config_parse(family, &workload->shape, &device->target, side->config, config, error);

    g_autofree char *name = g_strndup(side->config, strcspn(side->config, ":"));
    const Variant *variant = catalog_variant(family, name, error);
    if (!variant)
        return false;
    *tuned = side->rule == SIDE_TUNED && duel_tuned_config(db, device, workload, variant, config);
    if (!*tuned)
        *config = config_default(family, variant, &workload->shape, &device->target);
    return true;
}

Margin duel_margin(const Result *baseline, const Result *result)
{
    Margin margin = {.speedup = result_speedup(baseline, result),
                     .pairs = MIN(baseline->sample_count, result->sample_count)};
    if (margin.pairs < LEAST_PAIRS)
        margin.kind = margin.pairs ? MARGIN_UNDECIDED : MARGIN_NONE;
    else if (!stats_differs(margin.speedup))
        margin.kind = MARGIN_LEVEL;
    else
        margin.kind = margin.speedup.median > 1 ? MARGIN_FASTER : MARGIN_SLOWER;
    return margin;
}
