/*
 * A wave routes one token, with no round over all experts for each choice. The CHOSEN largest of
 * the lanes' best scores set a bar that few experts pass, and those are ranked against each other.
 */
#include "kernels/common/wave.hip"

#define LOG2_E 1.4426950408889634F
#define GROUP_SIZE (ROUTED / GROUPS)
#define GROUP_LANES (LANES / GROUPS)
#define OWN ((GROUP_SIZE + GROUP_LANES - 1) / GROUP_LANES)
#define COLUMNS (ROUTED + (SHARED_EXPERT == 2))
#define SLOTS (CHOSEN + (SHARED_EXPERT != 0))

#if BF16
typedef u16 Logit;
#else
typedef float Logit;
#endif

DEVICE float logit_at(const Logit *row, u32 expert)
{
    return BF16 ? bf16_value((u32)row[expert]) : (float)row[expert];
}

DEVICE float sigmoid(float x)
{
    return fast_reciprocal(1 + fast_exp2(-LOG2_E * x));
}

/* Keys compare as their scores do. 0 stands for no expert. */
DEVICE u32 key_of(float score)
{
    u32 bits = as_bits(score + 0.0F);
    return larger(bits ^ ((u32)((i32)bits >> 31) | 0x80000000U), 1);
}

DEVICE float score_of(u32 key)
{
    return as_float(key >> 31 ? key ^ 0x80000000U : ~key);
}

DEVICE bool owns(int item)
{
    return GROUP_SIZE % GROUP_LANES == 0 ||
           item * GROUP_LANES + lane_id() % GROUP_LANES < GROUP_SIZE;
}

DEVICE u32 own_expert(int item)
{
    return lane_id() / GROUP_LANES * GROUP_SIZE + lane_id() % GROUP_LANES + item * GROUP_LANES;
}

typedef struct {
    u32 first, second;
} BestTwo;

DEVICE BestTwo merged(BestTwo a, BestTwo b)
{
    u32 lesser = a.first < b.first ? a.first : b.first;
    return BestTwo{larger(a.first, b.first), larger(lesser, larger(a.second, b.second))};
}

DEVICE bool group_is_kept(const u32 *keys)
{
    BestTwo best = {};
    UNROLL
    for (int i = 0; i < OWN; i++)
        best = merged(best, BestTwo{keys[i], 0});
    UNROLL
    for (int span = 1; span < GROUP_LANES; span *= 2)
        best = merged(
            best, BestTwo{from_other_half(best.first, span), from_other_half(best.second, span)});
    u32 own = key_of(score_of(best.first) + score_of(best.second));
    int rank = 0;
    UNROLL
    for (int group = 0; group < GROUPS; group++) {
        u32 other = shuffle(own, group * GROUP_LANES);
        rank += other > own || (other == own && group < lane_id() / GROUP_LANES);
    }
    return rank < KEPT;
}

/* At least CHOSEN experts reach it. Equal bests drop out together, which only lowers it. */
DEVICE u32 find_bar(u32 best)
{
    u32 bar = 0;
    UNROLL
    for (int i = 0; i < CHOSEN; i++) {
        bar = lanes_max(best, LANES);
        best = best == bar ? 0 : best;
    }
    return larger(bar, 1);
}

/* An entry orders by key, then by the lower id. Returns their count. */
DEVICE u32 list_candidates(u64 *entries, const u32 *keys, u32 bar)
{
    u32 count = 0;
    UNROLL
    for (int i = 0; i < OWN; i++)
        count += keys[i] >= bar;
    u32 end = running_sum(count);
    u64 *next = entries + (end - count);
    UNROLL
    for (int i = 0; i < OWN; i++)
        if (keys[i] >= bar)
            *next++ = (u64)keys[i] << 32 | ~own_expert(i);
    return shuffle(end, LANES - 1);
}

DEVICE void rank_candidates(u32 *chosen, const u64 *entries, u32 count)
{
    NO_UNROLL
    for (u32 at = lane_id(); at < count; at += LANES) {
        u64 own = entries[at];
        u32 rank = 0;
        NO_UNROLL
        for (u32 first = 0; first < count; first += 16) {
            UNROLL
            for (int i = 0; i < 16; i++)
                rank += entries[first + i] > own;
        }
        if (rank < CHOSEN)
            chosen[rank] = ~(u32)own;
    }
}

KERNEL(TOKENS *LANES)
void route(const Logit *logits, const float *bias, u32 tokens, i32 *ids, float *w, float scale)
{
    /* With room for the zeros that let the ranking go in whole steps. */
    alignas(16) SHARED u64 entries[TOKENS][(ROUTED + 17) / 2 * 2];
    SHARED u32 chosen[TOKENS][CHOSEN];
    int wave = TOKENS == 1 ? 0 : wave_id();
    u32 token = block_id() * TOKENS + wave;
    if (token >= tokens)
        return;
    const Logit *row = logits + (u64)token * COLUMNS;
    float loaded[OWN];
    float biases[OWN];
    UNROLL
    for (int i = 0; i < OWN; i++) {
        loaded[i] = owns(i) ? logit_at(row, own_expert(i)) : 0;
        biases[i] = SIGMOID && owns(i) ? bias[own_expert(i)] : 0;
    }
    float shared_gate = SHARED_EXPERT == 2 ? logit_at(row, ROUTED) : 0;

    u32 keys[OWN];
    u32 best = 0;
    UNROLL
    for (int i = 0; i < OWN; i++) {
        keys[i] = owns(i) ? key_of(SIGMOID ? sigmoid(loaded[i]) + biases[i] : loaded[i]) : 0;
        best = larger(best, keys[i]);
    }
    bool kept = KEPT == GROUPS || group_is_kept(keys);
    float top = SIGMOID ? 0 : score_of(lanes_max(best, LANES));
    u32 bar = find_bar(kept ? best : 0);
    UNROLL
    for (int i = 0; i < OWN; i++)
        keys[i] = kept ? keys[i] : 0;
    u32 count = list_candidates(entries[wave], keys, bar);
    if (lane_id() < 16)
        entries[wave][count + lane_id()] = 0;
    sync_wave();
    rank_candidates(chosen[wave], entries[wave], count);
    sync_wave();

    /* The weight comes from the logit again, since taking the bias off the score would lose it. */
    bool is_routed = lane_id() < CHOSEN;
    u32 id = chosen[wave][is_routed ? lane_id() : 0];
    float logit = logit_at(row, id);
    float weight = !is_routed ? 0 : SIGMOID ? sigmoid(logit) : fast_exp2(LOG2_E * (logit - top));
    float sum = RENORMALISES ? weight : 0;
    UNROLL
    for (int i = 0; i < OWN; i++)
        if (!SIGMOID && !RENORMALISES && owns(i))
            sum += fast_exp2(LOG2_E * (loaded[i] - top));
    if (RENORMALISES || !SIGMOID)
        weight *= fast_reciprocal(lanes_sum(sum, !RENORMALISES ? LANES
                                                 : CHOSEN > 16 ? 32
                                                 : CHOSEN > 8  ? 16
                                                               : 8) +
                                  1e-20F);
    if (lane_id() < SLOTS) {
        u64 at = (u64)token * SLOTS + lane_id();
        ids[at] = is_routed ? id : ROUTED;
        w[at] = is_routed ? scale * weight : SHARED_EXPERT == 2 ? sigmoid(shared_gate) : 1;
    }
}
