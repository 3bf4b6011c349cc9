/*
 * A wave routes one token, with no round over all experts for each choice. The CHOSEN largest of
 * the lanes' best scores set a bar that few experts pass, and those are ranked against each other.
 */
#include "kernels/common/wave.hip"

#define NO_SCORE as_float(0xFF800000U)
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

DEVICE float score_from(float logit, float bias)
{
    return SIGMOID ? sigmoid(logit) + bias : logit;
}

typedef struct {
    float first, second;
} BestTwo;

DEVICE BestTwo merged(BestTwo a, BestTwo b)
{
    float lesser = -maximum(-a.first, -b.first);
    return BestTwo{maximum(a.first, b.first), maximum(lesser, maximum(a.second, b.second))};
}

DEVICE bool group_is_kept(const float *scores)
{
    BestTwo best = {NO_SCORE, NO_SCORE};
    UNROLL
    for (int i = 0; i < OWN; i++)
        best = merged(best, BestTwo{scores[i], NO_SCORE});
    UNROLL
    for (int span = 1; span < GROUP_LANES; span *= 2)
        best = merged(best, BestTwo{as_float(from_other_half(as_bits(best.first), span)),
                                    as_float(from_other_half(as_bits(best.second), span))});
    u32 own = key_of(best.first + best.second);
    int rank = 0;
    UNROLL
    for (int group = 0; group < GROUPS; group++) {
        u32 other = shuffle(own, group * GROUP_LANES);
        rank += other > own || (other == own && group < lane_id() / GROUP_LANES);
    }
    return rank < KEPT;
}

/* At least CHOSEN experts reach it. Equal bests drop out together, which only lowers it. */
DEVICE float find_bar(u32 best)
{
    u32 bar = 0;
    UNROLL
    for (int i = 0; i < CHOSEN; i++) {
        bar = lanes_max(best, LANES);
        best = best == bar ? 0 : best;
    }
    return bar ? score_of(bar) : NO_SCORE;
}

/*
 * `passed` has a bit for each of the lane's experts. Their scores are worked out again, since
 * registers have no index. An entry orders by key, then by the lower id. Returns their count.
 */
DEVICE u32 list_candidates(u64 *entries, u32 passed, const Logit *row, const float *bias)
{
    u32 count = 0;
    NO_UNROLL
    for (u64 lanes = lanes_where(passed); lanes; lanes = lanes_where(passed)) {
        if (passed) {
            u32 expert = own_expert(lowest_bit(passed));
            u32 key = key_of(score_from(logit_at(row, expert), SIGMOID ? bias[expert] : 0));
            entries[count + count_below(lanes)] = (u64)key << 16 | (0xFFFF - expert);
        }
        count += count_lanes(lanes);
        passed &= passed - 1;
    }
    return count;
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
                rank += (u32)((own - entries[first + i]) >> 63);
        }
        if (rank < CHOSEN)
            chosen[rank] = 0xFFFF - (u16)own;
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
        u32 expert = owns(i) ? own_expert(i) : 0;
        loaded[i] = logit_at(row, expert);
        biases[i] = SIGMOID ? bias[expert] : 0;
    }
    float shared_gate = SHARED_EXPERT == 2 ? logit_at(row, ROUTED) : 0;

    float scores[OWN];
    float best = NO_SCORE;
    UNROLL
    for (int i = 0; i < OWN; i++) {
        scores[i] = owns(i) ? score_from(loaded[i], biases[i]) : NO_SCORE;
        best = maximum(best, scores[i]);
    }
    bool kept = KEPT == GROUPS || group_is_kept(scores);
    float top = SIGMOID ? 0 : score_of(lanes_max(key_of(best), LANES));
    float bar = find_bar(kept ? key_of(best) : 0);
    u32 passed = 0;
    UNROLL
    for (int i = 0; i < OWN; i++)
        if (owns(i) && !(scores[i] < bar)) /* NaN passes, so that there are always enough */
            passed |= 1U << i;
    u32 count = list_candidates(entries[wave], kept ? passed : 0, row, bias);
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
