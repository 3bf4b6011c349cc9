#include "store/tables/review.h"

#include "store/tables/row.h"

static const TunedRow *row_of(const TunedRow *first, const TunedFile *file)
{
    while (first && first->file != file)
        first = first->next;
    return first;
}

static void read_sides(MarkedFile *marked)
{
    const Source *source = marked->file->source;
    for (int i = 0; i < 2; i++) {
        marked->sides[i] = *source;
        marked->sides[i].bytes = markers_side(source->bytes, i ? SIDE_THEIRS : SIDE_OURS, true);
    }
    const TunedTable *table = marked->sides_table = tuned_read_like(
        marked->file->table, (const Source *[]){&marked->sides[0], &marked->sides[1], NULL});
    EACH (const TunedShape, shape, table->shapes)
        EACH (const TunedRow, row, shape->rows) {
            if (row->first != row)
                continue;
            MarkedKey key = {.ours = row_of(row, table->files->pdata[0]),
                             .theirs = row_of(row, table->files->pdata[1])};
            if (!key.ours || !key.theirs || !tuned_rows_equal(key.ours, key.theirs))
                g_array_append_val(marked->keys, key);
        }
}

static MarkedFile *marked_new(const TunedFile *file)
{
    GBytes *bytes = file->source->bytes;
    const char *path = file->source->path;
    gsize size = 0;
    const guchar *data = g_bytes_get_data(bytes, &size);
    bool have_base = false;
    g_autoptr(GError) problem = NULL;
    merge_free(merge_marked(file, &problem));
    MarkedFile *marked = g_new(MarkedFile, 1);
    *marked = (MarkedFile){.file = file,
                           .fingerprint = g_compute_hmac_for_data(
                               G_CHECKSUM_SHA256, (const guchar *)path, strlen(path), data, size),
                           .is_paired = markers_are_paired(bytes, &have_base),
                           .problem = problem ? g_strdup(problem->message) : NULL,
                           .keys = g_array_new(FALSE, FALSE, sizeof(MarkedKey))};
    if (marked->is_paired)
        read_sides(marked);
    return marked;
}

static void marked_free(gpointer data)
{
    MarkedFile *marked = data;
    tuned_table_free(marked->sides_table);
    for (size_t i = 0; i < G_N_ELEMENTS(marked->sides); i++)
        g_bytes_unref(marked->sides[i].bytes);
    g_array_unref(marked->keys);
    g_free(marked->problem);
    g_free(marked->fingerprint);
    g_free(marked);
}

static bool settle(Review *review, MarkedFile *marked, const ReviewOptions *options, GError **error)
{
    marked->settlement = options->markers;
    if (!marked->settlement && options->decisions) {
        guint saved =
            GPOINTER_TO_UINT(g_hash_table_lookup(options->decisions, marked->fingerprint));
        marked->settlement = saved <= SETTLE_THEIRS ? (Settlement)saved : SETTLE_NOT;
        review->restored += marked->settlement != SETTLE_NOT;
    }
    return !marked->settlement ||
           merge_settle(marked->file, marked->settlement, review->unmarking, error);
}

bool review_awaits_settling(const TunedTable *table)
{
    EACH (const TunedFile, file, table->files)
        if (file->has_markers)
            return true;
    return false;
}

static int count_errors(const Review *review)
{
    int errors = (int)review->marked->len;
    EACH (const TunedTable, table, review->conflicts->blocked)
        errors += !review_awaits_settling(table);
    EACH (const Conflict, conflict, review->conflicts->all)
        errors += conflict->is_error;
    return errors;
}

Review *review_new(const TunedTree *tree, const ReviewOptions *options, GError **error)
{
    g_autoptr(Review) review = g_new(Review, 1);
    *review = (Review){.tree = tree,
                       .marked = g_ptr_array_new_with_free_func(marked_free),
                       .unmarking = change_new()};
    EACH (const TunedTable, table, tree->tables)
        EACH (const TunedFile, file, table->files)
            if (file->has_markers)
                g_ptr_array_add(review->marked, marked_new(file));
    EACH (MarkedFile, marked, review->marked)
        if (!settle(review, marked, options, error))
            return NULL;
    if (review->unmarking->files->len &&
        !(tree = review->unmarked = tree_after(tree, review->unmarking, error)))
        return NULL;
    g_autoptr(Ownership) ownership = ownership_new(tree, options->mine, options->base, error);
    if (!ownership)
        return NULL;
    review->conflicts = conflicts_find(tree, ownership);
    review->errors = count_errors(review);
    if (options->decisions)
        review->restored += resolution_restore(review->conflicts, options->decisions);
    return g_steal_pointer(&review);
}

void review_free(Review *review)
{
    if (!review)
        return;
    conflicts_free(review->conflicts);
    tree_free(review->unmarked);
    change_free(review->unmarking);
    g_ptr_array_unref(review->marked);
    g_free(review);
}

Change *review_change(const Review *review)
{
    Change *change = change_new();
    EACH (const FileChange, file, review->unmarking->files)
        change_set(change, file->name, file->path, file->before, file->after);
    resolution_add_to(review->conflicts, change);
    return change;
}

char *review_message(const Review *review)
{
    GString *text = g_string_new(NULL);
    if (review->unmarked)
        g_string_printf(text, "Settle the conflict markers in %d file%s\n\n",
                        PLURAL(review->unmarking->files->len));
    EACH (const MarkedFile, marked, review->marked)
        if (marked->settlement)
            g_string_append_printf(text, "- Keep %s in %s.\n", settlement_name(marked->settlement),
                                   source_file_name(marked->file->source));
    if (resolution_tally(review->conflicts).rows_dropped) {
        g_autofree char *resolved = resolution_message(review->conflicts);
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", resolved);
    }
    return g_string_free(text, FALSE);
}
