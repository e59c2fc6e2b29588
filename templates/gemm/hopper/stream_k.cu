/* Stream-K for the last wave, with SHARE_TAIL: the blocks that it would leave idle help the others.
 * Each job of that wave keeps its `own` first steps, and the helpers take equal runs of the rest:
 *
 *              k ->
 *     job 0   |    block 0    | block 3 |          Each piece's accumulators go to a part of the
 *     job 1   |    block 1    | 3 |  4  |          workspace, as they lie in registers. fixup.cu
 *     job 2   |    block 2    | block 4 |          adds them up, in the order of k.
 *              <---- own ----> <- rest ->                                                       */
#pragma once

#include "pipeline.cu"

#if SHARE_TAIL
#define STREAM_K_PARAMETERS double *parts, int first_shared, int own_steps,
#define STREAM_K                                                                                   \
    stream_k{parts, first_shared, job_count - first_shared, own_steps, all_steps - own_steps}
#else
#define STREAM_K_PARAMETERS
#define STREAM_K stream_k{}
#endif

struct stream_k {
    double *parts;
    int first, count; /* the jobs of the last wave */
    int own, rest;
    int helped = 0; /* steps that this block has taken from others */
    int part = -1;  /* where the accumulators of its job go; -1 for C */

    /* Turns `index`, the block's next job if it shared none, into the one that it takes, with its
     * steps. Returns false if there is none. */
    __device__ bool take(int &index, int &first_step, int &steps) {
        if (index < first + count) {
            first_step = 0;
            steps = index < first ? own + rest : own;
            part = index < first ? -1 : (int)GROUP;
            return true;
        }
        int at = ((int)GROUP - count) * own + helped;
        if (GROUP < count || helped == own || at >= count * rest)
            return false;
        index = first + at / rest;
        first_step = own + at % rest;
        steps = MIN(rest - at % rest, own - helped);
        part = GROUP + at / rest;
        helped += steps;
        return true;
    }

    /* A lane's first word of a part. Its others follow 32 apart. */
    template <class Accumulators> __device__ double *lane_of(int number, int warp) const {
        const int words = sizeof(Accumulators) / sizeof(double);
        return parts + (number * CONSUMER_WARPS + warp) * 32 * words + ITEM % 32;
    }

    template <class Accumulators>
    __device__ __forceinline__ void store_part(const Accumulators &acc, int warp) const {
        double *to = lane_of<Accumulators>(part, warp);
        UNROLL
        for (int i = 0; i < (int)(sizeof acc / sizeof *to); i++)
            to[32 * i] = ((const double *)acc)[i];
    }

    template <class Accumulators>
    __device__ __forceinline__ void add_part(Accumulators &acc, int number, int warp) const {
        const double *from = lane_of<Accumulators>(number, warp);
        UNROLL
        for (int i = 0; i < (int)(sizeof acc / sizeof *from); i++)
            ((double *)acc)[i] += from[32 * i];
    }
};
