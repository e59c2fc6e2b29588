/* The consumers' steps for an A that wgmma cannot read from shared memory. Each warp brings its 16
 * rows to registers, half a step at a time, while the products of the half before are still
 * running. `a_fragments` knows how. */
#pragma once

#include "packed_fragments.cu"
#include "transposed_fragments.cu"
#include "wgmma.cu"

#if ZERO_POINTS
#define A_FRAGMENTS a_fragments{{m, (int)groups, group_scales, zero_points}}
#elif GROUP_SIZE
#define A_FRAGMENTS a_fragments{{m, (int)groups, group_scales}}
#else
#define A_FRAGMENTS a_fragments{}
#endif

#if A_IN_REGISTERS

#define HALF_STEP 2 /* wgmmas */

INLINE void release_stage(uint empty) {
    (A_IS_PACKED ? release_after_loads : release)(empty);
}

INLINE void multiply_steps_from_registers(T (&acc)[BLOCK_N / 2], pipeline &pipe, a_fragments &a,
                                          const char *memory, int warp, int steps) {
    uint previous = 0;
    uint fragments[2][HALF_STEP][4];
    fence_accumulators(acc);
    NO_UNROLL
    for (int first = 0; first < steps; first += RUN_STEPS) {
        UNROLL
        for (int within = 0; within < RUN_STEPS; within++) {
            const int step = first + within;
            if (within > 0 && step >= steps)
                break;
            const ulong b = matrix_descriptor(pipe.data() + B_START, TMA_TILE_BYTES);
            const char *stage = memory + pipe.stage * STAGE_BYTES;
            mbarrier_wait(pipe.full(), pipe.phase);
            if (within == 0)
                a.start_run(stage, warp);
            UNROLL
            for (int half = 0; half < 2; half++) {
                UNROLL
                for (int i = 0; i < HALF_STEP; i++)
                    a.load(fragments[half][i], stage, warp, (2 * within + half) * HALF_STEP + i);
                wgmma_fence();
                UNROLL
                for (int i = 0; i < HALF_STEP; i++)
                    wgmma(acc, fragments[half][i], b + (half * HALF_STEP + i) * DESCRIPTOR_ALONG,
                          step + half + i > 0);
                wgmma_commit();
                wgmma_wait<1>();
                if (half == 0 && step > 0)
                    release_stage(previous);
            }
            previous = pipe.empty();
            pipe.advance();
        }
    }
    wgmma_wait<0>();
    fence_accumulators(acc);
    release_stage(previous);
}

#else

struct a_fragments {};

#endif
