/* The state of the cluster that is running, as instructions see it. */
#ifndef FAKE_MACHINE_H
#define FAKE_MACHINE_H

#include "fiber.h"
#include "launch.h"

enum {
    WARP = 32,
    WARPGROUP = 128,
    NAMED_BARRIERS = 16,
    MOST_MBARRIERS = 128,
    MOST_LOCALS = 16,
    REGISTER_FILE = 65536,
    MOST_REGISTERS = 256,
    REGISTER_STEP = 8,
    /* A shared address is the block's rank above RANK_SHIFT, and an offset from SHARED_START on. */
    SHARED_START = 1024,
    RANK_SHIFT = 24
};

/* Asynchronous operations in the order of issue, each marked with the group that it ends up in. */
typedef struct {
    queue pending;
    int committed;
} async_groups;

typedef struct {
    int arrived, votes, result;
    int count; /* 0 if it waits for every thread that has not ended */
    unsigned generation;
} barrier;

typedef struct {
    int expected, pending;
    long bytes;
    unsigned phase, changes;
    queue deferred;
} mbarrier;

typedef struct {
    uint32_t arrived, gone;
    unsigned changes;
} warp;

typedef struct {
    barrier meeting;
    async_groups products;
    bool is_fenced;
    int registers;
} warpgroup;

typedef struct thread {
    fake_place place;
    struct block *block;
    int index;
    fiber *fiber;
    enum { FRESH, STARTED, ENDED } state;
    bool passed_dependency_wait; /* it has passed griddepcontrol.wait, or need not */
    const unsigned *awaited;
    unsigned seen;

    /* The asm statement that it is in. */
    const fake_site *site;
    const struct ptx_statement *statement;
    void *const *operands;
    uint64_t locals[MOST_LOCALS];

    uint32_t lane_mask;
    void (*act)(struct thread *first);
    unsigned cluster_generation;
    async_groups copies, stores;
    long copies_issued;
} thread;

typedef struct block {
    int rank, live;
    guarded shared;
    int free_registers;
    unsigned register_changes;
    int mbarrier_count;
    barrier barriers[NAMED_BARRIERS];
    warp warps[MOST_BLOCK_THREADS / WARP];
    warpgroup warpgroups[MOST_BLOCK_THREADS / WARPGROUP];
    mbarrier mbarriers[MOST_MBARRIERS];
    thread threads[MOST_BLOCK_THREADS];
} block;

typedef struct {
    const kernel_launch *launch;
    int size, block_threads, live;
    barrier meeting;
    block blocks[MOST_CLUSTER_BLOCKS];
} cluster_state;

extern cluster_state cluster;
extern fake_place *running_place;

static inline thread *running(void) {
    return (thread *)running_place;
}

/* ---- scheduler.c ---- */

void run_grid(const kernel_launch *launch);

/* Lets other threads run until the counter has changed. */
void await_change(const unsigned *counter);

/* ---- faults.c ---- */

/* Ends the launch with a CUDA error. */
_Noreturn void fault(int error, const char *format, ...) __attribute__((format(printf, 2, 3)));

block *block_at(uint32_t address);

/* These fault unless all the bytes exist and are aligned. */
char *cluster_bytes(uint32_t address, size_t bytes, size_t alignment);
char *shared_bytes(uint32_t address, size_t bytes, size_t alignment);
char *global_bytes(uint64_t address, size_t bytes, size_t alignment);

static inline uint32_t in_block(uint32_t address, int rank) {
    return address % (1U << RANK_SHIFT) | (uint32_t)rank << RANK_SHIFT;
}

/* Where a byte lies when the 16-byte chunks of lines `line_bytes` long are permuted. */
static inline uint32_t swizzled(uint32_t address, int line_bytes) {
    return line_bytes ? address ^ (address >> 3 & (line_bytes - 16)) : address;
}

/* ---- sync.c ---- */

/* The last thread to come calls `act` for all, with the first thread of the warp or warpgroup. */
typedef void collective(thread *first);
void meet_warp(collective *act);
void meet_warpgroup(collective *act);

void leave_barriers(thread *self);

static inline warpgroup *warpgroup_of(const thread *member) {
    return &member->block->warpgroups[member->index / WARPGROUP];
}

/* ---- mbarrier.c ---- */

/* Work that signals a barrier, and is put off until a thread waits there. */
typedef struct deferred {
    void (*finish)(const struct deferred *work, mbarrier *signal);
    union {
        struct {
            thread *issuer;
            long issued;
        } copies;
        struct {
            char *to;
            uint32_t words[4];
        } vector;
        struct box_copy {
            tensor_map map;
            int corner[MOST_RANK];
            uint32_t address;
            int group;
        } box;
    };
} deferred;

mbarrier *mbarrier_at(uint32_t address);
void mbarrier_defer(mbarrier *signal, const deferred *work);
void mbarrier_update(mbarrier *signal, int arrivals, long bytes_done);

#endif
