#include "app/cli/resolve.h"
#include "store/tables/row.h"
#include "store/tables/suspects.h"
#include "store/tables/trust.h"

static json_t *suspect_json(const Suspect *suspect)
{
    g_autofree char *series = tuned_row_series(suspect->worst);
    g_autofree char *reason = trust_explain(suspect->worst);
    json_t *rows = json_array();
    EACH (const TunedRow, row, suspect->rows)
        json_array_append_new(rows, triage_row_json(row));
    return json_pack("{so so so so}", "table", json_text(suspect->series->file->table->name),
                     "series", json_text(series), "reason", json_text(reason), "rows", rows);
}

ExitStatus resolve_list_suspects(const Invocation *invocation, const TunedTree *tree)
{
    g_autoptr(GPtrArray) suspects = suspects_find(tree);
    if (invocation->json) {
        json_t *list = json_array();
        EACH (const Suspect, suspect, suspects)
            json_array_append_new(list, suspect_json(suspect));
        output_json(json_pack("{so}", "suspects", list));
        return EXIT_FINE;
    }
    EACH (const Suspect, suspect, suspects) {
        g_autofree char *series = tuned_row_series(suspect->worst);
        g_autofree char *reason = trust_explain(suspect->worst);
        output_line("%s:%d: %s, %u of %d row%s: this one %s", suspect->worst->file->name,
                    suspect->worst->cells->line, series, suspect->rows->len,
                    PLURAL(suspect->series->rows->len), reason);
    }
    output_message("%s", suspects->len
                             ? "--drop FILE:LINE previews dropping one series' suspect rows"
                             : "no suspect rows");
    return EXIT_FINE;
}

static json_t *reroutings_json(const GArray *preview)
{
    json_t *list = json_array();
    for (guint i = 0; i < preview->len; i++) {
        const Rerouting *range = &g_array_index(preview, Rerouting, i);
        json_array_append_new(
            list, json_pack("{sI so so}", "from", (json_int_t)range->from, "to",
                            range->to == INT64_MAX ? json_null() : json_integer(range->to),
                            "served_by", triage_row_json(range->then)));
    }
    return list;
}

ExitStatus resolve_drop_suspect(const Invocation *invocation, const TunedTree *tree,
                                const char *place, GError **error)
{
    const TunedRow *row = tree_row(tree, place, error);
    if (!row)
        return EXIT_TROUBLE;
    g_autoptr(GPtrArray) suspects = suspects_find(tree);
    const Suspect *suspect = suspects_holding(suspects, row);
    if (!suspect)
        return trouble(error, "the series of %s has no suspect rows; see --suspects", place);
    g_autoptr(Change) change = change_new();
    if (!suspect_drop(suspect, change, error))
        return EXIT_TROUBLE;
    g_autoptr(GArray) preview = suspect_preview(suspect);
    g_autofree char *message = suspect_message(suspect, preview);
    json_t *report = suspect_json(suspect);
    json_object_set_new(report, "affected", reroutings_json(preview));
    return resolve_finish(invocation, change, message, report, error) ? EXIT_FINE : EXIT_TROUBLE;
}
