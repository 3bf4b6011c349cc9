#include "app/tui/score.h"

KernelUse score_peak_use(const Result *result)
{
    KernelUse peak = {.registers = NAN, .shared_bytes = NAN, .spill_bytes = NAN};
    for (const KernelUse *use = result->kernels; use < result->kernels + result->kernel_count;
         use++) {
        peak.registers = fmax(peak.registers, use->registers);
        peak.shared_bytes = fmax(peak.shared_bytes, use->shared_bytes);
        peak.spill_bytes = fmax(peak.spill_bytes, use->spill_bytes);
    }
    return peak;
}

Score score_of(const Result *result)
{
    Score score = {.id = result->id,
                   .status = result->status,
                   .time_us = result->status == STATUS_OK ? result->time_us.median : NAN,
                   .floor_share = result_floor_share(result),
                   .gbps = result_gbps(result),
                   .tflops = result_tflops(result),
                   .use = score_peak_use(result),
                   .simulated = result->device.target.simulated,
                   .shared_gpu = result->shared_gpu};
    g_strlcpy(score.config, result->config, sizeof score.config);
    g_strlcpy(score.reason, result->message, sizeof score.reason);
    return score;
}

Style score_style(Status status)
{
    return status == STATUS_OK            ? STYLE_GOOD
           : status == STATUS_UNSUPPORTED ? STYLE_MUTED
                                          : STYLE_BAD;
}

Label score_status(Status status)
{
    const char *sign = status == STATUS_OK ? "✓" : status == STATUS_UNSUPPORTED ? "–" : "✗";
    return label_printf("%s %s", sign, status_name(status));
}

void score_put_time(ListingCell *cell, const Score *score)
{
    const char *mark = score->shared_gpu ? "!" : score->simulated ? "~" : "";
    listing_put_number(cell, score->time_us, "%s%s", mark, label_number(score->time_us).text);
    if (score->shared_gpu)
        cell->style = STYLE_WARNING;
}

void score_put_floor(ListingCell *cell, const Score *score)
{
    listing_put_number(cell, score->floor_share, "%.0f%%", 100 * score->floor_share);
    cell->bar = score->floor_share;
}

void score_put_speedup(ListingCell *cell, const Score *baseline, const Score *score)
{
    static const double clear_gain = 1.02;
    double speedup = baseline ? baseline->time_us / score->time_us : NAN;
    listing_put_number(cell, speedup, "%s%.2fx",
                       baseline && baseline->race == score->race ? "" : "≈", speedup);
    if (cell->value > clear_gain)
        cell->style = STYLE_GOOD;
}

static void put_figure(ListingCell *cell, double value, bool whole)
{
    listing_put_number(cell, value, "%s",
                       (whole ? label_measure("%.0f", value) : label_number(value)).text);
}

void score_fill(ListingCell *cell, const Score *score, int column, const Score *baseline)
{
    enum { TIME, FLOOR, SPEEDUP, BANDWIDTH, TFLOPS, REGISTERS, SPILL, CHECK };
    if (!score) {
        listing_put(cell, STYLE_MUTED, "%s", column == TIME ? "–" : "");
    } else if (score->status == STATUS_UNSUPPORTED) {
        listing_put(cell, STYLE_MUTED, "– %s", score->reason);
        cell->spans = true;
    } else if (score->status != STATUS_OK) {
        listing_put(cell, score_style(score->status), "%s: %s", score_status(score->status).text,
                    score->reason);
        cell->spans = true;
    } else if (column == TIME)
        score_put_time(cell, score);
    else if (column == FLOOR)
        score_put_floor(cell, score);
    else if (column == SPEEDUP)
        score_put_speedup(cell, baseline, score);
    else if (column == BANDWIDTH || column == TFLOPS)
        put_figure(cell, column == TFLOPS ? score->tflops : score->gbps, false);
    else if (column == REGISTERS || column == SPILL)
        put_figure(cell, column == SPILL ? score->use.spill_bytes : score->use.registers, true);
    else
        listing_put(cell, STYLE_GOOD, "✓");
}
