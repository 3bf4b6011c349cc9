#include "tuner/list_subject.h"

#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "store/tables/each.h"

int list_field_column(const Sheet *sheet, const Family *family, int field)
{
    for (int i = 0; i < sheet->header.cell_count; i++)
        if (family_field(family, sheet->header.cells[i]) == field)
            return i;
    return -1;
}

ListSubject list_subject_named(const Family *family)
{
    const Counterpart *counterpart = counterpart_of_family(family->name);
    return (ListSubject){family, counterpart ? *counterpart : (Counterpart){0}, .named = true};
}

bool list_subject_of_table(const char *table, ListSubject *subject)
{
    const Counterpart *counterpart = counterpart_of_table(table);
    if (counterpart)
        *subject =
            (ListSubject){catalog_family(counterpart->family, NULL), *counterpart, .named = false};
    return counterpart && subject->family;
}

static bool has_sizes(const Sheet *sheet, const Family *family, GError **error)
{
    for (int i = 0; i < family_size_count(family); i++)
        if (list_field_column(sheet, family, i) < 0)
            return fail(error, "%s:%d: the header has no column %s, which %s needs", sheet->name,
                        sheet->header.line, family->fields[i].name, family->name);
    return true;
}

static int count_columns(const Sheet *sheet, Names names)
{
    int count = 0;
    for (; *names; names++)
        count += sheet_column(sheet, *names) >= 0;
    return count;
}

/* 0 unless the file's name has each telling word of the table's. Key columns break a tie. */
static int name_score(const TableKind *kind, const char *file, const Sheet *sheet)
{
    g_auto(GStrv) words = g_strsplit(kind->name, "_", -1);
    int score = count_columns(sheet, kind->key);
    for (char **word = words; *word; word++) {
        if (names_have(NAMES("tuned", "gemm"), *word))
            continue;
        if (!strcasestr(file, g_str_equal(*word, "bpreshuffle") ? "preshuffle" : *word))
            return 0;
        score += 100;
    }
    return count_columns(sheet, kind->dims) == names_count(kind->dims) ? score : 0;
}

/* aiter's lists put the model and the table's words in any order: glm5_untuned_gemm_bf16.csv. */
const TableKind *list_table_kind(const Sheet *sheet)
{
    g_autofree char *file = g_path_get_basename(sheet->name);
    const TableKind *named = NULL;
    int best = 0;
    for (const TableKind *kind = table_kinds; kind->name; kind++) {
        int score = name_score(kind, file, sheet);
        if (score >= best)
            named = score > best ? kind : NULL;
        best = MAX(best, score);
    }
    bool sure = false;
    const TableKind *likely = kind_of_sheet(sheet, &sure);
    /* A further size, such as a batch, makes it another problem whatever the name says. */
    if (likely && names_count(likely->dims) > (named ? names_count(named->dims) : 3))
        return likely;
    return named ? named : sure ? likely : NULL;
}

GPtrArray *list_fitting_families(const Sheet *sheet)
{
    GPtrArray *fitting = g_ptr_array_new();
    for (const Family *const *family = catalog_families(); *family; family++)
        if (has_sizes(sheet, *family, NULL))
            g_ptr_array_add(fitting, (gpointer)*family);
    return fitting;
}

/* The only family whose sizes the header has, or of several the longest name in the file's. */
static const Family *infer_family(const Sheet *sheet, GError **error)
{
    g_autofree char *file = g_path_get_basename(sheet->name);
    g_autoptr(GPtrArray) fitting = list_fitting_families(sheet);
    if (fitting->len == 0)
        return fail_null(error, "%s:%d: the header has the sizes of no family", sheet->name,
                         sheet->header.line);
    g_autoptr(GString) names = g_string_new(NULL);
    const Family *first = fitting->pdata[0], *named = NULL;
    EACH (const Family, family, fitting) {
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", family->name);
        if (strcasestr(file, family->name) &&
            (!named || strlen(family->name) > strlen(named->name)))
            named = family;
    }
    if (named || fitting->len == 1)
        return named ? named : first;
    return fail_null(error,
                     "%s does not tell its family, and could be for %s; name the family, as in "
                     "`kdeck tune %s --shapes FILE`",
                     sheet->name, names->str, first->name);
}

static bool refuse_kind(const Sheet *sheet, const TableKind *kind, GError **error)
{
    bool has_plain_sizes = kind->work == WORK_GEMM && names_count(kind->dims) == 3;
    return fail(error,
                "%s lists shapes of aiter's %s, which kdeck has no family for; tune it with "
                "aiter's own tuner%s",
                sheet->name, kind->name,
                has_plain_sizes ? ", or name a family (see `kdeck list`) to tune just its sizes"
                                : "");
}

bool list_subject_find(const Sheet *sheet, const Family *named, ListSubject *subject,
                       GError **error)
{
    const TableKind *kind = list_table_kind(sheet);
    ListSubject listed = {0};
    bool is_known = kind && list_subject_of_table(kind->name, &listed);
    if (is_known && (!named || named == listed.family)) {
        *subject = listed;
        subject->named = named != NULL;
        return true;
    }
    if (kind && !is_known && (!named || names_count(kind->dims) > family_size_count(named)))
        return refuse_kind(sheet, kind, error);
    const Family *family = named ? named : infer_family(sheet, error);
    if (!family || !has_sizes(sheet, family, error))
        return false;
    *subject = list_subject_named(family);
    subject->overruled = kind ? kind->name : NULL;
    subject->counterpart.fixed_field = listed.counterpart.fixed_field;
    subject->counterpart.fixed_choice = listed.counterpart.fixed_choice;
    return true;
}
