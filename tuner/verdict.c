#include "tuner/verdict.h"

#include <inttypes.h>

bool verdict_passed(const Verdict *verdict)
{
    return verdict->elements > 0 && verdict->wrong == 0 && verdict->out_of_bounds == 0;
}

void verdict_add(Verdict *total, const Verdict *part)
{
    total->elements += part->elements;
    total->wrong += part->wrong;
    total->nans += part->nans;
    total->unwritten += part->unwritten;
    total->out_of_bounds += part->out_of_bounds;
    total->worst_ulps = fmax(total->worst_ulps, part->worst_ulps);
}

static void append_count(GString *text, const char *before, int64_t count, const char *after)
{
    g_string_append(text, before);
    gssize start = (gssize)text->len;
    g_string_append_printf(text, "%" PRId64, count);
    for (gssize comma = (gssize)text->len - 3; comma > start; comma -= 3)
        g_string_insert_c(text, comma, ',');
    g_string_append(text, after);
}

char *verdict_text(const Verdict *verdict)
{
    if (verdict->elements == 0)
        return g_strdup("not verified");
    GString *text = g_string_new(NULL);
    append_count(text, "", verdict->wrong ? verdict->wrong : verdict->elements, " of ");
    append_count(text, "", verdict->elements, verdict->wrong ? " wrong" : " within tolerance");
    if (verdict->unwritten)
        append_count(text, ", ", verdict->unwritten, " unwritten");
    if (verdict->nans)
        append_count(text, ", ", verdict->nans, " NaN");
    if (verdict->out_of_bounds)
        append_count(text, ", but ", verdict->out_of_bounds, " bytes written out of bounds");
    if (verdict_passed(verdict) && !isnan(verdict->worst_ulps))
        g_string_append_printf(text, ", worst %g ulp", round(10 * verdict->worst_ulps) / 10);
    return g_string_free(text, FALSE);
}

json_t *verdict_to_json(const Verdict *verdict)
{
    return json_pack("{sI sI sI sI sI so}", "elements", (json_int_t)verdict->elements, "wrong",
                     (json_int_t)verdict->wrong, "nan", (json_int_t)verdict->nans, "unwritten",
                     (json_int_t)verdict->unwritten, "out_of_bounds_bytes",
                     (json_int_t)verdict->out_of_bounds, "worst_ulps",
                     json_measure(verdict->worst_ulps));
}

Verdict verdict_from_json(const json_t *json)
{
    return (Verdict){.elements = json_get_integer(json, "elements"),
                     .wrong = json_get_integer(json, "wrong"),
                     .nans = json_get_integer(json, "nan"),
                     .unwritten = json_get_integer(json, "unwritten"),
                     .out_of_bounds = json_get_integer(json, "out_of_bounds_bytes"),
                     .worst_ulps = json_get_measure(json, "worst_ulps")};
}
