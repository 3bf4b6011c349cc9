#include "kernels/user/python_step.h"

#include "kernels/shape.h"
#include "kernels/source.h"
#include "kernels/user/declaration.h"
#include "kernels/user/python_packages.h"

static void add_neighbours(json_t *checksums, const char *folder, const char *text);

static void add_if_neighbour(json_t *checksums, const char *folder, const char *module)
{
    g_autofree char *stem = g_strdelimit(g_strdup(module), ".", '/');
    g_autofree char *path = g_strconcat(folder, "/", stem, ".py", NULL);
    g_autofree char *text = json_object_get(checksums, module) ? NULL : source_read(path, NULL);
    if (!text)
        return;
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    json_object_set_new(checksums, module, json_string(checksum));
    add_neighbours(checksums, folder, text);
}

/* The checksum, by its name, of each module in the folder that the text imports, at any depth. */
static void add_neighbours(json_t *checksums, const char *folder, const char *text)
{
    g_autoptr(GRegex) import =
        g_regex_new("^\\s*(?|from +([\\w.]+)|import +([\\w., ]+))", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(import, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *list = g_match_info_fetch(match, 1);
        g_auto(GStrv) words = g_strsplit_set(list, ", ", -1);
        for (char **word = words; *word; word++)
            add_if_neighbour(checksums, folder, *word);
    }
}

static json_t *bind_buffers(const Request *request)
{
    Problem problem = {.shape = *request->shape, .target = *request->target};
    request->family->describe(request->family, &problem);
    json_t *list = json_array();
    for (int i = 0; i < MAX_BUFFERS && problem.buffers[i].name; i++) {
        const Buffer *buffer = &problem.buffers[i];
        json_array_append_new(
            list,
            json_pack("{ss ss sb sI sI si sI}", "name", buffer->name, "type",
                      format_of(buffer->type).name, "output", buffer->role != ROLE_IN, "rows",
                      (json_int_t)buffer->rows, "columns", (json_int_t)buffer->columns, "space",
                      request->buffers[i].space, "offset", (json_int_t)request->buffers[i].offset));
    }
    return list;
}

bool python_step(const Request *request, const Variant *variant, const PythonCall *call, Plan *plan,
                 GError **error)
{
    g_autofree char *text = source_read(variant->source, error);
    if (!text)
        return false;
    g_autofree char *folder = g_path_get_dirname(variant->source);
    g_autofree char *versions = python_versions(((const Declaration *)variant->data)->packages);
    json_t *neighbours = json_object();
    add_neighbours(neighbours, folder, text);
    json_t *values = shape_to_json(request->family, request->shape);
    json_object_set_new(values, "family", json_string(request->family->name));
    json_object_update(values, call->values);
    plan_callback(plan,
                  json_pack("{so ss so so ss sb so so}", "file", json_text(variant->source), "text",
                            text, "neighbours", neighbours, "versions", json_text(versions),
                            "function", call->function, "prepares", call->prepares, "values",
                            values, "buffers", bind_buffers(request)));
    return true;
}
