/* Moves bytes and computes nothing: the floor for any kernel that moves as many. */
#include "kernels/common/packet.hip"

KERNEL(BLOCK)
void stream(Packet *to, const Packet *from, i64 write_count, i64 read_count, u32 block_writes,
            u32 block_reads)
{
    Packet loaded[READS];
    i64 first_read = (i64)block_id() * block_reads;
    UNROLL
    for (int i = 0; i < READS; i++) {
        u32 place = i * BLOCK + thread_id();
        loaded[i] = Packet{};
        if (place < block_reads && first_read + place < read_count)
            loaded[i] = load_packet(from + first_read + place);
    }
    Packet mixed = {};
    UNROLL
    for (int i = 0; i < WORDS * READS; i++)
        mixed.word[i % WORDS] ^= loaded[i / WORDS].word[i % WORDS];

    i64 first_write = (i64)block_id() * block_writes;
    UNROLL
    for (int i = 0; i < WRITES; i++) {
        u32 place = i * BLOCK + thread_id();
        if (place < block_writes && first_write + place < write_count)
            store_packet(to + first_write + place, mixed);
    }
    /* Hardly ever true, and harmless if it is, but it keeps the loads of a thread that stores
     * nothing. */
    u32 all = 0;
    UNROLL
    for (int i = 0; i < WORDS; i++)
        all ^= mixed.word[i];
    if (all == 0x6B646563)
        store_packet(to, mixed);
}
