/* What the CPU device gives a kernel that the host compiler built. */
#ifndef KDECK_SIMT_H
#define KDECK_SIMT_H

#ifdef __cplusplus
extern "C" {
#endif

enum { SIMT_SLOT_BYTES = 64 };

typedef struct {
    unsigned x, y, z;
} SimtIndex;

typedef struct {
    SimtIndex thread, block, block_size, grid_size;
    unsigned char *shared;
} SimtPlace;

/* Where the calling GPU thread is. */
const SimtPlace *simt_place(void);

void simt_sync_block(void);

/* Waits for the wave, then returns what each lane gave, SIMT_SLOT_BYTES apart. */
const unsigned char *simt_exchange(const void *mine, unsigned bytes);

/* Conversions, for a `type` numbered as ElementType is. */
unsigned simt_encode(int type, float value);
float simt_decode(int type, unsigned code);

#ifdef __cplusplus
}
#endif
#endif
