/* Fragments of a transposed A in tf32, which wgmma cannot read from shared memory.
 *
 * A TMA tile has a line for each k, which holds 32 rows. A lane needs rows lane / 4 and 8 below, at
 * k = lane % 4 and 4 further on. Odd lanes take those two k in the other order, so that a warp's
 * loads fall in different banks. */
#pragma once

#include "pipeline.cu"

#if A_IN_REGISTERS && !A_IS_PACKED

struct a_fragments {
    static constexpr T gain = 1;

    __device__ __forceinline__ void start_job(const block_job &, int) {}

    __device__ __forceinline__ void start_run(const char *, int) {}

    __device__ __forceinline__ void load(uint (&fragment)[4], const char *stage, int warp,
                                         int number) const {
        const int lane = ITEM % 32;
        const bool is_odd = lane % 2;
        const char *tile = stage + warp / 2 * STEP_DEPTH * STEP_BYTES + 8 * number * STEP_BYTES;
        UNROLL
        for (int below = 0; below < 2; below++) {
            const int byte = (warp % 2 * 16 + below * 8 + lane / 4) * INPUT_BYTES;
            const uint first = *(const uint *)(tile + swizzle(lane % 4 + 4 * is_odd, byte));
            const uint second = *(const uint *)(tile + swizzle(lane % 4 + 4 * !is_odd, byte));
            fragment[below] = is_odd ? second : first;
            fragment[2 + below] = is_odd ? first : second;
        }
    }
};

#endif
