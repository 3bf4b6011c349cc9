#include "app/cli/engine.h"
#include "app/cli/output.h"

static void print_json(const DeviceList *list)
{
    json_t *devices = json_array();
    for (guint i = 0; i < list->devices->len; i++)
        json_array_append_new(devices, device_to_json(&g_array_index(list->devices, Device, i)));
    json_t *notes = json_array();
    for (char **note = list->notes; *note; note++)
        json_array_append_new(notes, json_text(*note));
    output_json(json_pack("{so so}", "devices", devices, "notes", notes));
}

static void print_text(const DeviceList *list)
{
    OutputTable *table = output_table_new("device\tname\tarch\t>CUs\t>lanes\tFP8\t>memory\tstate");
    for (guint i = 0; i < list->devices->len; i++) {
        const Device *device = &g_array_index(list->devices, Device, i);
        const Target *target = &device->target;
        output_table_row(table, "%s\t%s\t%s\t%d\t%d\t%s\t%.0f GB\t%s", device->id, device->name,
                         target->arch, target->cu_count, target->lanes,
                         target->fp8 == TYPE_FP8_FNUZ ? "FNUZ" : "OCP",
                         (double)device->memory_bytes / 1e9,
                         target->simulated        ? "simulated"
                         : device_is_idle(device) ? "idle"
                                                  : "in use");
    }
    output_table_finish(table);
    if (list->notes[0] || list->devices->len)
        output_line("%s", "");
    for (guint i = 0; i < list->devices->len; i++) {
        const Device *device = &g_array_index(list->devices, Device, i);
        g_autofree char *telemetry = telemetry_line(&device->telemetry);
        if (!device->target.simulated)
            output_line("%s: %s; %s", device->id, telemetry, device->versions);
    }
    for (char **note = list->notes; *note; note++)
        output_line("%s", *note);
}

static ExitStatus run(const Invocation *invocation, GError **error)
{
    if (invocation->arg_count)
        return trouble(error, "devices takes no arguments");
    g_autoptr(DeviceList) list = devices_list();
    (invocation->json ? print_json : print_text)(list);
    return EXIT_FINE;
}

const Command devices_command = {
    .name = "devices",
    .summary = "List the devices, and say why a kind is missing",
    .prints_json = true,
    .run = run,
};
