/* The shared memory of the Hopper kernel, and the pipeline of STAGES stages in it. Each stage holds
 * one step of k, and has two mbarriers: `full`, at which consumers wait, and `empty`, at which the
 * producer does. After those comes one for each warp's rows: see cluster_sum.cu.
 *
 *     | stage 0: A, B | stage 1 | ... | epilogue stages | tables of groups | mbarriers |
 *
 * A_TRANSPOSED, B_TRANSPOSED  the operand is not k-major: its TMA tiles are square, with a line for
 *                             each k
 * A_TMA_LINES, B_TMA_LINES    lines in a TMA tile: STEP_DEPTH if transposed; else 64, or the block's
 *                             whole share of the operand
 * RUN_STEPS                   that one tile of A serves: see packed_fragments.cu
 * STAGE_STEPS                 with packed weights, a narrow block's stage has B for a whole run
 *
 * A wgmma always reads 64 lines of A. In a thinner block the rest are B's, and give rows that are
 * never stored. */
#pragma once

#include "../doubles.cu"
#include "../tensor.cu"
#include "ptx.cu"

#define ROW_CONSUMERS ((BLOCK_M + 63) / 64) /* warpgroups that take a stage */
#define ROW_WARPS (4 * ROW_CONSUMERS)       /* 16 rows each */
#define WARP_ROWS (16 / ROW_HALVES)         /* of C */
#define WARP_TILES (WARP_K > 1 ? (BLOCK_M / 16 + ROW_CONSUMERS - 1) / ROW_CONSUMERS : 1)
#define CONSUMERS (ROW_CONSUMERS * CONSUMER_K)
#define CONSUMER_WARPS (4 * CONSUMERS)
/* A stage of weights in 4 bits is work for as long as so many rows take. If that is long, a single
 * producer warp is best, since its loads arrive in order. */
#define RUN_ROWS (STAGE_STEPS == 4 ? BLOCK_M * RESIDENT : 0)
#define HAS_SLOW_STAGES (RUN_ROWS > 64)
/* One warp needs some 300 cycles to ask for a step, which is too long for a small block. */
#define IS_SMALL (BLOCK_M * BLOCK_N < 128 * 128 && !A_GATHERED && !IS_DOUBLE)
#define PRODUCER_WARPS                                                                             \
    (!IS_SMALL || HAS_SLOW_STAGES ? 1 : STAGES >= 6 && RUN_ROWS <= 32 ? 4 : STAGES >= 4 ? 2 : 1)
#define GATHERERS (A_GATHERED ? 128 : 0) /* threads that fill a stage by cp.async */
#define A_IS_PACKED (FORMAT && !B_FORMAT) /* see packed_fragments.cu */
#define TMA_TILE_BYTES (64 * STEP_BYTES)
#define B_START (BLOCK_M * STEP_BYTES)
#define WHOLE_TILES(lines) (((lines) + STEP_DEPTH - 1) / STEP_DEPTH * STEP_DEPTH)
#define B_STEP_BYTES ((B_TRANSPOSED ? WHOLE_TILES(BLOCK_N) : BLOCK_N) * STEP_BYTES)
#define STAGE_BYTES (B_START + STAGE_STEPS * B_STEP_BYTES)
#define EPILOGUE_STAGES SLOTS /* for each consumer warp */
#define EPILOGUE_STAGE_BYTES (16 * STEP_BYTES)
#define EPILOGUE_START (STAGES * STAGE_BYTES)
#define TABLES_START                                                                               \
    (EPILOGUE_START + TMA_STORE * ROW_WARPS * EPILOGUE_STAGES * EPILOGUE_STAGE_BYTES)
#define TABLE_BYTES (WARP_K > 1 ? 4096 : 0) /* for each consumer: see sliced_k.cu */
#define BARRIERS_START (TABLES_START + CONSUMERS * TABLE_BYTES)

/* A thread's place in the pipeline. The phase flips each time that it goes round. */
struct pipeline {
    uint start;
    int stage = 0;
    int phase = 0;

    __device__ uint data() const {
        return start + stage * STAGE_BYTES;
    }

    __device__ uint full() const {
        return start + BARRIERS_START + 16 * stage;
    }

    __device__ uint empty() const {
        return full() + 8;
    }

    __device__ uint partial_sums(int warp) const {
        return start + BARRIERS_START + 16 * STAGES + 8 * warp;
    }

    __device__ void advance(int stages = 1) {
        stage += stages;
        if (stages == 1 ? stage == STAGES : stage >= STAGES) {
            stage = stages == 1 ? 0 : stage - STAGES;
            phase ^= 1;
        }
    }
};

/* The lanes of one warp would take turns, so the consumers' warps share this out. */
INLINE void init_barriers(const pipeline &pipe, int warp) {
    if (warp >= CONSUMER_WARPS || !elect_one())
        return;
    UNROLL
    for (int first = 0; first < STAGES; first += CONSUMER_WARPS) {
        const pipeline mine{pipe.start, first + warp};
        if (mine.stage < STAGES) {
            mbarrier_init(mine.full(), 1 + GATHERERS);
            mbarrier_init(mine.empty(), ROW_WARPS * CLUSTER);
        }
    }
    if (K_SHARERS > 1 && warp < ROW_WARPS)
        mbarrier_init(pipe.partial_sums(warp), CLUSTER_K > 1 ? 1 : K_SHARERS - 1);
    fence_mbarrier_init();
}

/* Waits for all the blocks that use these mbarriers. */
INLINE void sync_pipelines() {
    if (CLUSTER > 1)
        meet_cluster();
    else
        BARRIER();
}

/* What a job's stages hold, in turn. */
#if IS_SPLIT
#define STAGE_COUNT(steps) (PLANES * (steps))
struct stage_cursor {
    int a_plane = PLANES - 1;
    int step = 0;

    __device__ int b_plane() const {
        return a_plane;
    }

    __device__ void advance(int) {
        if (a_plane-- == 0) {
            a_plane = PLANES - 1;
            step++;
        }
    }
};
#else
#define STAGE_COUNT(steps) (PASSES * (steps) / STAGE_STEPS)
typedef step_cursor stage_cursor;
#endif

/* For the producer: calls `fill` for each stage of a job, once that is empty. Of PRODUCER_WARPS
 * stages it takes one, and `wait` counts those before its next. */
template <class Fill> INLINE void fill_stages(pipeline &pipe, int steps, uint &wait, Fill fill) {
    stage_cursor at;
    NO_UNROLL
    for (int left = STAGE_COUNT(steps); left > 0; left--, at.advance(steps), pipe.advance()) {
        if (wait-- % PRODUCER_WARPS != 0)
            continue;
        mbarrier_wait_or_trap(pipe.empty(), pipe.phase ^ 1);
        if ((IS_DOUBLE || A_IS_PACKED) && CLUSTER == 1) /* see release_after_loads */
            fence_proxy_async();
        fill(at);
    }
}

/* In a rush for all their stages, some blocks would wait microseconds for the first. So a lone
 * producer warp has only a few of those under way. */
INLINE void pace_first_round(const pipeline &pipe, int stage) {
    const int under_way = 3;
    if (stage >= under_way)
        mbarrier_wait_or_trap(pipeline{pipe.start, stage - under_way}.full(), 0);
}

/* The producer waits for the last stages too, so that its trap also bounds the consumers' waits,
 * and the block does not end while another can still arrive at its barriers. */
INLINE void drain(pipeline &pipe) {
    NO_UNROLL
    for (int left = STAGES; left > 0; left--, pipe.advance())
        mbarrier_wait_or_trap(pipe.empty(), pipe.phase ^ 1);
}

/* For a consumer: tells every block of the cluster that this warp has finished with a stage. */
INLINE void release(uint empty) {
    if (CLUSTER == 1 && ITEM % 32 == 0)
        mbarrier_arrive(empty);
    if (CLUSTER > 1 && ITEM % 32 < CLUSTER)
        mbarrier_arrive_in_block(empty, ITEM % 32);
}

/* The same after plain loads, which only a proxy fence orders before the TMA's next write. It may
 * stand on either side of the barrier, and is least in the way in the producer. In a cluster it
 * stands here, since there the producer would need a far slower one that reaches the other
 * block. */
INLINE void release_after_loads(uint empty) {
    if (CLUSTER > 1) {
        fence_proxy_async();
        __syncwarp();
    }
    release(empty);
}
