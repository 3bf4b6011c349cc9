/* Seeded random numbers that depend only on a position, so that any thread can draw any of them. */
#ifndef KDECK_RANDOM_H
#define KDECK_RANDOM_H

#include <stdint.h>

/* SplitMix64. Give each buffer a stream of its own with random_bits(seed, buffer). */
static inline uint64_t random_bits(uint64_t stream, int64_t index)
{
    uint64_t bits = stream + ((uint64_t)index + 1) * 0x9E3779B97F4A7C15ULL;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31);
}

/* In [0, 1). */
static inline float random_uniform(uint64_t stream, int64_t index)
{
    return (float)(int32_t)(random_bits(stream, index) >> 40) * 0x1p-24F;
}

/* Bell-shaped with mean 0 and deviation 1, within 3.5 of the mean: the sum of four uniform draws.
 */
static inline float random_normal(uint64_t stream, int64_t index)
{
    uint64_t bits = random_bits(stream, index);
    uint64_t pairs = (bits & 0x0000FFFF0000FFFFULL) + ((bits >> 16) & 0x0000FFFF0000FFFFULL);
    return (float)((int32_t)(pairs + (pairs >> 32)) - 2 * 65535) * (1.7320508F / 65536);
}

#endif
