#include "tuner/service_plans.h"

#define CHECK_SOURCE "kernels/common/check.hip"
#define CHECK_BLOCK 256
#define CHECK_BLOCKS_PER_CU 8
#define VECTOR_BYTES 16
#define LINE_BYTES 128

static int64_t check_blocks(int64_t items, const Target *target)
{
    int64_t most = (int64_t)target->cu_count * (target->simulated ? 1 : CHECK_BLOCKS_PER_CU);
    return MIN(ceil_div(items, CHECK_BLOCK), most);
}

static void count_changed(Plan *plan, const Target *target, Address counts, int64_t start,
                          int64_t end)
{
    Launch launch = {
        .source = CHECK_SOURCE,
        .entry = "count_changed",
        .grid = {check_blocks(ceil_div(end - start, VECTOR_BYTES), target)},
        .block = {CHECK_BLOCK},
        .args = {POINTER(address_plus(counts, CHECK_CHANGED_BYTES * sizeof(uint64_t))),
                 POINTER(((Address){SPACE_BUFFERS, 0})), POINTER(((Address){SPACE_REFERENCE, 0})),
                 INTEGER(start), INTEGER(end)},
    };
    plan_launch(plan, target, &launch, NULL);
}

static void count_wrong(Plan *plan, const Target *target, Address counts, const Placement *place)
{
    int64_t elements = place->buffer.rows * place->buffer.columns;
    g_autofree char *defines = g_strdup_printf("TYPE=%d BYTES=%d", place->buffer.type,
                                               format_of(place->buffer.type).bytes);
    Launch launch = {
        .source = CHECK_SOURCE,
        .entry = "count_wrong",
        .defines = defines,
        .grid = {check_blocks(elements, target)},
        .block = {CHECK_BLOCK},
        .args = {POINTER(counts), POINTER(((Address){SPACE_BUFFERS, place->offset})),
                 POINTER(((Address){SPACE_REFERENCE, place->expected_offset})),
                 POINTER(((Address){SPACE_REFERENCE, place->tolerance_offset})), INTEGER(elements)},
    };
    plan_launch(plan, target, &launch, NULL);
}

Plan *check_plan(const Layout *layout, const Target *target)
{
    Plan *plan = plan_new();
    Address counts = plan_reserve(plan, SPACE_WORK, CHECK_COUNTS * sizeof(uint64_t));
    plan_fill(plan, counts, CHECK_COUNTS * sizeof(uint64_t), 0);
    int64_t untouchable = 0;
    for (const Placement *place = layout->placements; place < layout->placements + layout->count;
         place++)
        if (is_output(&place->buffer)) {
            count_changed(plan, target, counts, untouchable, place->offset);
            count_wrong(plan, target, counts, place);
            untouchable = place->offset + place->bytes;
        }
    count_changed(plan, target, counts, untouchable, layout->image_bytes);
    return plan;
}

typedef struct {
    int block;
    int depth; /* accesses for each thread, on the side that moves fewer */
    int words; /* in one access */
    bool streaming;
} StreamWay;

static const StreamWay ways[] = {
    {256, 2, 4, false}, {64, 1, 4, false},   {128, 1, 4, false}, {256, 1, 4, false},
    {512, 1, 4, false}, {1024, 1, 4, false}, {256, 2, 4, true},  {64, 1, 4, true},
    {256, 1, 4, true},  {1024, 1, 4, true},  {128, 1, 2, false}, {256, 1, 2, false},
    {512, 1, 2, false}, {128, 1, 2, true},   {256, 1, 1, false},
};

static void add_stream(Plan *plan, const Target *target, StreamWay way, Address to,
                       double write_bytes, Address from, double read_bytes)
{
    int access_bytes = 4 * way.words;
    double writes = ceil(write_bytes / access_bytes);
    double reads = ceil(read_bytes / access_bytes);
    double most = fmax(reads, writes);
    double block_most = way.block * way.depth * fmin(round(most / fmax(fmin(reads, writes), 1)), 4);
    int64_t block_reads =
        round_up((int64_t)ceil(block_most * reads / most), LINE_BYTES / access_bytes);
    int64_t block_writes =
        round_up((int64_t)ceil(block_most * writes / most), LINE_BYTES / access_bytes);
    g_autofree char *defines =
        g_strdup_printf("BLOCK=%d READS=%d WRITES=%d STREAMING=%d WORDS=%d", way.block,
                        (int)MAX(ceil_div(block_reads, way.block), 1),
                        (int)ceil_div(block_writes, way.block), way.streaming, way.words);
    Launch launch = {
        .source = "kernels/common/stream.hip",
        .entry = "stream",
        .defines = defines,
        .grid = {(int64_t)ceil(most / block_most)},
        .block = {way.block},
        .args = {POINTER(to), POINTER(from), INTEGER(writes), INTEGER(reads), INTEGER(block_writes),
                 INTEGER(block_reads)},
    };
    plan_launch(plan, target, &launch, NULL);
}

int floor_plan_count(const Target *target)
{
    return target->simulated ? 1 : G_N_ELEMENTS(ways);
}

Plan *floor_plan(const Layout *layout, const Work *work, const Target *target, int way)
{
    Plan *plan = plan_new();
    Address outputs = {SPACE_BUFFERS, layout->first_output_offset};
    /* Work in place reads where it writes. Reading just beside the writes would be slower. */
    bool in_place = work->bytes_read > (double)outputs.offset &&
                    work->bytes_read <= (double)(layout->image_bytes - outputs.offset);
    add_stream(plan, target, ways[way], outputs, work->bytes_written,
               in_place ? outputs : (Address){SPACE_BUFFERS, 0}, work->bytes_read);
    return plan;
}

Plan *evict_plan(int64_t bytes, const Target *target)
{
    Plan *plan = plan_new();
    Address filler = plan_reserve(plan, SPACE_WORK, bytes);
    add_stream(plan, target, ways[0], filler, 0, filler, (double)bytes);
    return plan;
}
