/* A change as a unified diff. kdeck never moves a line, so one pass finds the edits. */
#include "store/tables/change.h"
#include "store/tables/lines.h"

#define CONTEXT_LINES 1

typedef struct {
    char sign;
    const char *text;
} DiffLine;

/* A file's lines, and how often each is still to come. */
typedef struct {
    GPtrArray *lines;
    GHashTable *to_come;
    guint at;
} DiffSide;

static int count_to_come(const DiffSide *side, const char *line)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(side->to_come, line));
}

static DiffSide split_side(GBytes *bytes)
{
    DiffSide side = {.lines = g_ptr_array_new_with_free_func(g_free),
                     .to_come = g_hash_table_new(g_str_hash, g_str_equal)};
    for (TextLine line = {0}; line_next(bytes, &line);) {
        char *text = g_strndup(line.text, line.size);
        g_ptr_array_add(side.lines, text);
        g_hash_table_insert(side.to_come, text, GINT_TO_POINTER(count_to_come(&side, text) + 1));
    }
    return side;
}

static const char *peek(const DiffSide *side)
{
    return side->at < side->lines->len ? side->lines->pdata[side->at] : NULL;
}

static const char *take(DiffSide *side)
{
    char *text = side->lines->pdata[side->at++];
    g_hash_table_insert(side->to_come, text, GINT_TO_POINTER(count_to_come(side, text) - 1));
    return text;
}

static GArray *align(DiffSide *old, DiffSide *new)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(DiffLine));
    while (peek(old) || peek(new)) {
        DiffLine line = {.sign = '-'};
        if (g_strcmp0(peek(old), peek(new)) == 0)
            line.sign = ' ';
        else if (!peek(old) ||
                 (count_to_come(new, peek(old)) >= count_to_come(old, peek(old)) && peek(new)))
            line.sign = '+';
        if (line.sign != '+')
            line.text = take(old);
        if (line.sign != '-')
            line.text = take(new);
        g_array_append_val(lines, line);
    }
    return lines;
}

static bool is_near_edit(const GArray *lines, guint index)
{
    guint end = MIN(index + CONTEXT_LINES + 1, lines->len);
    for (guint i = index > CONTEXT_LINES ? index - CONTEXT_LINES : 0; i < end; i++)
        if (g_array_index(lines, DiffLine, i).sign != ' ')
            return true;
    return false;
}

static void append_hunks(GString *out, const GArray *lines)
{
    int old_done = 0, new_done = 0;
    for (guint i = 0; i < lines->len; i++, old_done++, new_done++) {
        g_autoptr(GString) body = g_string_new(NULL);
        int old_count = 0, new_count = 0;
        for (; i < lines->len && is_near_edit(lines, i); i++) {
            const DiffLine *line = &g_array_index(lines, DiffLine, i);
            old_count += line->sign != '+';
            new_count += line->sign != '-';
            g_string_append_printf(
                body, "%c%s%s", line->sign, line->text,
                g_str_has_suffix(line->text, "\n") ? "" : "\n\\ No newline at end of file\n");
        }
        if (body->len)
            g_string_append_printf(out, "@@ -%d,%d +%d,%d @@\n%s", old_done + (old_count > 0),
                                   old_count, new_done + (new_count > 0), new_count, body->str);
        old_done += old_count;
        new_done += new_count;
    }
}

char *change_diff(const Change *change)
{
    GString *out = g_string_new(NULL);
    EACH (const FileChange, file, change->files) {
        if (!file_change_is_edit(file))
            continue;
        g_string_append_printf(out, "--- %s%s\n+++ %s%s\n", file->before ? "a/" : "/dev/null",
                               file->before ? file->name : "", file->after ? "b/" : "/dev/null",
                               file->after ? file->name : "");
        DiffSide sides[] = {split_side(file->before), split_side(file->after)};
        g_autoptr(GArray) lines = align(&sides[0], &sides[1]);
        append_hunks(out, lines);
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
            g_hash_table_unref(sides[i].to_come);
            g_ptr_array_unref(sides[i].lines);
        }
    }
    return g_string_free(out, FALSE);
}
