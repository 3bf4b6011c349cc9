#include "store/tables/finding.h"

Finding *finding_new(FindingKind kind, const char *table, char *message)
{
    Finding *finding = g_atomic_rc_box_new0(Finding);
    finding->kind = kind;
    finding->table = table;
    finding->message = message;
    finding->places = g_array_new(FALSE, FALSE, sizeof(FindingPlace));
    return finding;
}

Finding *finding_ref(Finding *finding)
{
    return g_atomic_rc_box_acquire(finding);
}

static void clear_finding(gpointer data)
{
    Finding *finding = data;
    g_free(finding->message);
    g_array_unref(finding->places);
}

void finding_unref(Finding *finding)
{
    g_atomic_rc_box_release_full(finding, clear_finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)finding_unref);
}

void finding_add_row(Finding *finding, const char *file, const Sheet *sheet, const SheetRow *row)
{
    FindingPlace place = {.file = file, .line = row->line};
    place.text = sheet_row_text(sheet, row, &place.text_size);
    g_array_append_val(finding->places, place);
}

void finding_add_line(Finding *finding, const char *file, int line)
{
    FindingPlace place = {.file = file, .line = line};
    g_array_append_val(finding->places, place);
}

const char *finding_kind_name(FindingKind kind)
{
    static const char *const names[FINDING_KINDS] = {
        [FINDING_MALFORMED] = "malformed",         [FINDING_DUPLICATE] = "duplicate",
        [FINDING_ABOVE_CEILING] = "above_ceiling", [FINDING_COPIED] = "copied",
        [FINDING_NO_TIMING] = "no_timing",         [FINDING_HIGH_ERROR] = "high_error",
        [FINDING_SLOW_OUTLIER] = "slow_outlier",   [FINDING_UNREACHABLE] = "unreachable",
        [FINDING_SHADOWED] = "shadowed",           [FINDING_DERIVED_MISMATCH] = "derived_mismatch",
        [FINDING_NOT_LOADED] = "not_loaded",
    };
    return names[kind];
}
