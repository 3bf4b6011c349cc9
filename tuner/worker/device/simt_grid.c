/*
 * A host thread runs one block at a time. A fiber runs the block's threads one after another until
 * one has to wait; it stays with that thread and another fiber goes on. A kernel with no barrier
 * and no wave-wide operation therefore costs no switches.
 */
#include "tuner/worker/device/simt_grid.h"

#include "kernels/common/simt.h"

#include <sys/mman.h>
#include <ucontext.h>

enum {
    MAX_THREADS = 1024,
    MAX_LANES = 64,
    MAX_WAVES = MAX_THREADS / 32,
    STACK_BYTES = 256 << 10,
    SHARED_BYTES = 256 << 10,
};

/* The compiler's own setjmp and longjmp: unlike swapcontext, they make no system call. */
typedef void *Continuation[5];

typedef struct Fiber {
    Continuation continuation;
    SimtPlace place;
    int thread;
    struct Fiber *next;
} Fiber;

/* Threads that wait for each other. One that has returned is no longer waited for. */
typedef struct {
    int members;
    int arrived;
    int generation;
    Fiber *waiting;
} Meeting;

typedef struct {
    _Alignas(1024) unsigned char shared[SHARED_BYTES];
    /* Two sets, so that a lane can give again before the others have read. */
    unsigned char slots[MAX_WAVES][2][MAX_LANES * SIMT_SLOT_BYTES];
    Meeting barrier;
    Meeting waves[MAX_WAVES];
    SimtEntry entry;
    void **args;
    SimtPlace place;
    int lanes;
    int threads;
    int started;
    Continuation scheduler;
    Fiber *current;
    Fiber *ready;
    Fiber *spare;
} Block;

static _Thread_local Block *block;

__attribute__((noinline, noreturn)) static void jump(Continuation to)
{
    __builtin_longjmp(to, 1);
}

__attribute__((noinline)) static void switch_to(Continuation from, Continuation to)
{
    if (__builtin_setjmp(from) == 0)
        jump(to);
}

static void push(Fiber **list, Fiber *fiber)
{
    fiber->next = *list;
    *list = fiber;
}

static Fiber *pop(Fiber **list)
{
    Fiber *fiber = *list;
    *list = fiber->next;
    return fiber;
}

static void release_if_complete(Meeting *meeting)
{
    if (meeting->arrived < meeting->members)
        return;
    meeting->arrived = 0;
    meeting->generation++;
    while (meeting->waiting)
        push(&block->ready, pop(&meeting->waiting));
}

static void meet(Meeting *meeting)
{
    Fiber *fiber = block->current;
    push(&meeting->waiting, fiber);
    meeting->arrived++;
    release_if_complete(meeting);
    switch_to(fiber->continuation, block->scheduler);
}

static void leave(Meeting *meeting)
{
    meeting->members--;
    release_if_complete(meeting);
}

static void run_threads(void)
{
    Fiber *fiber = block->current;
    for (;;) {
        while (block->started < block->threads) {
            SimtIndex size = block->place.block_size;
            unsigned thread = (unsigned)(fiber->thread = block->started++);
            fiber->place = block->place;
            fiber->place.thread =
                (SimtIndex){thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
            block->entry(block->args);
            leave(&block->waves[fiber->thread / block->lanes]);
            leave(&block->barrier);
        }
        push(&block->spare, fiber);
        switch_to(fiber->continuation, block->scheduler);
    }
}

static void *map_pages(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        g_error("out of memory for the kernel's threads");
    return pages;
}

__attribute__((noinline)) static void start_fiber(void)
{
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = map_pages(STACK_BYTES), .ss_size = STACK_BYTES};
    context.uc_link = NULL;
    makecontext(&context, run_threads, 0);
    block->current = g_new0(Fiber, 1);
    if (__builtin_setjmp(block->scheduler) == 0)
        setcontext(&context);
}

static bool run_block(void)
{
    block->started = 0;
    block->barrier = (Meeting){.members = block->threads};
    for (int wave = 0; wave * block->lanes < block->threads; wave++)
        block->waves[wave] =
            (Meeting){.members = MIN(block->lanes, block->threads - wave * block->lanes)};
    while (block->ready || block->started < block->threads) {
        if (block->ready || block->spare) {
            block->current = pop(block->ready ? &block->ready : &block->spare);
            switch_to(block->scheduler, block->current->continuation);
        } else {
            start_fiber();
        }
    }
    return block->barrier.members == 0;
}

bool simt_run_grid(SimtEntry entry, void **args, const GpuLaunch *launch, int lanes)
{
    SimtIndex grid = {launch->grid[0], launch->grid[1], launch->grid[2]};
    SimtIndex size = {launch->block[0], launch->block[1], launch->block[2]};
    int64_t count = (int64_t)grid.x * grid.y * grid.z;
    bool finished = true;
#pragma omp parallel for schedule(guided) reduction(&& : finished) if (count > 1)
    for (int64_t i = 0; i < count; i++) {
        if (!block)
            block = map_pages(sizeof(Block));
        block->entry = entry;
        block->args = args;
        block->lanes = lanes;
        block->threads = (int)(size.x * size.y * size.z);
        block->place =
            (SimtPlace){.block = {(unsigned)(i % grid.x), (unsigned)(i / grid.x % grid.y),
                                  (unsigned)(i / grid.x / grid.y)},
                        .block_size = size,
                        .grid_size = grid,
                        .shared = block->shared};
        memset(block->shared, 0xFF, launch->shared_bytes); /* NaN, as stale memory might be */
        finished = finished && run_block();
    }
    return finished;
}

const SimtPlace *simt_place(void)
{
    return &block->current->place;
}

void simt_sync_block(void)
{
    meet(&block->barrier);
}

const unsigned char *simt_exchange(const void *mine, unsigned bytes)
{
    int wave = block->current->thread / block->lanes;
    size_t lane = (size_t)(block->current->thread % block->lanes);
    unsigned char *slots = block->slots[wave][block->waves[wave].generation % 2];
    memcpy(slots + lane * SIMT_SLOT_BYTES, mine, bytes);
    meet(&block->waves[wave]);
    return slots;
}

unsigned simt_encode(int type, float value)
{
    return format_encode((ElementType)type, value);
}

float simt_decode(int type, unsigned code)
{
    return (float)format_decode((ElementType)type, code);
}
