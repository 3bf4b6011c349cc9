/* The steps around a mixture of experts. Pair t * k + j is token t's choice number j. */
#pragma once

#include "kernels/variant.h"

enum { MOE_MAX_EXPERTS = 1024, MOE_MAX_CHOICES = 32, MOE_MAX_PAIRS = 1 << 22 };

typedef enum { ROUTING_UNIFORM, ROUTING_SKEWED, ROUTING_SINGLE } Routing;

typedef struct {
    int64_t tokens, experts, choices;
    Routing routing;
} Pairs;

static inline int64_t pairs_count(const Pairs *pairs)
{
    return pairs->tokens * pairs->choices;
}

/* Why the families do not take such pairs, or NULL. */
const char *pairs_refuse(const Pairs *pairs);

/* A token's experts are distinct, unless the routing sends every pair to one. */
void pairs_draw(const Pairs *pairs, uint64_t seed, int32_t *ids);

/*
 * Sorts by expert, then by pair, with each expert's run padded to a multiple of `block`. Sets each
 * pair's place, or -1 if its id is no expert's, and each expert's count. Returns the padded length.
 */
int64_t pairs_sort(const Pairs *pairs, const int32_t *ids, int64_t block, int32_t *places,
                   int32_t *counts);

/* The output must be exactly this. */
void moe_expect_exactly(const Problem *problem, int buffer, const void *values);

bool moe_serves(const Family *family, const Model *model);

/* Without a counting launch, every block reads every id. */
enum { MAX_UNCOUNTED_PAIRS = 1 << 16 };

/* The launches of sort.hip. The caller's arguments follow the three that this sets. */
typedef struct {
    Pairs pairs;
    int64_t block; /* 0 for dispatch, which has no padding */
    int threads, items;
    bool counted; /* by a launch of its own */
    Address ids;
    Arg outputs[8];
} Sort;

/* Sets threads, items and counted to suit the pairs. */
void sort_choose(Sort *sort);
bool sort_plan(const Sort *sort, const char *source, const Target *target, Plan *plan,
               GError **error);

enum {
    TOPK_T,
    TOPK_E,
    TOPK_K,
    TOPK_SIGMOID,
    TOPK_SHARED,
    TOPK_GROUPS,
    TOPK_KEPT,
    TOPK_RAW,
    TOPK_SCALED,
    TOPK_BF16,
    TOPK_TIES
};
enum { TOPK_LOGITS, TOPK_BIAS, TOPK_IDS, TOPK_W };
enum { SHARED_NONE, SHARED_PLAIN, SHARED_GATED };

typedef struct {
    int routed, chosen; /* E and k without the shared expert */
    int shared, columns;
    int groups, kept;
    bool sigmoid, renormalises, ties;
    float scale;
} Router;

Router router_of(const Shape *shape);
void topk_reference(const Family *family, Problem *problem);

enum { ALIGN_T, ALIGN_E, ALIGN_K, ALIGN_B, ALIGN_ROUTING, ALIGN_PADDED };
enum { ALIGN_IDS, ALIGN_SORTED_IDS, ALIGN_EXPERT_IDS, ALIGN_TOTAL };

enum { SUM_T, SUM_H, SUM_K, SUM_F16 };
enum { SUM_Y, SUM_OUT };

/* The fields of dispatch and combine. The second step of each only reorders rows. */
enum {
    EXCHANGE_T,
    EXCHANGE_H,
    EXCHANGE_E,
    EXCHANGE_K,
    EXCHANGE_RANKS,
    EXCHANGE_REORDERS,
    EXCHANGE_ROUTING,
    EXCHANGE_F16
};
enum {
    DISPATCH_X,
    DISPATCH_XP,
    DISPATCH_COUNTS,
    DISPATCH_IDS,
    DISPATCH_W,
    DISPATCH_WP,
    DISPATCH_POS,
    DISPATCH_SEND_COUNTS
};
enum { COMBINE_Y, COMBINE_OUT, COMBINE_COUNTS, COMBINE_POS, COMBINE_W };

static inline Pairs exchange_pairs(const Shape *shape)
{
    const int64_t *size = shape->value;
    return (Pairs){size[EXCHANGE_T], size[EXCHANGE_E], size[EXCHANGE_K],
                   (Routing)size[EXCHANGE_ROUTING]};
}

extern const Family moe_topk_family, moe_align_family, moe_sum_family, moe_dispatch_family,
    moe_combine_family;
extern const Variant *const sum_variants[], *const dispatch_variants[], *const combine_variants[];

#define ROUTING_FIELD                                                                              \
    {                                                                                              \
        .name = "routing", .help = "how the inputs spread pairs over experts",                     \
        CHOICES("uniform", "skewed", "single")                                                     \
    }
