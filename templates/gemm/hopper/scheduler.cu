/* The tile scheduler. Blocks are persistent: a cluster takes the job of its own number, and then
 * every job that is a whole grid further on. The producer and each consumer run a copy of this, and
 * so agree on the jobs without speaking. */
#pragma once

#include "pipeline.cu"
#include "stream_k.cu"

/* JOB_PARAMETERS must follow. */
#define SCHEDULER_PARAMETERS STREAM_K_PARAMETERS int raster_group, int job_count
#define SCHEDULER scheduler{raster_group, job_count, m, n, all_steps, slices, slice_steps, STREAM_K}

struct scheduler {
    int raster_group, job_count;
    int m, n, all_steps, slices, slice_steps;
    stream_k shared;
    int index = GROUP / CLUSTER_BLOCKS;
    block_job job;

    __device__ __forceinline__ void find(int number) {
        job = find_block(number, B_SHARERS * JOB_ROWS, A_SHARERS * JOB_COLUMNS, raster_group, m, n,
                         all_steps, slices, slice_steps);
        job.row += GROUP % B_SHARERS * JOB_ROWS;
        job.column += GROUP % A_SHARERS * JOB_COLUMNS;
        if constexpr (CLUSTER_K > 1) {
            const int runs = job.steps / RUN_STEPS, before = runs * RANK / CLUSTER_K;
            job.first_step += before * RUN_STEPS;
            job.steps = (runs * (RANK + 1) / CLUSTER_K - before) * RUN_STEPS;
        }
    }

    /* Sets `job`, if the block has one at `index`. The grid is such that each has a first. */
    __device__ __forceinline__ bool take() {
        int number = index, first_step, steps;
        if (SHARE_TAIL && !shared.take(number, first_step, steps))
            return false;
        find(number);
        if constexpr (SHARE_TAIL) {
            job.first_step = first_step;
            job.steps = steps;
        }
        return true;
    }

    __device__ __forceinline__ bool next() {
        index += GROUPS / CLUSTER_BLOCKS;
        return K_SHARERS == 1 && (SHARE_TAIL || index < job_count) && take();
    }
};
