#include "kernels/model.h"
#include "kernels/moe/moe.h"

enum { MAX_BATCH = 24, MAX_ITEMS = 8 };

const char *pairs_refuse(const Pairs *pairs)
{
    if (pairs->experts > MOE_MAX_EXPERTS || pairs->choices > MOE_MAX_CHOICES)
        return "E is limited to 1024, and k to 32";
    if (pairs->choices > pairs->experts)
        return "k is more than E";
    return pairs_count(pairs) > MOE_MAX_PAIRS ? "T times k is limited to 2^22" : NULL;
}

void pairs_draw(const Pairs *pairs, uint64_t seed, int32_t *ids)
{
    uint64_t stream = random_bits(seed, MAX_BUFFERS);
#pragma omp parallel for
    for (int64_t token = 0; token < pairs->tokens; token++) {
        bool taken[MOE_MAX_EXPERTS] = {0};
        for (int64_t pair = token * pairs->choices; pair < (token + 1) * pairs->choices; pair++) {
            double share = random_uniform(stream, pair);
            int64_t id = (int64_t)((double)pairs->experts *
                                   (pairs->routing == ROUTING_SKEWED ? pow(share, 4) : share));
            while (taken[id])
                id = (id + 1) % pairs->experts;
            taken[id] = true;
            ids[pair] = (int32_t)(pairs->routing == ROUTING_SINGLE ? pairs->experts - 1 : id);
        }
    }
}

int64_t pairs_sort(const Pairs *pairs, const int32_t *ids, int64_t block, int32_t *places,
                   int32_t *counts)
{
    memset(counts, 0, (size_t)pairs->experts * sizeof *counts);
    for (int64_t i = 0; i < pairs_count(pairs); i++)
        places[i] = ids[i] >= 0 && ids[i] < pairs->experts ? counts[ids[i]]++ : -1;
    int32_t starts[MOE_MAX_EXPERTS + 1] = {0};
    for (int64_t id = 0; id < pairs->experts; id++)
        starts[id + 1] = starts[id] + (int32_t)round_up(counts[id], block);
    for (int64_t i = 0; i < pairs_count(pairs); i++)
        places[i] += places[i] < 0 ? 0 : starts[ids[i]];
    return starts[pairs->experts];
}

void moe_expect_exactly(const Problem *problem, int buffer, const void *values)
{
    const Buffer *about = &problem->buffers[buffer];
    if (values != problem->expected[buffer])
        memcpy(problem->expected[buffer], values, (size_t)buffer_bytes(about));
    memset(problem->tolerance[buffer], 0,
           (size_t)(about->rows * about->columns) * sizeof(uint16_t));
}

bool moe_serves(G_GNUC_UNUSED const Family *family, const Model *model)
{
    return model->experts > 0;
}

void sort_choose(Sort *sort)
{
    int64_t count = pairs_count(&sort->pairs);
    sort->threads = count <= 1024 ? 256 : 512;
    sort->counted = count > (int64_t)sort->threads * MAX_BATCH;
    sort->items = 1;
    /* Fewer chunks make a smaller table, which every block reads. */
    while (sort->counted && sort->items < MAX_ITEMS &&
           ceil_div(count, (int64_t)sort->threads * sort->items) * sort->pairs.experts >
               (int64_t)sort->threads * MAX_BATCH)
        sort->items *= 2;
}

bool sort_plan(const Sort *sort, const char *source, const Target *target, Plan *plan,
               GError **error)
{
    int64_t count = pairs_count(&sort->pairs);
    int64_t experts = sort->pairs.experts;
    if (!sort->counted && count > MAX_UNCOUNTED_PAIRS)
        return fail(error, "more than %d pairs need a counting launch", MAX_UNCOUNTED_PAIRS);
    int64_t chunks = ceil_div(count, (int64_t)sort->threads * sort->items);
    int64_t entries = sort->counted ? chunks * experts : count;
    int64_t batch =
        entries > sort->threads ? MIN(round_up(ceil_div(entries, sort->threads), 2), MAX_BATCH) : 1;
    Address table = sort->counted
                        ? plan_reserve(plan, SPACE_WORK, entries * (int64_t)sizeof(int32_t))
                        : sort->ids;
    g_autofree char *defines =
        g_strdup_printf("EXPERTS=%d PADDING=%d BLOCK=%d ITEMS=%d BATCH=%d COUNTED=%d", (int)experts,
                        (int)sort->block, sort->threads, sort->items, (int)batch, sort->counted);
    Launch launch = {.source = source,
                     .entry = "count_chunks",
                     .defines = defines,
                     .grid = {chunks},
                     .block = {sort->threads},
                     .args = {POINTER(sort->ids), POINTER(table), INTEGER(count)}};
    if (sort->counted && !plan_launch(plan, target, &launch, error))
        return false;
    launch.entry = "place_pairs";
    if (sort->block && count) /* a wave for each expert's padding */
        launch.grid[0] = MAX(chunks, ceil_div(experts * target->lanes, sort->threads));
    memcpy(launch.args + 3, sort->outputs, sizeof sort->outputs);
    return plan_launch(plan, target, &launch, error);
}
