/* Ids have no tolerance. Instead, a logit is drawn again until no choice is too close to call. */
#include "kernels/moe/moe.h"

/* Twenty f32 ulps of a score near 12. */
#define MARGIN 2e-5
/* A fast exponential's error grows with its argument. */
#define WEIGHT_SLACK 0x1p-15

typedef struct {
    const Problem *problem;
    Router router;
    int64_t token;
    int64_t draws;
    double logits[MOE_MAX_EXPERTS];
    double scores[MOE_MAX_EXPERTS];
} Row;

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/*
 * Without groups, the bias is so large that it swamps a small p. With them it makes every score
 * negative, so that masking with 0 goes wrong. No two are near each other.
 */
static float bias_of(const Router *router, uint64_t seed, int expert)
{
    const int prime = 1031;
    float spread = router->ties ? 0 : (float)((expert * 389 + (int)(seed % prime)) % prime) / 4096;
    return (router->groups > 1 ? -2.0F : 12.0F) + spread;
}

static float draw_logit(Row *row)
{
    const Router *router = &row->router;
    float normal = random_normal(random_bits(row->problem->seed, row->token), row->draws++);
    if (router->ties) /* the quarter keeps two different sums of sigmoids from being equal */
        return 0.25F + (row->token % 8 == 1 ? 0 : roundf(normal));
    if (row->token % 8 != 1 || router->groups > 1)
        return 1.5F * normal;
    /* Where p is near 1e-8, or where exp overflows unless the maximum is taken off. */
    return router->sigmoid ? normal - 18 : 8 * normal + 96;
}

static void draw(Row *row, int expert)
{
    const Problem *problem = row->problem;
    ElementType type = problem->buffers[TOPK_LOGITS].type;
    float logit = format_round(type, draw_logit(row));
    element_set(type, problem->input[TOPK_LOGITS], row->token * row->router.columns + expert,
                logit);
    row->logits[expert] = row->scores[expert] = logit;
    if (row->router.sigmoid && expert < row->router.routed)
        row->scores[expert] =
            sigmoid(logit) + element_get(TYPE_F32, problem->input[TOPK_BIAS], expert);
}

/* The indices of the `wanted` largest values, in order, the lower of equals first. */
static void find_best(const double *values, int count, int wanted, int *best)
{
    for (int i = 0; i < count; i++) {
        int place = MIN(i, wanted);
        for (; place > 0 && values[i] > values[best[place - 1]]; place--)
            if (place < wanted)
                best[place] = best[place - 1];
        if (place < wanted)
            best[place] = i;
    }
}

static bool too_close(const Router *router, double higher, double lower)
{
    return higher - lower < MARGIN && !(router->ties && higher == lower);
}

/* These two return an expert to draw again, or -1. */
static int drop_groups(const Router *router, double *scores)
{
    int size = router->routed / router->groups;
    double sums[MOE_MAX_CHOICES] = {0};
    int leaders[MOE_MAX_CHOICES] = {0};
    for (int group = 0, first = 0; group < router->groups; group++, first += size) {
        int two[2] = {0};
        find_best(scores + first, size, 2, two);
        sums[group] = scores[first + two[0]] + scores[first + two[1]];
        leaders[group] = first + two[0];
    }
    int order[MOE_MAX_CHOICES] = {0};
    find_best(sums, router->groups, router->groups, order);
    for (int expert = router->kept * size; expert < router->routed; expert++)
        scores[order[expert / size] * size + expert % size] = -INFINITY;
    int first_dropped = order[router->kept];
    return too_close(router, sums[order[router->kept - 1]], sums[first_dropped])
               ? leaders[first_dropped]
               : -1;
}

static int select_experts(const Row *row, int *best)
{
    const Router *router = &row->router;
    double scores[MOE_MAX_EXPERTS];
    memcpy(scores, row->scores, (size_t)router->routed * sizeof *scores);
    int doubtful = router->kept < router->groups ? drop_groups(router, scores) : -1;
    int compared = MIN(router->chosen + 1, router->routed);
    find_best(scores, router->routed, compared, best);
    for (int i = 1; doubtful < 0 && i < compared; i++)
        if (too_close(router, scores[best[i - 1]], scores[best[i]]))
            doubtful = best[i];
    return doubtful;
}

static void expect_slot(const Row *row, int slot, int id, double weight)
{
    int64_t at = row->token * row->problem->buffers[TOPK_IDS].columns + slot;
    problem_expect(row->problem, TOPK_IDS, at, (float)id, 0);
    problem_expect(row->problem, TOPK_W, at, (float)weight, (float)(WEIGHT_SLACK * weight));
}

static void expect_row(Row *row)
{
    const Router *router = &row->router;
    for (int expert = 0; expert < router->columns; expert++)
        draw(row, expert);
    int best[MOE_MAX_CHOICES + 1] = {0};
    for (int doubtful = select_experts(row, best); doubtful >= 0;
         doubtful = select_experts(row, best))
        draw(row, doubtful);

    double (*weigh)(double) = router->sigmoid ? sigmoid : exp;
    double sum = router->renormalises ? 1e-20 : router->sigmoid;
    for (int i = 0; router->renormalises && i < router->chosen; i++)
        sum += weigh(row->logits[best[i]]);
    for (int i = 0; !router->renormalises && !router->sigmoid && i < router->routed; i++)
        sum += weigh(row->logits[i]);
    for (int i = 0; i < router->chosen; i++)
        expect_slot(row, i, best[i], router->scale * weigh(row->logits[best[i]]) / sum);
    if (router->shared)
        expect_slot(row, router->chosen, router->routed,
                    router->shared == SHARED_GATED ? sigmoid(row->logits[router->routed]) : 1);
}

void topk_reference(G_GNUC_UNUSED const Family *family, Problem *problem)
{
    Router router = router_of(&problem->shape);
    for (int expert = 0; router.sigmoid && expert < router.routed; expert++)
        element_set(TYPE_F32, problem->input[TOPK_BIAS], expert,
                    bias_of(&router, problem->seed, expert));
#pragma omp parallel for
    for (int64_t token = 0; token < problem->shape.value[TOPK_T]; token++)
        expect_row(&(Row){.problem = problem, .router = router, .token = token});
}
