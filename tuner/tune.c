#include "tuner/tune.h"

#include "kernels/catalog.h"
#include "tuner/history.h"
#include "tuner/race.h"

#define DEFAULT_CANDIDATES 32
#define SCREENING_ROUNDS 3
#define FINAL_ROUNDS 21
#define MAX_FINALISTS 8
/* A few samples can misjudge a config by about this much. */
#define FINALIST_MARGIN 1.05

typedef struct {
    Rig *rig;
    Database *db;
    const Workload *workload;
    const Watcher *watcher;
    GArray *candidates; /* of Contender */
    Result *results;    /* theirs */
} Search;

static Contender *candidate(const Search *search, guint index)
{
    return &g_array_index(search->candidates, Contender, index);
}

static void report(const Search *search, const Contender *contender)
{
    watcher_result(search->watcher, (int)(contender->result - search->results), contender->result);
}

static Contender *find_candidate(const Search *search, const Config *config)
{
    for (guint i = 0; i < search->candidates->len; i++)
        if (memcmp(&candidate(search, i)->config, config, sizeof *config) == 0)
            return candidate(search, i);
    return NULL;
}

static bool is_wanted(const Variant *variant, const TuneOptions *options)
{
    if (options->variant)
        return g_str_equal(options->variant->name, variant->name);
    return !variant->peer && !(options->built_in_only && variant->users_own);
}

/* A variant that the device rules out is listed once, not once for each of its configs. */
static GArray *list_configs(const Workload *workload, const TuneOptions *options,
                            const Target *target)
{
    GArray *configs = g_array_new(FALSE, FALSE, sizeof(Config));
    g_autoptr(GPtrArray) estimating = g_ptr_array_new();
    for (const Variant *const *variant = catalog_variants(workload->family); *variant; variant++) {
        if (!is_wanted(*variant, options))
            continue;
        Config config = config_default(workload->family, *variant, &workload->shape, target);
        if (variant_unavailable(*variant, target) ||
            ((*variant)->estimate_us &&
             !config_applies(workload->family, &config, &workload->shape, target, NULL)))
            g_array_append_val(configs, config);
        else if ((*variant)->estimate_us)
            g_ptr_array_add(estimating, (gpointer)*variant);
        else
            config_enumerate(*variant, configs);
    }
    g_ptr_array_add(estimating, NULL);
    g_autoptr(GArray) shortlist = config_shortlist(
        workload->family, (const Variant *const *)estimating->pdata, &workload->shape, target,
        options->candidates ? options->candidates : DEFAULT_CANDIDATES);
    g_array_append_vals(configs, shortlist->data, shortlist->len);
    return configs;
}

/* An earlier tuning may have looked further, and its winner is not to lose by being absent. */
static void add_standing_winner(GArray *configs, Database *db, const Device *device,
                                const Workload *workload, const TuneOptions *options)
{
    Config winner;
    if (!history_winner(db, device, workload, &winner, NULL) || !is_wanted(winner.variant, options))
        return;
    for (guint i = 0; i < configs->len; i++)
        if (memcmp(&g_array_index(configs, Config, i), &winner, sizeof winner) == 0)
            return;
    g_array_append_val(configs, winner);
}

static bool screen(const Search *search, Contender *contender, GError **error)
{
    int rounds = rig_device(search->rig)->target.simulated ? 1 : SCREENING_ROUNDS;
    return contender_verify(search->rig, contender, VERIFY_ON_DEVICE, search->watcher, error) &&
           contenders_time(search->rig, &contender, 1, rounds, search->watcher, error) >= 0 &&
           history_save(search->db, contender->result, error);
}

static bool screen_all(const Search *search, bool afresh, Tuning *tuning, GError **error)
{
    guint count = search->candidates->len;
    for (guint i = 0; i < count; i++) {
        Contender *contender = candidate(search, i);
        watcher_stage(search->watcher, "trying configs", (double)i / (count + 2));
        if (contender->program && !afresh && history_recall(search->db, contender->result))
            tuning->reused++;
        else if (contender->program && !screen(search, contender, error))
            return false;
        report(search, contender);
    }
    return true;
}

static int by_time(gconstpointer a, gconstpointer b)
{
    double first = (*(Contender *const *)a)->result->time_us.median;
    double second = (*(Contender *const *)b)->result->time_us.median;
    return (first > second) - (first < second);
}

static GPtrArray *rank_candidates(const Search *search)
{
    GPtrArray *ranking = g_ptr_array_new();
    for (guint i = 0; i < search->candidates->len; i++)
        if (contender_is_ok(candidate(search, i)))
            g_ptr_array_add(ranking, candidate(search, i));
    g_ptr_array_sort(ranking, by_time);
    return ranking;
}

static GPtrArray *pick_finalists(const Search *search, Contender *incumbent)
{
    GPtrArray *finalists = rank_candidates(search);
    Contender **ranked = (Contender **)finalists->pdata;
    guint count = 0;
    while (count < MIN(finalists->len, MAX_FINALISTS) &&
           ranked[count]->result->time_us.median <=
               FINALIST_MARGIN * ranked[0]->result->time_us.median)
        count++;
    g_ptr_array_set_size(finalists, (int)count);
    if (incumbent && contender_is_ok(incumbent) && !g_ptr_array_find(finalists, incumbent, NULL))
        g_ptr_array_add(finalists, incumbent);
    return finalists;
}

/* Interleaves the finalists. The incumbent stays unless it is clearly beaten. */
static bool run_final(const Search *search, Contender *incumbent, Contender **best, GError **error)
{
    g_autoptr(GPtrArray) finalists = pick_finalists(search, incumbent);
    Contender **field = (Contender **)finalists->pdata;
    for (guint i = 0; i < finalists->len; i++) {
        field[i]->result->sample_count = 0;
        /* A recalled one has not been compiled or run by this process. */
        if (!contender_verify(search->rig, field[i], VERIFY_ON_DEVICE, search->watcher, error))
            return false;
    }
    int rounds = rig_device(search->rig)->target.simulated ? SCREENING_ROUNDS : FINAL_ROUNDS;
    if (contenders_time(search->rig, field, (int)finalists->len, rounds, search->watcher, error) <
        0)
        return false;

    *best = NULL;
    for (guint i = 0; i < finalists->len; i++) {
        report(search, field[i]);
        if (!contender_is_ok(field[i]) && !history_save(search->db, field[i]->result, error))
            return false;
        if (contender_is_ok(field[i]) && (!*best || by_time(&field[i], best) < 0))
            *best = field[i];
    }
    if (*best && incumbent && contender_is_ok(incumbent) &&
        !stats_differs(result_speedup(incumbent->result, (*best)->result)))
        *best = incumbent;
    return true;
}

static void enter(const Search *search, GArray *entries, const Config *config, Purpose purpose,
                  Result *result)
{
    Contender entry = contender_enter(search->rig, config, purpose, result);
    g_array_append_val(entries, entry);
}

static bool is_clearly_faster(const Result *result, const Result *other)
{
    Estimate speedup = result_speedup(other, result);
    return result->status == STATUS_OK && stats_differs(speedup) && speedup.median > 1;
}

/*
 * The best of many noisy times is too good, so the winner is timed afresh, beside the default and
 * beside a standing winner of a variant that this tuning left out.
 */
static bool confirm(const Search *search, Contender *best, const Contender *untuned,
                    const Config *standing, Tuning *tuning, GError **error)
{
    g_autofree Result *untuned_result = g_new(Result, 1);
    g_autofree Result *standing_result = g_new(Result, 1);
    g_autoptr(GArray) entries = contenders_new();
    bool is_peer = best->config.variant->peer;
    bool challenges = standing && !is_peer;
    enter(search, entries, &best->config, is_peer ? PURPOSE_RUN : PURPOSE_WINNER, &tuning->winner);
    if (untuned && untuned != best && contender_is_ok(untuned))
        enter(search, entries, &untuned->config, PURPOSE_RUN, untuned_result);
    if (challenges)
        enter(search, entries, standing, PURPOSE_RUN, standing_result);
    Contender *field = (Contender *)entries->data;
    Watcher quiet = {.cancel = search->watcher->cancel};
    for (guint i = 0; i < entries->len; i++)
        if (!contender_verify(search->rig, &field[i], i ? VERIFY_ON_DEVICE : VERIFY_ON_HOST, &quiet,
                              error))
            return false;
    if (!race(search->rig, field, (int)entries->len, MEASURE_ONCE, &quiet, error))
        return false;

    tuning->has_winner = contender_is_ok(&field[0]);
    if (!tuning->has_winner) {
        *best->result = tuning->winner;
        best->result->purpose = PURPOSE_CANDIDATE;
        report(search, best);
        return history_save(search->db, best->result, error);
    }
    if (untuned && contender_is_ok(untuned))
        tuning->default_us = (untuned == best ? &tuning->winner : untuned_result)->time_us.median;
    if (challenges && is_clearly_faster(standing_result, &tuning->winner)) {
        tuning->winner.purpose = PURPOSE_RUN;
        g_strlcpy(tuning->still_best, standing_result->config, sizeof tuning->still_best);
    }
    return history_save(search->db, &tuning->winner, error);
}

static bool decide(const Search *search, bool afresh, Tuning *tuning, GError **error)
{
    const Device *device = rig_device(search->rig);
    const Workload *workload = search->workload;
    Config config;
    Contender *untuned =
        config_preferred(workload->family, &workload->shape, &device->target, &config, NULL)
            ? find_candidate(search, &config)
            : NULL;
    bool has_standing = history_winner(search->db, device, workload, &config, NULL);
    Contender *incumbent = has_standing ? find_candidate(search, &config) : untuned;
    const Config *standing = has_standing && !incumbent && !afresh ? &config : NULL;
    double steps = search->candidates->len + 2;
    while (!tuning->has_winner && contenders_any_ok((const Contender *)search->candidates->data,
                                                    (int)search->candidates->len)) {
        Contender *best = NULL;
        watcher_stage(search->watcher, "racing the finalists", (steps - 2) / steps);
        if (!run_final(search, incumbent, &best, error))
            return false;
        watcher_stage(search->watcher, "re-timing the winner", (steps - 1) / steps);
        if (best && !confirm(search, best, untuned, standing, tuning, error))
            return false;
    }
    return true;
}

bool tune(Session *session, const Workload *workload, const TuneOptions *options,
          const Watcher *watcher, Tuning *tuning, GError **error)
{
    g_autoptr(GTimer) timer = g_timer_new();
    Rig *rig = session_rig(session, workload, watcher, error);
    if (!rig)
        return false;
    g_autoptr(GArray) configs = list_configs(workload, options, &rig_device(rig)->target);
    add_standing_winner(configs, session_database(session), rig_device(rig), workload, options);
    g_autofree Result *results = g_new(Result, configs->len);
    g_autoptr(GArray) candidates = contenders_new();
    for (guint i = 0; i < configs->len; i++) {
        Contender contender = contender_enter(rig, &g_array_index(configs, Config, i),
                                              PURPOSE_CANDIDATE, &results[i]);
        g_array_append_val(candidates, contender);
    }

    *tuning = (Tuning){.configs = (int)configs->len, .default_us = NAN};
    Search search = {rig, session_database(session), workload, watcher, candidates, results};
    if (!rig_load(rig, watcher, error) || !screen_all(&search, options->afresh, tuning, error) ||
        !decide(&search, options->afresh, tuning, error))
        return false;
    for (guint i = 0; i < configs->len; i++)
        tuning->by_status[results[i].status]++;
    tuning->seconds = g_timer_elapsed(timer, NULL);
    return true;
}
