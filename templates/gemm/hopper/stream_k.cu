/* With SHARE_TAIL, the blocks that hopper.cu's last round would leave idle help the others. Each
 * job of that round keeps its `own` first steps, and the helpers take equal runs of what is left:
 *
 *              k ->
 *     job 0   |    block 0    | block 3 |          Each piece's sums go to a part of the
 *     job 1   |    block 1    | 3 |  4  |          workspace, as they lie in registers. A second
 *     job 2   |    block 2    | block 4 |          kernel adds them up, in the order of k.
 *              <---- own ----> <- rest ->                                                       */

#if SHARE_TAIL

#define TAIL_PARAMETERS double *parts, int first_tail_job, int own_steps,
#define TAIL_VALUES {first_tail_job, job_count - first_tail_job, own_steps, all_steps - own_steps}
#define WARPS (4 * CONSUMERS)

struct tail_cursor {
    int first, count; /* the jobs of the last round */
    int own, rest;
    int helped = 0; /* steps that this block has taken from others */
    int part = -1;  /* where the sums of its job go; -1 for C */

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
};

INLINE double *own_sums(double *parts, int part, int warp) {
    return parts + (part * WARPS + warp) * 32 * SUM_COUNT + ITEM % 32;
}

INLINE void store_part(const warp_sums &sums, double *to) {
    UNROLL
    for (int i = 0; i < SUM_COUNT; i++)
        to[32 * i] = SUM_AT(sums, i);
}

INLINE void add_part(warp_sums &sums, const double *from) {
    UNROLL
    for (int i = 0; i < SUM_COUNT; i++)
        SUM_AT(sums, i) += from[32 * i];
}

/* A group stands in for one consuming warp of one job. */
KERNEL(32, 1) matmul_hopper_tail(TAIL_PARAMETERS int band, int job_count, JOB_PARAMETERS) {
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    const tail_cursor tail TAIL_VALUES;
    int number = GROUP / WARPS, warp = GROUP % WARPS;
    warp_sums sums = {};
    add_part(sums, own_sums(parts, number, warp));
    NO_UNROLL
    for (int helper = number * tail.rest / tail.own; helper * tail.own < (number + 1) * tail.rest;
         helper++)
        add_part(sums, own_sums(parts, tail.count + helper + number, warp));
    block_job job = find_block(tail.first + number, BLOCK_M, BLOCK_N, band, m, n, all_steps, slices,
                               slice_steps);
    BIND_TARGET(out, job.result);
    store_sums(sums, out, job, warp, m, n);
}

#else
#define TAIL_PARAMETERS
#endif
