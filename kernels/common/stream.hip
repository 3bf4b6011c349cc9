/* Moves bytes and computes nothing: the floor for any kernel that moves as many. */
#include "kernels/common/prelude.hip"

KERNEL(BLOCK)
void stream(Vector *to, const Vector *from, i64 write_count, i64 read_count, u32 block_writes,
            u32 block_reads)
{
    Vector loaded[READS];
    i64 first_read = (i64)block_id() * block_reads;
    UNROLL
    for (int i = 0; i < READS; i++) {
        u32 place = i * BLOCK + thread_id();
        loaded[i] = Vector{};
        if (place < block_reads && first_read + place < read_count)
            loaded[i] = load_vector(from + first_read + place, STREAMING);
    }
    Vector mixed = {};
    UNROLL
    for (int i = 0; i < 4 * READS; i++)
        mixed.word[i % 4] ^= loaded[i / 4].word[i % 4];

    i64 first_write = (i64)block_id() * block_writes;
    UNROLL
    for (int i = 0; i < WRITES; i++) {
        u32 place = i * BLOCK + thread_id();
        if (place < block_writes && first_write + place < write_count)
            store_vector(to + first_write + place, mixed, STREAMING);
    }
    /* Never true in practice, but it keeps the loads of a thread that stores nothing. */
    if (mixed.word[0] == 0x6B646563 && mixed.word[1] == 0x6B666C6F &&
        mixed.word[2] == mixed.word[3])
        store_cached(to, mixed);
}
