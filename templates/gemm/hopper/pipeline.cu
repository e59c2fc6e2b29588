/* The shared memory of the Hopper kernel, and the pipeline of STAGES stages in it. Each stage holds
 * one step of k, and has two mbarriers: `full`, at which consumers wait, and `empty`, at which the
 * producer does.
 *
 *     | stage 0: A, B | stage 1 | ... | epilogue stages | mbarriers |
 *
 * A_TRANSPOSED, B_TRANSPOSED  the operand is not k-major: its TMA tiles are square, with a line for
 *                             each k
 * A_TMA_LINES, B_TMA_LINES    lines in a TMA tile: STEP_DEPTH if transposed; else 64, or 32 or 16
 *                             for a block that needs it */
#pragma once

#include "../doubles.cu"
#include "../tensor.cu"
#include "ptx.cu"

#define CONSUMERS (BLOCK_M / 64) /* warpgroups */
#define CONSUMER_WARPS (4 * CONSUMERS)
#define GATHERERS (A_GATHERED ? 128 : 0) /* threads that fill a stage by cp.async */
#define TMA_TILE_BYTES (64 * STEP_BYTES)
#define B_START (CONSUMERS * TMA_TILE_BYTES)
#define WHOLE_TILES(lines) (((lines) + STEP_DEPTH - 1) / STEP_DEPTH * STEP_DEPTH)
#define STAGE_BYTES ((BLOCK_M + (B_TRANSPOSED ? WHOLE_TILES(BLOCK_N) : BLOCK_N)) * STEP_BYTES)
#define EPILOGUE_STAGES SLOTS /* for each consumer warp */
#define EPILOGUE_STAGE_BYTES (16 * STEP_BYTES)
#define EPILOGUE_START (STAGES * STAGE_BYTES)
#define BARRIERS_START                                                                             \
    (EPILOGUE_START + TMA_STORE * CONSUMER_WARPS * EPILOGUE_STAGES * EPILOGUE_STAGE_BYTES)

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

    __device__ void advance() {
        if (++stage == STAGES) {
            stage = 0;
            phase ^= 1;
        }
    }
};

/* The whole cluster must then synchronise. */
INLINE void init_barriers(const pipeline &pipe) {
    if (ITEM < STAGES) {
        pipeline mine{pipe.start, ITEM};
        mbarrier_init(mine.full(), 1 + GATHERERS);
        mbarrier_init(mine.empty(), CONSUMER_WARPS * CLUSTER);
        fence_proxy_async();
    }
}

/* For the producer: calls `fill` for each step of a job, once its stage is empty. */
template <class Fill> INLINE void fill_stages(pipeline &pipe, int steps, Fill fill) {
    step_cursor at;
    NO_UNROLL
    for (int left = PASSES * steps; left > 0; left--, at.advance(steps), pipe.advance()) {
        mbarrier_wait_or_trap(pipe.empty(), pipe.phase ^ 1);
        if (IS_DOUBLE && CLUSTER == 1) /* see release_after_loads */
            fence_proxy_async();
        fill(at);
    }
}

/* The producer waits for the last stages too, so that its trap also bounds the consumers' waits. */
INLINE void drain(pipeline &pipe) {
    NO_UNROLL
    for (int left = STAGES; left > 0; left--, pipe.advance())
        mbarrier_wait_or_trap(pipe.empty(), pipe.phase ^ 1);
}

/* For a consumer: tells every block of the cluster that this warp has finished with a stage. */
INLINE void release(uint empty) {
    if (ITEM % 32 < CLUSTER)
        mbarrier_arrive(empty, ITEM % 32);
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
