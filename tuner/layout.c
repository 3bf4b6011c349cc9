#include "tuner/layout.h"

#include "kernels/plan.h"

#define GUARD_BYTES 16384
#define ALIGNMENT 1024

static int buffer_count(const Buffer *buffers)
{
    int count = 0;
    while (count < MAX_BUFFERS && buffers[count].name)
        count++;
    return count;
}

double buffers_bytes(const Buffer *buffers)
{
    double bytes = 0;
    for (int i = 0; i < buffer_count(buffers); i++)
        bytes +=
            (double)buffers[i].rows * (double)buffers[i].columns * format_of(buffers[i].type).bytes;
    return bytes;
}

static int64_t take(int64_t *end, int64_t bytes)
{
    int64_t start = *end;
    *end = round_up(start + bytes, ALIGNMENT);
    return start;
}

static void place_buffers(Layout *layout, bool outputs, int64_t *end)
{
    for (Placement *place = layout->placements; place < layout->placements + layout->count; place++)
        if (is_output(&place->buffer) == outputs)
            place->offset = take(end, place->bytes + GUARD_BYTES);
}

Layout layout_buffers(const Buffer *buffers)
{
    Layout layout = {.count = buffer_count(buffers)};
    for (int i = 0; i < layout.count; i++)
        layout.placements[i] = (Placement){buffers[i], .bytes = buffer_bytes(&buffers[i])};

    int64_t end = GUARD_BYTES;
    place_buffers(&layout, false, &end);
    layout.first_output_offset = end;
    place_buffers(&layout, true, &end);
    layout.image_bytes = end;

    for (Placement *place = layout.placements; place < layout.placements + layout.count; place++)
        if (is_output(&place->buffer)) {
            place->expected_offset = take(&end, place->bytes);
            place->tolerance_offset =
                take(&end, place->buffer.rows * place->buffer.columns * (int64_t)sizeof(uint16_t));
        }
    layout.reference_bytes = end;
    layout.total_bytes = end + layout.image_bytes;
    return layout;
}

json_t *buffers_to_json(const Buffer *buffers)
{
    json_t *list = json_array();
    for (int i = 0; i < buffer_count(buffers); i++)
        json_array_append_new(list,
                              json_pack("{so si si sI sI}", "name", json_text(buffers[i].name),
                                        "type", buffers[i].type, "role", buffers[i].role, "rows",
                                        (json_int_t)buffers[i].rows, "columns",
                                        (json_int_t)buffers[i].columns));
    return list;
}

void buffers_from_json(const json_t *json, Buffer buffers[MAX_BUFFERS])
{
    for (size_t i = 0; i < MAX_BUFFERS; i++) {
        const json_t *item = json_array_get(json, i);
        buffers[i] = (Buffer){.name = item ? g_intern_string(json_get_text(item, "name")) : NULL,
                              .type = (ElementType)json_get_integer(item, "type"),
                              .role = (Role)json_get_integer(item, "role"),
                              .rows = json_get_integer(item, "rows"),
                              .columns = json_get_integer(item, "columns")};
    }
}

json_t *work_to_json(const Work *work)
{
    return json_pack("{so si so so}", "flop", json_measure(work->flop), "matrix_bits",
                     work->matrix_bits, "bytes_read", json_measure(work->bytes_read),
                     "bytes_written", json_measure(work->bytes_written));
}

Work work_from_json(const json_t *json)
{
    return (Work){.flop = json_get_measure(json, "flop"),
                  .matrix_bits = (int)json_get_integer(json, "matrix_bits"),
                  .bytes_read = json_get_measure(json, "bytes_read"),
                  .bytes_written = json_get_measure(json, "bytes_written")};
}
