/* Hopper's barriers, copy engine and clusters. Shared memory is named by its 32-bit address. */
#ifndef KDECK_HOPPER
#define KDECK_HOPPER
#include "kernels/common/prelude.hip"

typedef struct alignas(64) {
    u64 opaque[16];
} TensorMap;

#define MAP_PARAMETER const __grid_constant__ TensorMap

DEVICE u32 shared_address(const void *pointer)
{
    return (u32)__cvta_generic_to_shared(pointer);
}

/* The same place in another block of the cluster. */
DEVICE u32 address_in_block(u32 address, u32 rank)
{
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

/* True for one lane of a converged warp, in a way that lets the compiler keep uniform registers. */
DEVICE bool elect_lane(void)
{
    u32 elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

DEVICE void cluster_arrive(void)
{
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

DEVICE void cluster_wait(void)
{
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

DEVICE void sync_warpgroup(int warpgroup)
{
    asm volatile("bar.sync %0, 128;" : : "r"(warpgroup + 1) : "memory");
}

DEVICE void barrier_init(u32 barrier, u32 arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :
                 : "r"(barrier), "r"(arrivals)
                 : "memory");
}

DEVICE void barriers_publish(void)
{
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

DEVICE void barrier_wait(u32 barrier, u32 phase)
{
    asm volatile("{ .reg .pred p; RETRY: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p "
                 "bra RETRY; }"
                 :
                 : "r"(barrier), "r"(phase)
                 : "memory");
}

DEVICE void barrier_arrive(u32 barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(barrier) : "memory");
}

DEVICE void barrier_arrive_in_block(u32 barrier, u32 rank)
{
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];"
                 :
                 : "r"(address_in_block(barrier, rank))
                 : "memory");
}

/* Arrives, and holds the phase open until so many bytes have landed. */
DEVICE void barrier_expect(u32 barrier, u32 bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :
                 : "r"(barrier), "r"(bytes)
                 : "memory");
}

/* Stores into another block, and counts the bytes on its barrier. */
DEVICE void send_to_block(u32 rank, u32 to, u32 barrier, float4 value)
{
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.f32 [%0], {%2, %3, "
                 "%4, %5}, [%1];"
                 :
                 : "r"(address_in_block(to, rank)), "r"(address_in_block(barrier, rank)),
                   "f"(value.x), "f"(value.y), "f"(value.z), "f"(value.w)
                 : "memory");
}

DEVICE void map_prefetch(const TensorMap *map)
{
    asm volatile("prefetch.tensormap [%0];" : : "l"(map) : "memory");
}

#define TMA_LOAD(rank)                                                                             \
    "cp.async.bulk.tensor." rank ".shared::cluster.global.mbarrier::complete_tx::bytes"

/* With a mask of blocks, the box lands at the same address in each and counts on each one's
 * barrier. */
DEVICE void tma_load_2d(u32 to, const TensorMap *map, int x, int y, u32 barrier, bool multicast,
                        u16 blocks)
{
    if (multicast)
        asm volatile(TMA_LOAD("2d") ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
                     :
                     : "r"(to), "l"(map), "r"(x), "r"(y), "r"(barrier), "h"(blocks)
                     : "memory");
    else
        asm volatile(TMA_LOAD("2d") " [%0], [%1, {%2, %3}], [%4];"
                     :
                     : "r"(to), "l"(map), "r"(x), "r"(y), "r"(barrier)
                     : "memory");
}

/* The box starts at 0 in the first and third dimensions. */
DEVICE void tma_load_4d(u32 to, const TensorMap *map, int y, int w, u32 barrier, bool multicast,
                        u16 blocks)
{
    if (multicast)
        asm volatile(TMA_LOAD("4d") ".multicast::cluster [%0], [%1, {%6, %2, %6, %3}], [%4], %5;"
                     :
                     : "r"(to), "l"(map), "r"(y), "r"(w), "r"(barrier), "h"(blocks), "r"(0)
                     : "memory");
    else
        asm volatile(TMA_LOAD("4d") " [%0], [%1, {%5, %2, %5, %3}], [%4];"
                     :
                     : "r"(to), "l"(map), "r"(y), "r"(w), "r"(barrier), "r"(0)
                     : "memory");
}

/* Lets the copy engine see this thread's stores to shared memory. */
DEVICE void tma_publish(void)
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

DEVICE void tma_store_2d(const TensorMap *map, int x, int y, u32 from)
{
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; "
                 "cp.async.bulk.commit_group;"
                 :
                 : "l"(map), "r"(x), "r"(y), "r"(from)
                 : "memory");
}

/* Waits until no more than so many of this thread's stores still read shared memory. */
#define TMA_WAIT_READS(pending)                                                                    \
    asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(pending) : "memory")

/* Four 8x8 blocks of 16-bit values. Each lane gives the address of one row. */
DEVICE void store_matrices(u32 row, Vector blocks)
{
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"(row), "r"(blocks.word[0]), "r"(blocks.word[1]), "r"(blocks.word[2]),
                   "r"(blocks.word[3])
                 : "memory");
}

#define GIVE_UP_REGISTERS(count) asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(count))
#define TAKE_REGISTERS(count) asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(count))

#endif
