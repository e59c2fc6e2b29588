/* Fragments of weights in 8 or 4 bits, which are A. They stay packed until they are in registers.
 *
 * A line of 128 bytes holds the weights of a run of RUN_STEPS steps, so only a run's first stage
 * has a tile of A. A lane takes its share of that at once, and widens a fragment at a time:
 *
 *     stage     | A, B | ., B | ., B | ., B | A, B | ...        in i4
 *     words       0 1    2 3    4 5    6 7                      for each of the lane's two rows
 *
 * A narrow block's steps are too short for that, so there one stage holds the whole run.
 *
 * A word has the lane's part of one 16-byte chunk: four pairs in i4, or two in 8 bits. */
#pragma once

#include "../widen_pairs.cu"
#include "pipeline.cu"

#if A_IS_PACKED

/* Where a stage has one of a warp's 16 rows. */
INLINE int line_of_row(int warp, uint row) {
    return WARP_ROWS * warp + row % 8 + row / 8 * (GATED == BY_ROW ? JOB_ROWS : 8);
}

#if GROUP_SIZE

#define RUN_GROUPS (RUN_STEPS * STEP_DEPTH / GROUP_SIZE)
#define HELD_GROUPS 8
#define SPAN_RUNS (HELD_GROUPS / RUN_GROUPS)

/* The scales and zero points of a lane's two rows. The four lanes that share those rows hold two
 * groups each, for a span of runs, and fetch the next eight while these are used. */
struct weight_groups {
    int rows, groups;
    const E *group_scales;
    const unsigned char *zero_points;

    long place; /* of the next that this lane fetches for its upper row */
    long to_lower_row;
    int groups_left;
    uint holder; /* which of the four has the first groups of this run */
    uint next_scales[2][2], next_zeros[2][2]; /* narrower types would wait for their loads */
    uint2 held[2];                            /* as i4_group takes them */

    /* Into the L2 cache, as the producer does with its first tiles. */
    __device__ __forceinline__ void prefetch(const block_job &job) const {
        const int within = job.row + (uint)ITEM / ROW_HALVES;
        const long first = (long)(within + (uint)ITEM % ROW_HALVES * rows) * groups +
                           job.first_step / RUN_STEPS * RUN_GROUPS;
        if (ITEM >= BLOCK_M || within >= rows)
            return;
        prefetch_to_l2(group_scales + first);
        if (ZERO_POINTS)
            prefetch_to_l2(zero_points + first);
    }

    /* Past the end of k the weights meet zeros, and must be finite. */
    __device__ __forceinline__ void fetch() {
        UNROLL
        for (int i = 0; i < 4; i++) {
            const int below = i / 2, second = i % 2;
            const long at = place + below * to_lower_row + second;
            const bool is_inside = second < groups_left;
            next_scales[below][second] = is_inside ? group_scales[at] : 0;
            next_zeros[below][second] = is_inside ? ZERO_POINT(at) : USUAL_ZERO;
        }
        place += HELD_GROUPS * CONSUMER_K;
        groups_left -= HELD_GROUPS * CONSUMER_K;
    }

    /* Rows past the last take its groups. */
    __device__ __forceinline__ void start_job(const block_job &job, int warp) {
        const uint own = (uint)ITEM % 4 * 2;
        const int run = job.first_step / RUN_STEPS + own / RUN_GROUPS * CONSUMER_K;
        const int row = MIN(rows - 1, job.row + WARP_ROWS * warp + (int)((uint)ITEM % 32 / 4));
        const int group = run * RUN_GROUPS + own % RUN_GROUPS;
        place = (long)row * groups + group;
        to_lower_row = (long)groups * (GATED == BY_ROW ? rows : row + 8 < rows ? 8 : 0);
        groups_left = groups - group;
        fetch();
    }

    __device__ __forceinline__ void hold_fetched() {
        UNROLL
        for (int i = 0; i < 2; i++)
            held[i] = {next_scales[0][i] + (next_scales[1][i] << 16),
                       next_zeros[0][i] + (next_zeros[1][i] << 16) + TWICE(LOWER_MAGIC)};
    }

    __device__ __forceinline__ void start_span() {
        holder = -RUN_GROUPS / 2;
        hold_fetched();
        fetch();
    }

    __device__ __forceinline__ void start_run() {
        holder += RUN_GROUPS / 2;
    }

    /* For one of the run's groups. The whole warp must ask together. */
    __device__ __forceinline__ uint2 of(int group) const {
        return {__shfl_sync(~0U, held[group % 2].x, holder + group / 2, 4),
                __shfl_sync(~0U, held[group % 2].y, holder + group / 2, 4)};
    }
};

#endif

struct a_fragments {
    static constexpr T gain = GROUP_SIZE ? I4_GAIN : 1; /* that the sums still need */
#if GROUP_SIZE
    weight_groups groups;
    i4_group current;
#endif
    uint words[8][2];

    __device__ __forceinline__ void start_job(const block_job &job, int warp) {
#if GROUP_SIZE
        groups.start_job(job, warp);
#endif
    }

    /* In 8 bits, a lane's pairs are bytes 2 (lane % 4) and 8 further on. */
    static __device__ __forceinline__ uint load_bytes(const char *stage, int line, int chunk) {
        const int place = ITEM % 4;
        const uint *all = (const uint *)(stage + swizzle(line, 16 * chunk));
        return __byte_perm(all[place / 2], all[2 + place / 2], place % 2 ? 0x7632 : 0x5410);
    }

    __device__ __forceinline__ void start_run(const char *stage, int warp) {
        const int lane = (uint)ITEM % 32;
        const uint line = shared_address(stage) + swizzle(line_of_row(warp, lane % 16), lane & 16);
        UNROLL
        for (int chunk = 0; chunk < 8; chunk += 2) {
            uint four[4];
            if (FORMAT == AS_I4)
                load_matrices(four, line ^ 16 * chunk);
            UNROLL
            for (int i = 0; i < 4; i++)
                words[chunk + i / 2][i % 2] =
                    FORMAT == AS_I4
                        ? four[i]
                        : load_bytes(stage, line_of_row(warp, i % 2 * 8 + lane / 4), chunk + i / 2);
        }
#if GROUP_SIZE
        groups.start_run();
#endif
    }

    /* Fragment `number` of the run. They must be asked for in order. */
    __device__ __forceinline__ void load(uint (&fragment)[4], const char *, int, int number) {
#if GROUP_SIZE
        if (16 * number % GROUP_SIZE == 0)
            current.set(groups.of(16 * number / GROUP_SIZE));
#endif
        UNROLL
        for (int below = 0; below < 2; below++) {
#if GROUP_SIZE
            current.widen(fragment, below, words[number / 2][below] >> number % 2 * 8);
#else
            fragment[below] = widen_byte_pair(words[number][below], 0);
            fragment[2 + below] = widen_byte_pair(words[number][below], 1);
#endif
        }
    }
};

#endif
