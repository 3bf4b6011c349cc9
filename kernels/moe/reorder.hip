/*
 * Rows lie in EXPERTS chunks, ordered by (outer, inner). This finds each row's place when the
 * chunks are ordered by (inner, outer). Every block works out the chunks' starts for itself.
 */
#include "kernels/moe/scan.hip"

#define INNER (EXPERTS / OUTER)
#define OWN_CHUNKS ((EXPERTS + BLOCK - 1) / BLOCK)

/* `counts` is by (source rank, local expert), which is the new order if BACK, else the old. */
DEVICE void find_starts(u32 *starts, u32 *of_wave, const u32 *counts, bool transposes, u32 columns)
{
    u32 sizes[OWN_CHUNKS];
    u32 sum = 0;
    u32 first = thread_id() * OWN_CHUNKS;
    UNROLL
    for (u32 i = 0; i < OWN_CHUNKS; i++) {
        u32 chunk = first + i;
        sizes[i] = chunk < EXPERTS
                       ? counts[transposes ? chunk % columns * (EXPERTS / columns) + chunk / columns
                                           : chunk]
                       : 0;
        sum += sizes[i];
    }
    u32 start = sum_below(sum, of_wave);
    UNROLL
    for (u32 i = 0; i < OWN_CHUNKS; i++) {
        starts[first + i] = start;
        start += sizes[i];
    }
}

KERNEL(BLOCK) void place_rows(const u32 *counts, u32 rows, u32 *pos)
{
    SHARED u32 old_starts[OWN_CHUNKS * BLOCK];
    SHARED u32 new_starts[OWN_CHUNKS * BLOCK];
    SHARED u32 of_wave[2][WAVES];
    find_starts(old_starts, of_wave[0], counts, BACK, INNER);
    find_starts(new_starts, of_wave[1], counts, !BACK, OUTER);
    sync_block();
    u32 row = block_id() * BLOCK + thread_id();
    u32 chunk = 0;
    UNROLL
    for (u32 step = 512; step; step /= 2)
        if (chunk + step < EXPERTS && old_starts[chunk + step] <= row)
            chunk += step;
    if (row < rows)
        pos[row] = new_starts[chunk % INNER * OUTER + chunk / INNER] + row - old_starts[chunk];
}
