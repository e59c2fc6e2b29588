/* Fragments of weights in 8 or 4 bits, which are A. They stay packed until they are in registers.
 *
 * A line of 128 bytes holds the weights of a run of RUN_STEPS steps, so only a run's first stage
 * has a tile of A. A lane takes its share of that at once, and widens a fragment at a time:
 *
 *     stage     | A, B | ., B | ., B | ., B | A, B | ...        in i4
 *     words       0 1    2 3    4 5    6 7                      for each of the lane's two rows
 *
 * A word has the lane's part of one 16-byte chunk: four pairs in i4, or two in 8 bits. */
#pragma once

#include "../widen_pairs.cu"
#include "pipeline.cu"

#if A_IS_PACKED

#if GROUP_SIZE

#define STEP_GROUPS MAX(1, STEP_DEPTH / GROUP_SIZE)

/* The scales and zero points of a lane's two rows. Four lanes share those rows, and each fetches
 * for one of a run's four steps, a run ahead. */
struct weight_groups {
    int rows, groups;
    const E *group_scales;
    const unsigned char *zero_points;

    int row, step;
    E next_scales[2][STEP_GROUPS];
    unsigned char next_zeros[2][STEP_GROUPS];
    uint held[2][STEP_GROUPS]; /* the scale, and above it MAGIC + the zero point */

    /* Past the end of k the weights meet zeros, and must be finite. */
    __device__ __forceinline__ void fetch() {
        UNROLL
        for (int i = 0; i < 2 * STEP_GROUPS; i++) {
            const int below = i % 2, group = (uint)step * STEP_DEPTH / GROUP_SIZE + i / 2;
            const bool is_inside = row + 8 * below < rows && group < groups;
            const long place = (long)(row + 8 * below) * groups + group;
            next_scales[below][i / 2] = is_inside ? group_scales[place] : (E)0;
            next_zeros[below][i / 2] = is_inside ? ZERO_POINT(place) : USUAL_ZERO;
        }
    }

    __device__ __forceinline__ void start_job(const block_job &job, int warp) {
        row = job.row + 16 * warp + ITEM % 32 / 4;
        step = job.first_step + ITEM % 4;
        fetch();
    }

    __device__ __forceinline__ void start_run() {
        UNROLL
        for (int i = 0; i < 2 * STEP_GROUPS; i++)
            held[i % 2][i / 2] =
                next_scales[i % 2][i / 2] | (MAGIC + next_zeros[i % 2][i / 2]) << 16;
        step += RUN_STEPS;
        fetch();
    }

    /* For one of the run's eight words. The whole warp must ask together. */
    __device__ __forceinline__ uint of(int below, int word) const {
        return __shfl_sync(~0U, held[below][word % STEP_GROUPS], ITEM % 32 / 4 * 4 + word / 2);
    }
};

#endif

struct a_fragments {
#if GROUP_SIZE
    weight_groups groups;
    uint scales[2], zeros[2]; /* each twice over */
#endif
    uint words[8][2];

    __device__ __forceinline__ void start_job(const block_job &job, int warp) {
#if GROUP_SIZE
        groups.start_job(job, warp);
#endif
    }

    /* In 8 bits, a lane's pairs are bytes 2 (lane % 4) and 8 further on. */
    static __device__ __forceinline__ uint load_word(const char *stage, int line, int chunk) {
        const int place = ITEM % 4;
        const uint *all = (const uint *)(stage + swizzle(line, 16 * chunk));
        if (FORMAT == AS_I4)
            return all[place];
        return __byte_perm(all[place / 2], all[2 + place / 2], place % 2 ? 0x7632 : 0x5410);
    }

    __device__ __forceinline__ void start_run(const char *stage, int warp) {
        UNROLL
        for (int i = 0; i < 16; i++)
            words[i / 2][i % 2] = load_word(stage, 16 * warp + i % 2 * 8 + ITEM % 32 / 4, i / 2);
#if GROUP_SIZE
        groups.start_run();
#endif
    }

    /* Fragment `number` of the run. They must be asked for in order. */
    __device__ __forceinline__ void load(uint (&fragment)[4], const char *, int, int number) {
        UNROLL
        for (int below = 0; below < 2; below++) {
#if GROUP_SIZE
            if (number % (4 / STEP_GROUPS) == 0) {
                const uint both = groups.of(below, number / 2);
                scales[below] = __byte_perm(both, 0, 0x1010);
                zeros[below] = __byte_perm(both, 0, 0x3232);
            }
            const uint word = words[number / 2][below] >> number % 2 * 8;
            fragment[below] = widen_i4_pair(word, zeros[below], scales[below]);
            fragment[2 + below] = widen_i4_pair(word >> 4, zeros[below], scales[below]);
#else
            fragment[below] = widen_byte_pair(words[number][below], 0);
            fragment[2 + below] = widen_byte_pair(words[number][below], 1);
#endif
        }
    }
};

#endif
