/* The consumers: warpgroups that multiply what the pipeline brings, and run the epilogue. The type
 * chooses one of two families of instructions. Each defines `accumulators`, `multiply_block` and
 * `epilogue`.
 *
 * With BYTE_RESULTS, each matrix of the batch is a plane of moduli.cu, and its results are residues. */
#pragma once

#include "../moduli.cu"
#include "cluster_sum.cu"
#include "doubles_epilogue.cu"
#include "scheduler.cu"
#include "wgmma_epilogue.cu"

#if TMA_STORE && C_TWO_LEVELS
#define C_MAP_PARAMETER , MAP_PARAMETER(c_map), LAYER_PARAMETERS(1, c)
#define EPILOGUE(out) epilogue{out, m, n, &c_map, LAYERS(1, c)}
#elif TMA_STORE
#define C_MAP_PARAMETER , MAP_PARAMETER(c_map)
#define EPILOGUE(out) epilogue{out, m, n, &c_map}
#else
#define C_MAP_PARAMETER
#define EPILOGUE(out) epilogue{out, m, n}
#endif

#if OVERLAP

INLINE void consume(pipeline &pipe, scheduler &jobs, a_fragments a, epilogue results, char *memory,
                    int warp) {
    accumulators acc = {};
    for (bool has_job = true; has_job;) {
        const block_job job = jobs.job;
        multiply_block(acc, pipe, a, memory, warp, job, [&](int pause) {
            results.store_deferred(pause, memory, warp);
            if (pause == PAUSES - 1) {
                results.prepare(job, warp);
                has_job = jobs.next();
            }
        });
        results.store(acc, job, memory, warp);
    }
    UNROLL
    for (int pause = 0; pause < PAUSES; pause++)
        results.store_deferred(pause, memory, warp);
    tma_store_wait<0>();
}

#else

INLINE void consume(pipeline &pipe, scheduler &jobs, a_fragments a, epilogue results, char *memory,
                    int warp) {
    accumulators acc = {};
    const int share = CONSUMER_K > 1 ? warp / ROW_WARPS : 0;
    if constexpr (CONSUMER_K > 1) { /* the block has only this job, and a run to a stage */
        warp %= ROW_WARPS;
        pipe.stage = share;
        jobs.job.first_step += share * RUN_STEPS;
        jobs.job.steps -= share * RUN_STEPS;
    }
    do {
        bool has_rows = BLOCK_M >= 64 || 16 * warp < BLOCK_M;
        if (has_rows)
            results.prepare(jobs.job, warp);
        multiply_block(acc, pipe, a, memory, warp, jobs.job);
#if K_SHARERS > 1
        has_rows &= CLUSTER_K == 1 || jobs.job.row + 16 * warp < jobs.m;
        has_rows = sum_in_cluster(acc, pipe, memory, warp, share, has_rows);
#endif
#if BYTE_RESULTS
        take_residues(acc, jobs.job.matrix);
#endif
        if (SHARE_TAIL && jobs.shared.part >= 0)
            jobs.shared.store_part(acc, warp);
        else if (has_rows)
            results.store(acc, jobs.job, memory, warp);
    } while (jobs.next());
    tma_store_wait<0>();
}

#endif
