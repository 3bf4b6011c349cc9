#include "app/tui/views/triage/conflict_detail.h"

#include "app/tui/views/triage/cells.h"
#include "store/tables/row.h"

enum { CARD_WIDTH = 36, CARD_GAP = 3, PLACES_LISTED = 5, LINE_SHOWN = 300 };

int detail_height(Area area)
{
    return area.height < 20 ? 8 : 10;
}

/* The cards' part of the box. The rest is for a paragraph. */
static Area cut_cards(Area *inside)
{
    bool roomy = inside->height > 6;
    Area cards = area_cut_top(inside, roomy ? 4 : 3);
    area_cut_top(inside, roomy);
    return cards;
}

static Area cut_card(Area *cards, int left)
{
    Area card = area_cut_left(cards, (cards->width - (left - 1) * CARD_GAP) / left);
    draw_fill(area_part(area_cut_left(cards, CARD_GAP), 1, 0, left > 1, card.height), STYLE_BORDER,
              U'│');
    return card;
}

static void draw_heading(Area line, const char *name, const TunedRow *row, bool decided, bool stays)
{
    if (decided)
        draw_right(&line, stays ? STYLE_GOOD : STYLE_BAD, stays ? " ✓ stays" : " ✗ goes");
    draw_text(&line, STYLE_STRONG, "%s", name);
    if (row)
        draw_text(&line, STYLE_MUTED, " line %d", row->cells->line);
}

static void draw_contender(Area card, const Conflict *conflict, int index)
{
    const Contender *contender = &conflict->contenders[index];
    g_autofree char *name =
        g_strconcat(contender->row->file->model, contender->mine ? " (mine)" : "", NULL);
    draw_heading(area_cut_top(&card, 1), name, contender->row, conflict->kept >= 0,
                 !conflict_drops(conflict, index));
    card_draw(card, contender->row);
}

static char *advise(const Conflict *conflict)
{
    g_autofree char *name = conflict_contender_name(conflict, conflict->recommended);
    return g_strdup_printf("Keep %s: %s.%s", name, conflict->reason,
                           conflict->worth_measuring ? " This call is worth timing afresh." : "");
}

void detail_draw_conflict(Area area, const Conflict *conflict, bool keys_decide_one)
{
    g_autofree char *key = conflict ? tuned_row_key(conflict_row(conflict, 0)) : NULL;
    Area inside = box_draw(area, STYLE_BORDER, key ? key : "");
    if (!conflict)
        return;
    Area cards = cut_cards(&inside);
    int shown = CLAMP(cards.width / CARD_WIDTH, 2, conflict->count);
    int wanted = conflict->kept >= 0 ? conflict->kept : conflict->recommended;
    int first = MAX(0, wanted - shown + 1);
    for (int i = 0; i < shown; i++)
        draw_contender(cut_card(&cards, shown - i), conflict, first + i);
    g_autofree char *advice = advise(conflict);
    draw_paragraph(&inside, STYLE_TEXT, "%s", advice);
    draw_paragraph(&inside, STYLE_MUTED, "Until one goes, %s.", conflict->consequence);
    g_autofree char *more = g_strdup_printf("%d of %d rows; v shows all", shown, conflict->count);
    box_note(area, STYLE_WARNING, shown < conflict->count ? more : "");
    box_footnote(area, STYLE_KEY,
                 keys_decide_one ? "←/→ keep a side for this key"
                                 : "←/→ keep a side for the group · Enter: key by key");
}

void detail_draw_marked(Area area, const MarkedFile *marked, const MarkedKey *key)
{
    Area inside = box_draw(area, STYLE_BORDER, "The two sides");
    Area cards = key ? cut_cards(&inside) : inside;
    for (int i = 0; key && i < 2; i++) {
        const TunedRow *row = i ? key->theirs : key->ours;
        Settlement side = i ? SETTLE_THEIRS : SETTLE_OURS;
        Area card = cut_card(&cards, 2 - i);
        draw_heading(area_cut_top(&card, 1), settlement_name(side), row,
                     row && marked->settlement > SETTLE_BOTH, marked->settlement == side);
        if (row)
            card_draw(card, row);
        else
            draw_text(&card, STYLE_MUTED, "no row with this key");
    }
    if (marked->problem)
        draw_paragraph(&inside, STYLE_BAD, "✗ %s: %s",
                       marked->is_paired ? "Only one side can be kept" : "Refused",
                       marked->problem);
    else
        draw_paragraph(&inside, STYLE_TEXT,
                       "Keep both: the sides merge by key, and a key that they disagree on becomes "
                       "a duplicate to decide. The family's duplicates show once this is settled.");
    box_footnote(area, STYLE_KEY, marked->is_paired ? "← ours · a both · → theirs" : "");
}

void detail_draw_clean(Area area, const Reading *reading)
{
    int files = 0, rows = 0;
    tree_count(reading->tree, &files, &rows);
    Area text = area_centre(area, 64, 8);
    draw_paragraph(&text, STYLE_GOOD, "✓ No duplicate keys in %d file%s and %d row%s.\n ",
                   PLURAL(files), PLURAL(rows));
    if (reading->last_write)
        draw_paragraph(
            &text, STYLE_TEXT,
            "The last write was “%s”, at %s. c saves its commit message; u undoes it.\n ",
            reading->last_write->summary, reading->last_write->written_at);
    if (reading->suspects->len)
        draw_paragraph(&text, STYLE_TEXT, "s shows %u series with times that cannot be trusted.",
                       reading->suspects->len);
    draw_paragraph(&text, STYLE_MUTED, "3 compares models and GPUs; o opens other tables.");
}

static void list_defects(Pager *pager, const GPtrArray *defects)
{
    EACH (const Finding, defect, defects) {
        if (!defect->clouds_keys)
            continue;
        guint count = defect->places->len;
        pager_add(pager, STYLE_STRONG, "\n%s", finding_place(defect, 0)->file);
        pager_add(pager, STYLE_BAD, "✗ %s", defect->message);
        for (guint i = 0; i < MIN(count, PLACES_LISTED); i++) {
            const FindingPlace *place = finding_place(defect, i);
            g_autofree char *label = g_strdup_printf("line %d", place->line);
            pager_add_entry(pager, label, STYLE_MUTED, "%.*s", MIN(place->text_size, LINE_SHOWN),
                            place->text ? place->text : "");
        }
        if (count > PLACES_LISTED)
            pager_add(pager, STYLE_MUTED, "and %d more line%s", PLURAL(count - PLACES_LISTED));
    }
}

void detail_list_causes(Pager *pager, const TunedTable *table)
{
    pager_add(
        pager, STYLE_TEXT,
        "This family's keys are uncertain, so kdeck deletes nothing from it. Mend these lines "
        "in an editor; the files are read again when they change.");
    EACH (const TunedFile, file, table->files)
        list_defects(pager, file->defects);
    list_defects(pager, table->defects);
}

void detail_describe(Pager *pager, const Conflict *conflict)
{
    g_autofree char *advice = advise(conflict);
    pager_add(pager, STYLE_TEXT, "%s Until one row goes, %s.", advice, conflict->consequence);
    for (int i = 0; i < conflict->count; i++) {
        pager_add(pager, STYLE_HEADING, "\n%s", conflict_row(conflict, i)->file->model);
        card_describe(pager, conflict_row(conflict, i));
    }
}
