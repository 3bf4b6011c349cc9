/* An access of WORDS 32-bit words. STREAMING marks the data as used once. */
#include "kernels/common/prelude.hip"

#if WORDS == 4
typedef Vector Packet;

DEVICE Packet load_packet(const Packet *from)
{
    return load_vector(from, STREAMING);
}

DEVICE void store_packet(Packet *to, Packet value)
{
    store_vector(to, value, STREAMING);
}
#else
typedef struct alignas(4 * WORDS) {
    u32 word[WORDS];
} Packet;

#if WORDS == 2
typedef u64 PacketBits;
#else
typedef u32 PacketBits;
#endif

DEVICE Packet load_packet(const Packet *from)
{
    PacketBits bits = STREAMING ? LOAD_ONCE((const PacketBits *)from) : *(const PacketBits *)from;
    Packet value;
    UNROLL
    for (int i = 0; i < WORDS; i++)
        value.word[i] = (u32)(bits >> 32 * i);
    return value;
}

DEVICE void store_packet(Packet *to, Packet value)
{
    PacketBits bits = value.word[0] | (PacketBits)value.word[WORDS - 1] << 32 * (WORDS - 1);
    if (STREAMING)
        STORE_ONCE((PacketBits *)to, bits);
    else
        *(PacketBits *)to = bits;
}
#endif
