#include "app/tui/views/selection.h"

#include "app/tui/own_files.h"
#include "kernels/catalog.h"
#include "kernels/shape.h"
#include "tuner/history.h"

enum { MAX_TUNED_PEERS = 8 };

typedef struct {
    Shape shape;
    const char *layer;
    bool tuned;
    Config winner;
    Score score;                   /* the winner's */
    Config peers[MAX_TUNED_PEERS]; /* the best of each peer that has been tuned */
    int peer_count;
} ShapeRow;

typedef struct {
    const Family *family;
    Shape shape;
} TypedShape;

typedef struct {
    const Family *family;
    Shape shape; /* on which it was edited */
    Config config;
} EditedConfig;

static ShapeRow *shape_at(const Selection *selection, int row)
{
    return row < 0 ? NULL : &g_array_index(selection->shape_rows, ShapeRow, row);
}

const ConfigRow *selection_config_at(const Selection *selection, int row)
{
    return row < 0 ? NULL : &g_array_index(selection->config_rows, ConfigRow, row);
}

const ConfigRow *selection_config(const Selection *selection)
{
    return selection_config_at(selection, listing_row(&selection->configs));
}

const Param *selection_param(const Selection *selection)
{
    int row = listing_row(&selection->params);
    return row < 0 ? NULL : &selection_config(selection)->config.variant->params[row];
}

bool selection_workload(const Selection *selection, Workload *workload)
{
    const ShapeRow *row = shape_at(selection, listing_row(&selection->shapes));
    if (row)
        *workload = workbench_workload(selection->bench, selection->family, &row->shape);
    return row != NULL;
}

GArray *selection_workloads(const Selection *selection)
{
    GArray *workloads = g_array_new(FALSE, FALSE, sizeof(Workload));
    for (int place = 0; place < listing_shown_count(&selection->shapes); place++) {
        const ShapeRow *row = shape_at(selection, listing_row_at(&selection->shapes, place));
        Workload workload = workbench_workload(selection->bench, selection->family, &row->shape);
        g_array_append_val(workloads, workload);
    }
    return workloads;
}

const Score *selection_score(const Selection *selection, const ConfigRow *row)
{
    Workload workload;
    return row && selection_workload(selection, &workload)
               ? workbench_score(selection->bench, &workload, row->text)
               : NULL;
}

const ConfigRow *selection_baseline(const Selection *selection)
{
    const ConfigRow *slowest = NULL;
    double slowest_us = 0;
    for (guint i = 0; i < selection->config_rows->len; i++) {
        const ConfigRow *row = selection_config_at(selection, (int)i);
        const Score *score = selection_score(selection, row);
        if (row->origin == ORIGIN_DEFAULT && score && score->time_us > slowest_us) {
            slowest = row;
            slowest_us = score->time_us;
        }
    }
    return slowest;
}

bool selection_is_mark(const ConfigRow *mark, const ConfigRow *row)
{
    if (mark->origin == ORIGIN_EDITED || row->origin == ORIGIN_EDITED)
        return g_str_equal(mark->text, row->text);
    if (!row->config.variant->peer && !mark->config.variant->peer &&
        (mark->origin == ORIGIN_TUNED || row->origin == ORIGIN_TUNED))
        return mark->origin == row->origin;
    return g_str_equal(mark->config.variant->name, row->config.variant->name);
}

int selection_find_mark(const Selection *selection, const ConfigRow *row)
{
    for (int i = 0; i < selection->mark_count; i++)
        if (selection_is_mark(&selection->marks[i], row))
            return i;
    return -1;
}

static void fill_family(G_GNUC_UNUSED void *owner, int row, G_GNUC_UNUSED int column,
                        ListingCell *cell)
{
    listing_put(cell, STYLE_TEXT, "%s", catalog_families()[row]->name);
}

static void fill_shape(void *owner, int index, int column, ListingCell *cell)
{
    const Selection *selection = owner;
    const ShapeRow *row = shape_at(selection, index);
    int fields = family_field_count(selection->family);
    if (column < fields) {
        g_autofree char *text = shape_field_text(selection->family, &row->shape, column);
        listing_put_number(cell, (double)row->shape.value[column], "%s", text);
    } else if (column == fields)
        listing_put(cell, STYLE_MUTED, "%s", row->layer);
    else if (row->tuned)
        score_put_time(cell, &row->score);
    else
        listing_put_number(cell, NAN, "%s", "");
}

/* The folder in a compiler's message would leave no room for the rest. */
static void fill_score(const Selection *selection, const ConfigRow *row, int column,
                       ListingCell *cell)
{
    const Score *score = selection_score(selection, row);
    const OwnFile *file = own_file_of(selection->bench, row->config.variant);
    Score brief;
    if (score && score->reason[0] && file) {
        g_autofree char *reason = own_file_shorten(file, score->reason);
        brief = *score;
        g_strlcpy(brief.reason, reason, sizeof brief.reason);
        score = &brief;
    }
    score_fill(cell, score, column, selection_score(selection, selection_baseline(selection)));
}

static void fill_config(void *owner, int index, int column, ListingCell *cell)
{
    static const char *const marks[] = {
        [ORIGIN_DEFAULT] = "", [ORIGIN_TUNED] = "★ ", [ORIGIN_EDITED] = "+ "};
    const Selection *selection = owner;
    const ConfigRow *row = &g_array_index(selection->config_rows, ConfigRow, index);
    if (column == 0) {
        int mark = selection_find_mark(selection, row);
        listing_put(cell,
                    mark >= 0         ? STYLE_KEY
                    : row->refusal[0] ? STYLE_MUTED
                                      : STYLE_TEXT,
                    "%s%s%s%s", mark < 0 ? "" : label_printf("[%c] ", 'A' + mark).text,
                    row->config.variant->peer ? "peer " : "", marks[row->origin], row->text);
    } else if (row->refusal[0]) {
        listing_put(cell, STYLE_MUTED, "– %s", row->refusal);
        cell->spans = true;
    } else {
        fill_score(selection, row, column - 1, cell);
    }
}

static void fill_param(void *owner, int row, int column, ListingCell *cell)
{
    const Config *config = &selection_config(owner)->config;
    const Param *param = &config->variant->params[row];
    if (column == 1)
        listing_put_number(cell, config->value[row], "%d", config->value[row]);
    else if (column == 0)
        listing_put(cell, STYLE_TEXT, "%s", param->name);
    else
        listing_put(cell, STYLE_MUTED, "%s", param->help ? param->help : "");
}

static void list_params(Selection *selection)
{
    const ConfigRow *row = selection_config(selection);
    selection->params.empty = row ? "This variant has none." : "";
    listing_set_rows(&selection->params, row ? variant_param_count(row->config.variant) : 0);
}

static int find_config(const Selection *selection, const char *text)
{
    for (int row = 0; row < (int)selection->config_rows->len; row++)
        if (g_str_equal(selection_config_at(selection, row)->text, text))
            return row;
    return -1;
}

static void add_config(Selection *selection, const Shape *shape, Config config, Origin origin)
{
    const Target *target = &selection->bench->device.target;
    ConfigRow row = {.config = config, .origin = origin};
    g_autofree char *text = config_text(&config);
    g_strlcpy(row.text, text, sizeof row.text);
    g_autoptr(GError) error = NULL;
    Config stand_in;
    if (!config_applies(selection->family, &config, shape, target, &error)) {
        bool has_stand_in = !config.variant->peer &&
                            config_preferred(selection->family, shape, target, &stand_in, NULL);
        g_snprintf(row.refusal, sizeof row.refusal, "%s%s%s", error->message,
                   has_stand_in ? "; see " : "", has_stand_in ? stand_in.variant->name : "");
    }
    if (find_config(selection, row.text) < 0)
        g_array_append_val(selection->config_rows, row);
}

static void add_variant(Selection *selection, const ShapeRow *shape, const Variant *variant)
{
    for (const Config *tuned = shape->peers; tuned < shape->peers + shape->peer_count; tuned++)
        if (tuned->variant == variant) {
            add_config(selection, &shape->shape, *tuned, ORIGIN_TUNED);
            return;
        }
    add_config(
        selection, &shape->shape,
        config_default(selection->family, variant, &shape->shape, &selection->bench->device.target),
        ORIGIN_DEFAULT);
}

/* The winner, the user's own, kdeck's, then the peers; in each, those that cannot run come last. */
static int rank_of(const ConfigRow *row)
{
    const Variant *variant = row->config.variant;
    int group = variant->peer ? 3 : row->origin == ORIGIN_TUNED ? 0 : variant->users_own ? 1 : 2;
    return 2 * group + (row->refusal[0] != '\0');
}

static int by_rank(gconstpointer a, gconstpointer b)
{
    return rank_of(a) - rank_of(b);
}

static void add_configs(Selection *selection, const ShapeRow *shape)
{
    const Family *family = selection->family;
    if (shape->tuned)
        add_config(selection, &shape->shape, shape->winner, ORIGIN_TUNED);
    /* Ahead of the others, so that Enter runs what `kdeck run` would. */
    Config preferred;
    if (config_preferred(family, &shape->shape, &selection->bench->device.target, &preferred, NULL))
        add_config(selection, &shape->shape, preferred, ORIGIN_DEFAULT);
    for (const Variant *const *variant = catalog_variants(family); *variant; variant++)
        add_variant(selection, shape, *variant);
    for (guint i = 0; i < selection->edited_configs->len; i++) {
        const EditedConfig *edited = &g_array_index(selection->edited_configs, EditedConfig, i);
        if (edited->family == family)
            add_config(selection, &shape->shape, edited->config, ORIGIN_EDITED);
    }
    g_array_sort(selection->config_rows, by_rank);
}

/* The row of the same config, else of the same variant, else the first that runs. */
static int find_successor(const Selection *selection, const ConfigRow *chosen)
{
    int count = (int)selection->config_rows->len;
    int found = find_config(selection, chosen->text);
    const char *name = chosen->config.variant ? chosen->config.variant->name : selection->favourite;
    for (int row = 0; found < 0 && name && row < count; row++)
        if (g_str_equal(selection_config_at(selection, row)->config.variant->name, name))
            found = row;
    for (int row = 0; found < 0 && row < count; row++)
        if (!selection_config_at(selection, row)->refusal[0])
            found = row;
    return found;
}

static void list_configs(void *owner)
{
    Selection *selection = owner;
    ConfigRow chosen = {.origin = ORIGIN_DEFAULT};
    if (selection->config_chosen && selection_config(selection))
        chosen = *selection_config(selection);
    const ShapeRow *shape = shape_at(selection, listing_row(&selection->shapes));
    g_array_set_size(selection->config_rows, 0);
    if (shape)
        add_configs(selection, shape);
    listing_set_rows(&selection->configs, (int)selection->config_rows->len);
    listing_follow(&selection->configs, find_successor(selection, &chosen));
    list_params(selection);
}

static void on_config_moved(void *owner)
{
    Selection *selection = owner;
    selection->config_chosen = true;
    list_params(selection);
}

typedef struct {
    Selection *selection;
    int number;
    Device device;
    Workload workload;
    GArray *rows;
} WinnerQuery;

static void find_tuned_peers(const WinnerQuery *query, ShapeRow *row)
{
    row->peer_count = 0;
    for (const Variant *const *variant = catalog_variants(query->workload.family);
         *variant && row->peer_count < MAX_TUNED_PEERS; variant++)
        if ((*variant)->peer && variant_param_count(*variant))
            row->peer_count +=
                duel_tuned_config(query->selection->bench->disk_db, &query->device,
                                  &query->workload, *variant, &row->peers[row->peer_count]);
}

static bool find_winners(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    WinnerQuery *query = data;
    g_autofree Result *result = g_new(Result, 1);
    for (guint i = 0; i < query->rows->len; i++) {
        ShapeRow *row = &g_array_index(query->rows, ShapeRow, i);
        query->workload.shape = row->shape;
        row->tuned = history_winner(query->selection->bench->disk_db, &query->device,
                                    &query->workload, &row->winner, result);
        if (row->tuned)
            row->score = score_of(result);
        find_tuned_peers(query, row);
    }
    return true;
}

static void take_winners(void *data, G_GNUC_UNUSED const GError *error)
{
    WinnerQuery *query = data;
    Selection *selection = query->selection;
    if (query->number != selection->winner_query)
        return;
    g_array_unref(selection->shape_rows);
    selection->shape_rows = g_array_ref(query->rows);
    listing_set_rows(&selection->shapes, (int)query->rows->len);
    list_configs(selection);
}

static void free_query(void *data)
{
    WinnerQuery *query = data;
    g_array_unref(query->rows);
    g_free(query);
}

static void query_winners(Selection *selection)
{
    static const JobKind finding = {
        .work = find_winners, .finish = take_winners, .free = free_query};
    Workbench *bench = selection->bench;
    Shape any = shape_defaults(selection->family);
    WinnerQuery query = {.selection = selection,
                         .number = ++selection->winner_query,
                         .device = bench->device,
                         .workload = workbench_workload(bench, selection->family, &any),
                         .rows = g_array_copy(selection->shape_rows)};
    job_start(tui_disk_lane(bench->tui), &finding, g_memdup2(&query, sizeof query));
}

static int find_shape(const Selection *selection, const Shape *shape)
{
    for (int row = 0; row < (int)selection->shape_rows->len; row++)
        if (shape_equal(&shape_at(selection, row)->shape, shape))
            return row;
    return -1;
}

static void add_shape(Selection *selection, const Shape *shape, const char *layer)
{
    ShapeRow row = {.shape = *shape, .layer = layer};
    if (find_shape(selection, shape) < 0)
        g_array_append_val(selection->shape_rows, row);
}

static void add_shapes(Selection *selection)
{
    g_autoptr(GArray) shapes = workbench_shapes(selection->bench, selection->family);
    for (guint i = 0; i < shapes->len; i++) {
        const LayerShape *shape = &g_array_index(shapes, LayerShape, i);
        add_shape(selection, &shape->shape, shape->layer);
    }
    for (guint i = 0; i < selection->typed_shapes->len; i++) {
        const TypedShape *typed = &g_array_index(selection->typed_shapes, TypedShape, i);
        if (typed->family == selection->family)
            add_shape(selection, &typed->shape, "typed");
    }
}

static bool field_varies(const Selection *selection, int field)
{
    for (int row = 1; row < (int)selection->shape_rows->len; row++)
        if (shape_at(selection, row)->shape.value[field] !=
            shape_at(selection, 0)->shape.value[field])
            return true;
    return false;
}

/* A field that tells no two rows apart is the first to make room. */
static void name_shape_columns(Selection *selection)
{
    const Family *family = selection->family;
    ListingColumn *column = selection->shape_columns;
    for (int i = 0; i < family_field_count(family); i++)
        *column++ = (ListingColumn){
            .title = family->fields[i].name,
            .numeric = !family->fields[i].choices,
            .optional = i < family_size_count(family) || field_varies(selection, i) ? 0 : 2};
    *column++ = (ListingColumn){.title = "layer", .least = 14, .grows = true};
    *column++ = (ListingColumn){.title = "tuned µs", .numeric = true, .optional = 1};
    *column = (ListingColumn){0};
    listing_set_columns(&selection->shapes, selection->shape_columns);
}

static void list_shapes(void *owner)
{
    Selection *selection = owner;
    int row = listing_row(&selection->families);
    if (row >= 0 && selection->family != catalog_families()[row]) {
        if (!selection->family ||
            !g_str_equal(selection->family->name, catalog_families()[row]->name))
            listing_rewind(&selection->shapes);
        selection->family = catalog_families()[row];
        selection->mark_count = 0;
        listing_set_columns(&selection->configs, selection->configs.columns);
    }
    g_array_set_size(selection->shape_rows, 0);
    if (selection->bench->has_device) {
        add_shapes(selection);
        query_winners(selection);
    }
    name_shape_columns(selection);
    listing_set_rows(&selection->shapes, (int)selection->shape_rows->len);
    list_configs(selection);
}

static void list_families(Selection *selection)
{
    int count = 0;
    while (catalog_families()[count])
        count++;
    listing_set_rows(&selection->families, count);
}

/* A file that is read again makes new variants and families, so each is found again by its name. */
static void follow_code(Selection *selection)
{
    for (guint i = selection->typed_shapes->len; i-- > 0;) {
        TypedShape *typed = &g_array_index(selection->typed_shapes, TypedShape, i);
        g_autofree char *text = shape_text(typed->family, &typed->shape);
        typed->family = catalog_family(typed->family->name, NULL);
        if (!shape_parse(typed->family, text, &typed->shape, NULL))
            g_array_remove_index(selection->typed_shapes, i);
    }
    for (guint i = selection->edited_configs->len; i-- > 0;) {
        EditedConfig *edited = &g_array_index(selection->edited_configs, EditedConfig, i);
        g_autofree char *text = config_text(&edited->config);
        if (edited->family != catalog_family(edited->family->name, NULL) ||
            !config_parse(edited->family, &edited->shape, &selection->bench->device.target, text,
                          &edited->config, NULL))
            g_array_remove_index(selection->edited_configs, i);
    }
    list_families(selection);
}

void selection_update(Selection *selection)
{
    const Workbench *bench = selection->bench;
    bool has_new_code = selection->code_revision != bench->code_revision;
    selection->code_revision = bench->code_revision;
    if (has_new_code)
        follow_code(selection);
    if (has_new_code || selection->setup_revision != bench->setup_revision)
        list_shapes(selection);
    else if (selection->history_revision != bench->history_revision && bench->has_device)
        query_winners(selection);
    selection->setup_revision = bench->setup_revision;
    selection->history_revision = bench->history_revision;
    selection->shapes.empty =
        bench->has_device
            ? "This model has no such layer. Press n to type a shape, or m for another model."
        : workbench_activity(bench) ? "Opening the device…"
                                    : "Press D to choose a device.";
}

void selection_set_family(Selection *selection, const Family *family)
{
    selection_update(selection);
    for (int row = 0; catalog_families()[row]; row++)
        if (g_str_equal(catalog_families()[row]->name, family->name))
            listing_select(&selection->families, row);
    if (family != selection->family)
        list_shapes(selection);
}

void selection_set_variant(Selection *selection, const Family *family, const Variant *variant)
{
    selection_set_family(selection, family);
    selection->favourite = variant->name;
    pane_set_filter(&selection->configs.pane, "");
    selection->config_chosen = false;
    list_configs(selection);
}

void selection_set_shape(Selection *selection, const Family *family, const Shape *shape)
{
    selection_set_family(selection, family);
    if (find_shape(selection, shape) < 0) {
        TypedShape typed = {selection->family, *shape};
        g_array_append_val(selection->typed_shapes, typed);
        list_shapes(selection);
    }
    listing_select(&selection->shapes, find_shape(selection, shape));
    list_configs(selection);
}

void selection_set_config(Selection *selection, const Config *config)
{
    g_autofree char *text = config_text(config);
    const ShapeRow *shape = shape_at(selection, listing_row(&selection->shapes));
    if (shape && find_config(selection, text) < 0) {
        EditedConfig edited = {selection->family, shape->shape, *config};
        g_array_append_val(selection->edited_configs, edited);
        list_configs(selection);
    }
    listing_select(&selection->configs, find_config(selection, text));
    on_config_moved(selection);
}

void selection_init(Selection *selection, Workbench *bench)
{
    static const ListingColumn family_columns[] = {{.title = "family", .least = 8}, {0}};
    static const ListingColumn config_columns[] = {
        {.title = "config", .abridges = true, .grows = true}, SCORE_COLUMNS, {0}};
    static const ListingColumn param_columns[] = {{.title = "name", .least = 6},
                                                  {.title = "value", .numeric = true},
                                                  {.title = "meaning", .least = 16, .optional = 1},
                                                  {0}};
    *selection = (Selection){.bench = bench,
                             .shape_rows = g_array_new(FALSE, FALSE, sizeof(ShapeRow)),
                             .config_rows = g_array_new(FALSE, FALSE, sizeof(ConfigRow)),
                             .typed_shapes = g_array_new(FALSE, FALSE, sizeof(TypedShape)),
                             .edited_configs = g_array_new(FALSE, FALSE, sizeof(EditedConfig))};
    listing_init(&selection->families, family_columns, fill_family, selection);
    listing_init(&selection->shapes, selection->shape_columns, fill_shape, selection);
    listing_init(&selection->configs, config_columns, fill_config, selection);
    listing_init(&selection->params, param_columns, fill_param, selection);
    selection->families.moved = list_shapes;
    selection->shapes.moved = list_configs;
    selection->configs.moved = on_config_moved;
    selection->configs.empty = "Select a shape first.";
    list_families(selection);
    list_shapes(selection);
}

void selection_clear(Selection *selection)
{
    listing_clear(&selection->families);
    listing_clear(&selection->shapes);
    listing_clear(&selection->configs);
    listing_clear(&selection->params);
    g_array_unref(selection->shape_rows);
    g_array_unref(selection->config_rows);
    g_array_unref(selection->typed_shapes);
    g_array_unref(selection->edited_configs);
}
