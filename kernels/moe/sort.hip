/*
 * A stable counting sort of pairs by expert. Each block places one chunk of pairs. It works out all
 * the experts' counts for itself, so that no block waits for another: from the ids, or if COUNTED,
 * from a table of each chunk's counts. PADDING is moe_align's block size, or 0 for dispatch.
 */
#include "kernels/moe/scan.hip"

#define CHUNK (BLOCK * ITEMS)
#define UNIT (PADDING ? PADDING : 1)
#define OWN_EXPERTS ((EXPERTS + BLOCK - 1) / BLOCK)
/* Ids that are no expert's go in one more bucket. */
#define BUCKETS (EXPERTS + 1)

typedef struct {
    u32 before[BUCKETS]; /* pairs in earlier chunks; later, where this chunk's first goes */
    u32 rest[BUCKETS];   /* the other pairs; later, where the expert's pairs end */
    alignas(16) u32 of_wave[WAVES];
    union {
        u16 in_wave[WAVES][BUCKETS]; /* each wave's pairs; later, those of the waves before it */
        Vector vectors[(WAVES * BUCKETS + 7) / 8];
    };
} Tally;

DEVICE u32 bucket_of(u32 id)
{
    return id < EXPERTS ? id : EXPERTS;
}

DEVICE u32 padded(u32 count)
{
    return (count + UNIT - 1) / UNIT * UNIT;
}

/* A wave's pairs are consecutive. */
DEVICE u32 own_pair(int item)
{
    return block_id() * CHUNK + ((u32)thread_id() / LANES * ITEMS + item) * LANES + lane_id();
}

DEVICE void load_own(u32 *own, const u32 *ids, u32 pairs)
{
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        own[i] = own_pair(i) < pairs ? ids[own_pair(i)] : EXPERTS;
}

KERNEL(BLOCK) void count_chunks(const u32 *ids, u32 *table, u32 pairs)
{
    SHARED u32 counts[BUCKETS];
    u32 own[ITEMS];
    load_own(own, ids, pairs);
    NO_UNROLL
    for (int bucket = thread_id(); bucket < BUCKETS; bucket += BLOCK)
        counts[bucket] = 0;
    sync_block();
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        shared_add(counts + bucket_of(own[i]), 1);
    sync_block();
    NO_UNROLL
    for (int expert = thread_id(); expert < EXPERTS; expert += BLOCK)
        table[block_id() * EXPERTS + expert] = counts[expert];
}

DEVICE void count_all(Tally *tally, const u32 *table, u32 pairs)
{
    u32 entries = COUNTED ? (pairs + CHUNK - 1) / CHUNK * EXPERTS : pairs;
    u32 first_own = block_id() * (COUNTED ? EXPERTS : CHUNK);
    NO_UNROLL
    for (u32 first = thread_id(); first < entries; first += BLOCK * BATCH) {
        u32 loaded[BATCH];
        UNROLL
        for (int i = 0; i < BATCH; i++)
            loaded[i] = first + i * BLOCK < entries ? table[first + i * BLOCK]
                        : COUNTED                   ? 0
                                                    : EXPERTS;
        UNROLL
        for (int i = 0; i < BATCH; i++) {
            u32 entry = first + i * BLOCK;
            u32 *counts = entry < first_own ? tally->before : tally->rest;
            shared_add(counts + (COUNTED ? entry % EXPERTS : bucket_of(loaded[i])),
                       COUNTED ? loaded[i] : 1);
        }
    }
}

/* How many earlier pairs of this wave are in the same bucket. */
DEVICE u32 rank_in_wave(u16 *counts, u32 bucket)
{
    u64 alike = ~0ULL >> (64 - LANES);
    UNROLL
    for (int bit = 0; bit < 11; bit++)
        if (EXPERTS >> bit) {
            bool set = bucket >> bit & 1;
            alike &= lanes_where(set) ^ (set ? 0 : ~0ULL);
        }
    u32 earlier = counts[bucket];
    u32 below = count_below(alike);
    sync_wave();
    if (alike >> lane_id() == 1) /* the last of them */
        counts[bucket] = (u16)(earlier + below + 1);
    sync_wave();
    return earlier + below;
}

DEVICE void find_starts(Tally *tally, bool has_pairs)
{
    NO_UNROLL
    for (int expert = thread_id(); has_pairs && expert < EXPERTS; expert += BLOCK) {
        u32 counts[WAVES];
        UNROLL
        for (int wave = 0; wave < WAVES; wave++)
            counts[wave] = tally->in_wave[wave][expert];
        u32 sum = 0;
        UNROLL
        for (int wave = 0; wave < WAVES; wave++) {
            tally->in_wave[wave][expert] = (u16)sum;
            sum += counts[wave];
        }
    }
    u32 totals[OWN_EXPERTS];
    u32 length = 0;
    u32 first = thread_id() * OWN_EXPERTS;
    UNROLL
    for (int i = 0; i < OWN_EXPERTS; i++) {
        totals[i] = first + i < EXPERTS ? tally->before[first + i] + tally->rest[first + i] : 0;
        length += padded(totals[i]);
    }
    u32 start = sum_below(length, tally->of_wave);
    UNROLL
    for (int i = 0; i < OWN_EXPERTS; i++)
        if (first + i < EXPERTS) {
            tally->before[first + i] += start;
            tally->rest[first + i] = start + totals[i];
            start += padded(totals[i]);
        }
}

/* Gives the place of each of the thread's pairs, or -1. */
DEVICE void sort_chunk(Tally *tally, i32 *places, const u32 *ids, const u32 *table, u32 pairs)
{
    u32 own[ITEMS];
    load_own(own, ids, pairs);
    bool has_pairs = block_id() * CHUNK < pairs;
    NO_UNROLL
    for (int bucket = thread_id(); bucket < BUCKETS; bucket += BLOCK)
        tally->before[bucket] = tally->rest[bucket] = 0;
    NO_UNROLL
    for (u32 i = thread_id(); has_pairs && i < sizeof tally->vectors / sizeof(Vector); i += BLOCK)
        tally->vectors[i] = Vector{};
    sync_block();
    count_all(tally, table, pairs);
    u16 *in_wave = tally->in_wave[(u32)thread_id() / LANES];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        places[i] = own_pair(i) - lane_id() < pairs ? rank_in_wave(in_wave, bucket_of(own[i])) : 0;
    sync_block();
    find_starts(tally, has_pairs);
    sync_block();
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        places[i] = own[i] < EXPERTS ? places[i] + tally->before[own[i]] + in_wave[own[i]] : -1;
}

DEVICE u32 start_of(const Tally *tally, u32 expert)
{
    return expert ? padded(tally->rest[expert - 1]) : 0;
}

#if PADDING
KERNEL(BLOCK)
void place_pairs(const u32 *ids, const u32 *table, u32 pairs, u32 *sorted_ids, i32 *expert_ids,
                 u32 *total)
{
    SHARED Tally tally;
    i32 places[ITEMS];
    sort_chunk(&tally, places, ids, table, pairs);
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        if (places[i] >= 0)
            sorted_ids[places[i]] = own_pair(i);

    u32 thread = block_id() * BLOCK + thread_id();
    u32 expert = thread / LANES;
    if (expert < EXPERTS) {
        u32 end = tally.rest[expert];
        NO_UNROLL
        for (u32 at = end + lane_id(); at < padded(end); at += LANES)
            sorted_ids[at] = pairs;
        NO_UNROLL
        for (u32 at = start_of(&tally, expert) / UNIT + lane_id(); at * UNIT < end; at += LANES)
            expert_ids[at] = expert;
    }
    u32 used = start_of(&tally, EXPERTS);
    u32 capacity = pairs + EXPERTS * (UNIT - 1);
    u32 threads = block_count() * BLOCK;
    NO_UNROLL
    for (u32 at = used + thread; at < capacity; at += threads)
        sorted_ids[at] = pairs;
    NO_UNROLL
    for (u32 at = used / UNIT + thread; at * UNIT < capacity; at += threads)
        expert_ids[at] = -1;
    if (thread == 0)
        *total = used;
}
#else
KERNEL(BLOCK)
void place_pairs(const u32 *ids, const u32 *table, u32 pairs, const float *w, float *wp, i32 *pos,
                 u32 *counts, u32 *send_counts, u32 rank_experts)
{
    SHARED Tally tally;
    float weights[ITEMS];
    UNROLL
    for (int i = 0; i < ITEMS; i++)
        weights[i] = own_pair(i) < pairs ? w[own_pair(i)] : 0;
    i32 places[ITEMS];
    sort_chunk(&tally, places, ids, table, pairs);
    UNROLL
    for (int i = 0; i < ITEMS; i++) {
        if (own_pair(i) < pairs)
            pos[own_pair(i)] = places[i];
        if (places[i] >= 0)
            wp[places[i]] = weights[i];
    }
    NO_UNROLL
    for (u32 i = thread_id(); block_id() == 0 && i < EXPERTS; i += BLOCK) {
        counts[i] = tally.rest[i] - start_of(&tally, i);
        if (i * rank_experts < EXPERTS)
            send_counts[i] =
                start_of(&tally, (i + 1) * rank_experts) - start_of(&tally, i * rank_experts);
    }
}
#endif
