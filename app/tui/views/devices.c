#include "app/tui/views/devices.h"

#include "app/tui/workbench.h"

/* Counted, since the view may close before the list arrives. */
typedef struct {
    Workbench *bench;
    DeviceList *found; /* the job's until it finishes */
    const DeviceList *list;
    Listing listing;
} Devices;

enum { ID, NAME, ARCH, UNITS, MEMORY, BUSY, STATE };
static const ListingColumn columns[] = {
    {.title = "device"},
    {.title = "name", .least = 12, .grows = true},
    {.title = "target"},
    {.title = "CU", .numeric = true, .optional = 1},
    {.title = "memory", .numeric = true, .optional = 2},
    {.title = "busy", .numeric = true, .optional = 1},
    {.title = "state"},
    {0},
};

static const Device *device_at(const Devices *view, int row)
{
    return &g_array_index(view->list->devices, Device, row);
}

static bool is_current(const Devices *view, const Device *device)
{
    return view->bench->has_device && g_str_equal(device->id, view->bench->device.id);
}

static void fill(void *owner, int row, int column, ListingCell *cell)
{
    const Device *device = device_at(owner, row);
    const char *const texts[] = {device->id, device->name, device->target.arch};
    double busy = device->telemetry.busy_percent;
    if (column <= ARCH)
        listing_put(cell, STYLE_TEXT, "%s", texts[column]);
    else if (column == UNITS)
        listing_put_number(cell, device->target.cu_count, "%d", device->target.cu_count);
    else if (column == MEMORY)
        listing_put_number(cell, (double)device->memory_bytes, "%s",
                           label_bytes((double)device->memory_bytes).text);
    else if (column == BUSY)
        listing_put_number(cell, busy, "%.0f%%", busy);
    else if (is_current(owner, device))
        listing_put(cell, STYLE_GOOD, "● in use here");
    else if (device->target.simulated || device_is_idle(device))
        listing_put(cell, STYLE_MUTED, "%s", device->target.simulated ? "simulated" : "idle");
    else
        listing_put(cell, STYLE_WARNING, "! taken");
}

static void draw(void *state, Area area)
{
    Devices *view = state;
    int rows = MIN(MAX(view->listing.row_count + 3, 6), area.height * 2 / 3);
    listing_draw(&view->listing, area_cut_top(&area, rows), "Devices");
    Area inside = box_draw(area, STYLE_BORDER, "Notes");
    int row = listing_row(&view->listing);
    if (row >= 0)
        draw_paragraph(&inside, STYLE_TEXT, "%s: %s\n ", device_at(view, row)->id,
                       device_at(view, row)->versions);
    for (char **note = view->list ? view->list->notes : NULL; note && *note; note++)
        draw_paragraph(&inside, STYLE_MUTED, "%s", *note);
}

static bool has_choice(void *state)
{
    const Devices *view = state;
    return listing_row(&view->listing) >= 0;
}

static void change_device(void *state)
{
    Devices *view = state;
    const Device *device = device_at(view, listing_row(&view->listing));
    workbench_use_device(view->bench, device->id);
    tui_pop(view->bench->tui);
}

static void choose(void *state)
{
    Devices *view = state;
    if (is_current(view, device_at(view, listing_row(&view->listing))))
        tui_pop(view->bench->tui);
    else
        workbench_interrupt(view->bench, "Change the device", change_device, view);
}

static void clear(void *state)
{
    Devices *view = state;
    g_clear_pointer(&view->found, devices_free);
    listing_clear(&view->listing);
}

static void release(void *state)
{
    g_rc_box_release_full(state, clear);
}

static const Action actions[] = {
    {"use-device", "Enter", "use it", "Change to this device, stopping what runs", .run = choose,
     .applies = has_choice},
    {0},
};

static const View devices_view = {
    .name = "Devices",
    .about = "The devices that kdeck can use here. The notes say why any kind is missing.",
    .actions = actions,
    .close = release,
    .draw = draw,
};

static bool find(G_GNUC_UNUSED Job *job, void *data, G_GNUC_UNUSED GError **error)
{
    Devices *view = data;
    view->found = devices_list();
    return true;
}

static void show(void *data, G_GNUC_UNUSED const GError *error)
{
    Devices *view = data;
    view->list = view->found;
    view->listing.empty = "There is no device. The notes say why.";
    listing_set_rows(&view->listing, (int)view->list->devices->len);
    for (int row = 0; row < view->listing.row_count; row++)
        if (is_current(view, device_at(view, row)))
            listing_select(&view->listing, row);
}

void devices_view_open(void *tui)
{
    static const JobKind finding = {.work = find, .finish = show, .free = release};
    Devices *view = g_rc_box_new0(Devices);
    view->bench = tui_workbench(tui);
    listing_init(&view->listing, columns, fill, view);
    view->listing.empty = "Looking for devices…";
    job_start(tui_disk_lane(tui), &finding, g_rc_box_acquire(view));
    tui_push(tui, &devices_view, view);
}
