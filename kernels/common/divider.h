/* Division by a run-time constant as a multiplication, for divide() in the kernel prelude. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t multiplier;
    uint32_t shift;
} Divider;

static inline Divider divider_for(int64_t divisor)
{
    uint32_t shift = 0;
    while ((INT64_C(1) << shift) < divisor)
        shift++;
    uint64_t excess = (UINT64_C(1) << shift) - (uint64_t)divisor;
    return (Divider){(uint32_t)((excess << 32) / (uint64_t)divisor + 1), shift};
}
