/* The consumers' steps for a transposed A in tf32, which wgmma cannot read from shared memory.
 * Each warp loads its 16 rows to registers, half a step at a time, while the products of the half
 * before are still running.
 *
 * A TMA tile has a line for each k, which holds 32 rows. A lane needs rows lane / 4 and 8 below, at
 * k = lane % 4 and 4 further on. Odd lanes take those two k in the other order, so that a warp's
 * loads fall in different banks. */
#pragma once

#include "pipeline.cu"
#include "wgmma.cu"

#if A_IN_REGISTERS

#define HALF_STEP 2 /* wgmmas */

INLINE void load_a_fragment(uint (&fragment)[4], const char *stage, int warp, int first_k) {
    const int lane = ITEM % 32;
    const bool is_odd = lane % 2;
    const char *tile = stage + warp / 2 * STEP_DEPTH * STEP_BYTES + first_k * STEP_BYTES;
    UNROLL
    for (int below = 0; below < 2; below++) {
        const int byte = (warp % 2 * 16 + below * 8 + lane / 4) * INPUT_BYTES;
        const uint first = *(const uint *)(tile + swizzle(lane % 4 + 4 * is_odd, byte));
        const uint second = *(const uint *)(tile + swizzle(lane % 4 + 4 * !is_odd, byte));
        fragment[below] = is_odd ? second : first;
        fragment[2 + below] = is_odd ? first : second;
    }
}

INLINE void multiply_steps_from_registers(T (&acc)[BLOCK_N / 2], pipeline &pipe,
                                          const char *memory, int warp, int steps) {
    uint previous = 0;
    uint fragments[2][HALF_STEP][4];
    fence_accumulators(acc);
    NO_UNROLL
    for (int step = 0; step < steps; step++) {
        const ulong b = matrix_descriptor(pipe.data() + B_START, TMA_TILE_BYTES);
        mbarrier_wait(pipe.full(), pipe.phase);
        UNROLL
        for (int half = 0; half < 2; half++) {
            UNROLL
            for (int i = 0; i < HALF_STEP; i++)
                load_a_fragment(fragments[half][i], memory + pipe.stage * STAGE_BYTES, warp,
                                8 * (half * HALF_STEP + i));
            wgmma_fence();
            UNROLL
            for (int i = 0; i < HALF_STEP; i++)
                wgmma(acc, fragments[half][i], b + (half * HALF_STEP + i) * DESCRIPTOR_ALONG,
                      step + half + i > 0);
            wgmma_commit();
            wgmma_wait<1>();
            if (half == 0 && step > 0)
                release(previous);
        }
        previous = pipe.empty();
        pipe.advance();
    }
    wgmma_wait<0>();
    fence_accumulators(acc);
    release(previous);
}

#endif
