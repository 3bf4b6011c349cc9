#include "app/tui/panels.h"

#include "app/tui/score.h"
#include "app/tui/widgets/abridge.h"
#include "app/tui/widgets/chart.h"

enum { LEAST_PLOT_ROWS = 4 };

char *panel_device_text(const Device *device)
{
    if (device->target.simulated)
        return g_strdup_printf("simulated, %d lanes", device->target.lanes);
    return g_strdup_printf("%s %s %d %s", device->name, device->target.arch,
                           device->target.cu_count,
                           g_str_has_prefix(device->target.arch, "sm_") ? "SM" : "CU");
}

static char *describe_use(const KernelUse *use)
{
    if (isnan(use->registers) && isnan(use->spill_bytes))
        return g_strdup("registers and spills not reported");
    return g_strdup_printf("%s registers, %s shared, %s %s",
                           label_measure("%.0f", use->registers).text,
                           label_bytes(use->shared_bytes).text,
                           use->spill_bytes == 0 ? "no" : label_bytes(use->spill_bytes).text,
                           use->spill_bytes == 0 ? "spills" : "spilled");
}

static void draw_speed(Area line, const Result *result)
{
    draw_text(&line, STYLE_FOCUS, "%s", label_time(result->time_us.median).text);
    if (result->sample_count > 1)
        draw_whole(&line, STYLE_MUTED, " ±%.1f%%", 100 * stats_spread(result->time_us));
    draw_whole(&line, STYLE_STRONG, "  %s", label_bandwidth(result_gbps(result)).text);
    draw_whole(&line, STYLE_TEXT, "  %s TFLOPS", label_number(result_tflops(result)).text);
    if (!isnan(result->floor_us))
        draw_whole(&line, STYLE_MUTED, "  %s-bound", result->compute_bound ? "compute" : "memory");
}

static void draw_floor(Area line, const Result *result)
{
    static const double near_floor = 0.9;
    double share = result_floor_share(result);
    if (isnan(share)) {
        draw_text(&line, STYLE_MUTED,
                  result->sample_count ? "no floor was measured" : "not timed yet");
        return;
    }
    draw_text(&line, STYLE_STRONG, "%.0f%%", 100 * share);
    draw_text(&line, STYLE_TEXT, " of floor ");
    draw_right(&line, STYLE_MUTED, " %s", label_time(result->floor_us).text);
    chart_progress(line, share >= near_floor ? STYLE_GOOD : STYLE_GRAPH_1, share);
}

static void draw_latency(Area area, const Result *result)
{
    Trace trace = {0};
    for (int i = MAX(0, result->moment_count - area.width); i < result->moment_count; i++)
        trace_add(&trace, result->moments[i].time_us);
    /* A short run has few moments, and its samples show more. */
    if (result->moment_count < 2 && result->sample_count) {
        trace.count = 0;
        for (int i = MAX(0, result->sample_count - area.width); i < result->sample_count; i++)
            trace_add(&trace, result->samples_us[i]);
    }
    if (area.height < LEAST_PLOT_ROWS) {
        chart_sparkline(area, STYLE_GRAPH_1, trace.values, trace.count,
                        fmax(trace_highest(&trace), 1.5 * result->time_us.median));
        return;
    }
    PlotSeries series = {.style = STYLE_GRAPH_1, .y = trace.values, .count = trace.count};
    bool floor_is_near = result_floor_share(result) > 0.6;
    chart_plot(area, &(Plot){.series = &series,
                             .series_count = 1,
                             .least_span = 0.1,
                             .level = result->floor_us,
                             .level_name = floor_is_near ? "floor, µs" : NULL});
}

static void draw_success(Area inside, const Result *result)
{
    draw_speed(area_cut_top(&inside, 1), result);
    draw_floor(area_cut_top(&inside, 1), result);
    KernelUse peak = score_peak_use(result);
    g_autofree char *use = describe_use(&peak);
    Area line = area_cut_bottom(&inside, 1);
    draw_text(&line, peak.spill_bytes > 0 ? STYLE_WARNING : STYLE_MUTED, "%s", use);
    g_autofree char *verdict = verdict_text(&result->verdict);
    line = area_cut_bottom(&inside, 1);
    if (!draw_whole(&line, STYLE_GOOD, "✓ %s", verdict))
        draw_text(&line, STYLE_GOOD, "✓ all %s within tolerance",
                  label_count(result->verdict.elements).text);
    draw_latency(inside, result);
}

static void draw_failure(Area inside, const Result *result)
{
    Area line = area_cut_top(&inside, 1);
    draw_text(&line, score_style(result->status), "%s", score_status(result->status).text);
    draw_right(&line, STYLE_MUTED,
               result->status == STATUS_WRONG ? "i shows where" : "v shows all");
    draw_paragraph(&inside, STYLE_TEXT, "%s", result->message);
}

static Label describe_conditions(const Result *result)
{
    if (result->device.target.simulated)
        return label_printf("simulated time%s", result->hot_cache ? ", hot cache" : "");
    return label_printf("%s cache%s", result->hot_cache ? "hot" : "cold",
                        result->shared_gpu ? ", ! GPU shared" : "");
}

void panel_draw_run(Area box, const char *title, const Result *result)
{
    g_autofree char *heading = abridge_to_fit(title, box.width - 4);
    Area inside = box_draw(box, STYLE_BORDER, heading);
    (result->status == STATUS_OK ? draw_success : draw_failure)(inside, result);
    bool notable = result->shared_gpu || result->hot_cache || result->device.target.simulated;
    if (result->status == STATUS_OK)
        box_footnote(box, notable ? STYLE_WARNING : STYLE_MUTED, describe_conditions(result).text);
    g_autofree char *shape = abridge_to_fit(result->shape, box.width - 32);
    box_caption(box, STYLE_MUTED, shape);
}

typedef struct {
    const char *name, *unit;
    size_t offset;
    size_t limit_offset; /* of the reading that fills the graph, unless `top` is set */
    double top, divisor;
    Style style;
} Gauge;

#define READING(field) offsetof(Telemetry, field)
static const Gauge gauges[] = {
    {"power", " W", READING(power_w), READING(power_cap_w), 0, 1, STYLE_GRAPH_2},
    {"heat", " °C", READING(temperature_c), 0, 100, 1, STYLE_GRAPH_3},
    {"clock", " MHz", READING(clock_mhz), 0, NAN, 1, STYLE_GRAPH_1},
    {"busy", "%", READING(busy_percent), 0, 100, 1, STYLE_GRAPH_4},
    {"memory", " GiB", READING(memory_used_bytes), READING(memory_total_bytes), 0, 1 << 30,
     STYLE_GRAPH_1},
    {"mem clk", " MHz", READING(memory_clock_mhz), 0, NAN, 1, STYLE_GRAPH_3},
};

static double read_field(const Moment *moment, size_t offset)
{
    return G_STRUCT_MEMBER(double, &moment->telemetry, offset);
}

static double gauge_limit(const Gauge *gauge, const Moment *moment)
{
    return gauge->top == 0 ? read_field(moment, gauge->limit_offset) : NAN;
}

static Label gauge_text(const Gauge *gauge, const Moment *moment)
{
    double value = read_field(moment, gauge->offset) / gauge->divisor;
    double limit = gauge_limit(gauge, moment) / gauge->divisor;
    if (isnan(value))
        return label_printf("not reported");
    return label_printf("%.0f%s%s", value, isnan(limit) ? "" : label_printf("/%.0f", limit).text,
                        gauge->unit);
}

static void draw_gauge(Area area, const Gauge *gauge, const Moment *moments, int count)
{
    const Moment *latest = &moments[count - 1];
    Area line = area_row(area_cut_left(&area, 21), area.height - 1);
    draw_text(&line, STYLE_MUTED, "%-8s", gauge->name);
    draw_text(&line, isnan(read_field(latest, gauge->offset)) ? STYLE_MUTED : STYLE_STRONG, "%s",
              gauge_text(gauge, latest).text);
    Trace trace = {0};
    for (int i = 0; i < count; i++)
        trace_add(&trace, read_field(&moments[i], gauge->offset));
    double top = fmax(trace_highest(&trace), fmax(gauge->top, gauge_limit(gauge, latest)));
    chart_sparkline(area, gauge->style, trace.values, trace.count, fmax(top, 1));
}

Area panel_cut_sensors(Area *area)
{
    return area_cut_right(area, MAX(area->width * 3 / 8, 32));
}

void panel_draw_sensors(Area box, const Device *device, const Moment *moments, int count)
{
    Area inside = box_draw(box, STYLE_BORDER, device->target.simulated ? "Device" : "GPU");
    box_note(box, STYLE_MUTED, device->id);
    if (device->target.simulated || !count) {
        draw_centred(inside, STYLE_MUTED,
                     device->target.simulated
                         ? "The CPU runs the GPU source to check it. It has no sensors, and its "
                           "times (~) say nothing of a GPU's."
                         : "No readings");
        return;
    }
    const Telemetry *latest = &moments[count - 1].telemetry;
    Area line = area_cut_bottom(&inside, 1);
    draw_text(&line, latest->throttle > 0 ? STYLE_WARNING : STYLE_MUTED, "%s%s",
              latest->throttle > 0 ? "! " : "", telemetry_throttle_text(latest));
    if (latest->processes > 1)
        box_footnote(box, STYLE_WARNING,
                     label_printf("! shared by %.0f processes", latest->processes).text);
    int shown = MIN(inside.height, (int)G_N_ELEMENTS(gauges));
    for (int i = 0; i < shown; i++)
        draw_gauge(area_cut_top(&inside, (inside.height + shown - i - 1) / (shown - i)), &gauges[i],
                   moments, count);
}

static void describe_timing(Pager *pager, const Result *result)
{
    pager_add_entry(pager, "time", STYLE_TEXT, "%s, 95%% interval %s to %s; %s%s",
                    label_time(result->time_us.median).text, label_time(result->time_us.low).text,
                    label_time(result->time_us.high).text, describe_conditions(result).text,
                    result->converged ? "" : "; not converged");
    pager_add_entry(pager, "throughput", STYLE_TEXT, "%s, %s TFLOPS",
                    label_bandwidth(result_gbps(result)).text,
                    label_number(result_tflops(result)).text);
    pager_add_entry(pager, "floor", STYLE_TEXT, "%s, reached to %s",
                    label_time(result->floor_us).text,
                    label_measure("%.1f%%", 100 * result_floor_share(result)).text);
}

static void describe_setting(Pager *pager, const Result *result)
{
    g_autofree char *device = panel_device_text(&result->device);
    pager_add_entry(pager, "device", STYLE_TEXT, "%s, %s", result->device.id, device);
    pager_add_entry(pager, "versions", STYLE_TEXT, "kdeck %s; %s", result->kdeck_version,
                    result->device.versions);
    pager_add_entry(pager, "seed", STYLE_TEXT, "%" G_GUINT64_FORMAT, result->seed);
    if (result->device.target.simulated || !result->moment_count)
        return;
    const Moment *latest = &result->moments[result->moment_count - 1];
    for (const Gauge *gauge = gauges; gauge < gauges + G_N_ELEMENTS(gauges); gauge++)
        pager_add_entry(pager, gauge->name, STYLE_TEXT, "%s", gauge_text(gauge, latest).text);
    pager_add_entry(pager, "throttling", STYLE_TEXT, "%s",
                    telemetry_throttle_text(&latest->telemetry));
}

void panel_describe_run(Pager *pager, const Result *result)
{
    pager_add_entry(pager, "kernel", STYLE_STRONG, "%s %s %s", result->family, result->shape,
                    result->config);
    pager_add_entry(pager, "status", score_style(result->status), "%s",
                    score_status(result->status).text);
    g_autofree char *verdict = verdict_text(&result->verdict);
    if (result->verdict.elements)
        pager_add_entry(pager, "check", STYLE_TEXT, "%s", verdict);
    if (result->status == STATUS_OK)
        describe_timing(pager, result);
    for (int i = 0; i < result->kernel_count; i++) {
        g_autofree char *use = describe_use(&result->kernels[i]);
        pager_add_entry(pager, i ? "" : "resources", STYLE_TEXT, "%s: %s", result->kernels[i].name,
                        use);
    }
    describe_setting(pager, result);
    if (result->message[0])
        pager_add(pager, STYLE_TEXT, "\n%s", result->message);
}
