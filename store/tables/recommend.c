/* Which of a key's rows should stay, and why. */
#include "store/tables/conflicts.h"
#include "store/tables/row.h"
#include "store/tables/trust.h"

#include <math.h>

/* aiter's tuner also takes less than this for no gain. */
#define CLOSE_CALL 1.03

typedef struct {
    int contender;
    Basis basis;
    int rival; /* the one that the reason speaks of */
    bool worth_measuring;
} Verdict;

static int collapse_order(gconstpointer left, gconstpointer right, gpointer data)
{
    const Conflict *conflict = data;
    return conflict->contenders[*(const int *)left].mine -
           conflict->contenders[*(const int *)right].mine;
}

/* One contender for each kernel: the first that is not mine, or else the first. */
static GArray *distinct_kernels(const Conflict *conflict, bool skip_my_files)
{
    g_autoptr(GArray) order = g_array_new(FALSE, FALSE, sizeof(int));
    for (int i = 0; i < conflict->count; i++)
        if (!skip_my_files || !conflict->contenders[i].in_my_file)
            g_array_append_val(order, i);
    g_array_sort_with_data(order, collapse_order, (gpointer)conflict);
    GArray *distinct = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < order->len; i++) {
        int candidate = g_array_index(order, int, i);
        bool seen = false;
        for (guint j = 0; !seen && j < distinct->len; j++)
            seen = tuned_rows_same_kernel(conflict_row(conflict, candidate),
                                          conflict_row(conflict, g_array_index(distinct, int, j)));
        if (!seen)
            g_array_append_val(distinct, candidate);
    }
    return distinct;
}

static double measured_cost(const Contender *contender)
{
    return contender->measured_us;
}

static double trusted_cost(const Contender *contender)
{
    return contender->row->doubts ? INFINITY : contender->row->us;
}

static double error_cost(const Contender *contender)
{
    return contender->row->doubts & DOUBT_WRONG ? 1 : 0;
}

static double aiter_cost(const Contender *contender)
{
    /* pandas sorts a missing time last, and aiter fills in 0 for a file with no us column. */
    double us = contender->row->file->has_us ? contender->row->us : 0;
    return isnan(us) ? INFINITY : MIN(us, G_MAXDOUBLE);
}

/* The first with the lowest cost among `candidates`, leaving out `except`. */
static int cheapest(const Conflict *conflict, const GArray *candidates, int except,
                    double (*cost)(const Contender *))
{
    int best = -1;
    for (guint i = 0; i < candidates->len; i++) {
        int candidate = g_array_index(candidates, int, i);
        if (candidate != except && (best < 0 || cost(&conflict->contenders[candidate]) <
                                                    cost(&conflict->contenders[best])))
            best = candidate;
    }
    return best;
}

static Verdict judge(const Conflict *conflict, const GArray *kernels)
{
    if (kernels->len == 1)
        return (Verdict){.contender = g_array_index(kernels, int, 0), .basis = BASIS_SAME_KERNEL};
    bool all_measured = true;
    for (guint i = 0; i < kernels->len; i++)
        all_measured &= conflict->contenders[g_array_index(kernels, int, i)].measured_us > 0;
    if (all_measured) {
        int best = cheapest(conflict, kernels, -1, measured_cost);
        return (Verdict){.contender = best,
                         .basis = BASIS_MEASURED,
                         .rival = cheapest(conflict, kernels, best, measured_cost)};
    }

    int best = cheapest(conflict, kernels, -1, trusted_cost);
    const TunedRow *row = conflict_row(conflict, best);
    if (row->doubts)
        return (Verdict){.contender = cheapest(conflict, kernels, -1, error_cost),
                         .basis = BASIS_NO_TRUST,
                         .worth_measuring = true};
    int rival = cheapest(conflict, kernels, best, aiter_cost);
    const Contender *runner_up =
        &conflict->contenders[cheapest(conflict, kernels, best, trusted_cost)];
    return (Verdict){.contender = best,
                     .basis = conflict_row(conflict, rival)->doubts ? BASIS_TRUST : BASIS_TIME,
                     .rival = rival,
                     .worth_measuring = trusted_cost(runner_up) < CLOSE_CALL * row->us};
}

static char *explain_distrust(const TunedRow *row)
{
    g_autofree char *doubts = trust_explain(row);
    return g_strdup_printf("%s line %d %s", row->file->model, row->cells->line, doubts);
}

static char *explain(const Conflict *conflict, const Verdict *verdict)
{
    const Contender *winner = &conflict->contenders[verdict->contender];
    const Contender *rival = &conflict->contenders[verdict->rival];
    g_autofree char *name = conflict_contender_name(conflict, verdict->contender);
    g_autofree char *distrust =
        explain_distrust(verdict->basis == BASIS_TRUST ? rival->row : winner->row);
    switch (verdict->basis) {
    case BASIS_SAME_KERNEL:
        return g_strdup("the rows name the same kernel, so the same code runs whichever stays");
    case BASIS_MEASURED:
        return g_strdup_printf("timed afresh, %s takes %g us against %g", name, winner->measured_us,
                               rival->measured_us);
    case BASIS_TRUST:
        return g_steal_pointer(&distrust);
    case BASIS_TIME:
        return g_strdup_printf("%s is %.2fx as fast, at %g us against %g", name,
                               rival->row->us / winner->row->us, winner->row->us, rival->row->us);
    case BASIS_NO_TRUST:
        break;
    }
    return g_strdup_printf("no row's time can be trusted, so the first%s stays; %s",
                           winner->row->doubts & DOUBT_WRONG ? "" : " within the error limit",
                           distrust);
}

void conflict_recommend(Conflict *conflict)
{
    g_autoptr(GArray) kernels = distinct_kernels(conflict, false);
    Verdict verdict = judge(conflict, kernels);
    conflict->recommended = verdict.contender;
    conflict->basis = verdict.basis;
    conflict->worth_measuring = verdict.worth_measuring;
    g_free(conflict->reason);
    conflict->reason = explain(conflict, &verdict);
    conflict->fastest = 0;
    for (int i = 1; i < conflict->count; i++)
        if (aiter_cost(&conflict->contenders[i]) <
            aiter_cost(&conflict->contenders[conflict->fastest]))
            conflict->fastest = i;
}

void conflict_decide(Conflict *conflict, Policy policy)
{
    conflict_keep(conflict, policy == POLICY_FASTEST ? conflict->fastest : conflict->recommended);
    if (policy != POLICY_MINE_ONLY)
        return;
    g_autoptr(GArray) theirs = distinct_kernels(conflict, true);
    conflict->mine_only = true;
    if (theirs->len)
        conflict->kept = judge(conflict, theirs).contender;
    bool drops = false;
    for (int i = 0; i < conflict->count; i++)
        drops |= conflict_drops(conflict, i);
    if (!drops)
        conflict_keep(conflict, -1);
}
