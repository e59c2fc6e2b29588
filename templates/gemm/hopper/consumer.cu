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
#include "sliced_k.cu"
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

#define HAS_ROWS_FOR(warp) (BLOCK_M % 64 == 0 || 16 * (warp) < BLOCK_M)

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

#elif K_SHARERS > 1

/* The block has only this job. With CONSUMER_K, it has a run to a stage. */
INLINE void consume(pipeline &pipe, scheduler &jobs, a_fragments a, epilogue results, char *memory,
                    int warp) {
    accumulators acc[WARP_TILES] = {};
    block_job &job = jobs.job;
    const int share = CONSUMER_K > 1 ? warp / ROW_WARPS : 0;
    if constexpr (CONSUMER_K > 1) {
        warp %= ROW_WARPS;
        pipe.stage = share;
        job.first_step += share * RUN_STEPS;
        job.steps -= share * RUN_STEPS;
    }
    if constexpr (WARP_K > 1)
        warp = tile_of_warp(warp);
    if (HAS_ROWS_FOR(warp))
        results.prepare(job, warp);
#if WARP_K > 1
    multiply_slices(acc, pipe, a, memory, warp, share, job);
#else
    multiply_block(acc[0], pipe, a, memory, warp, job);
#endif
    /* The warps of a consumer store by the TMA together, also those past the last row. */
    const int rows = CLUSTER_K == 1 ? BLOCK_M : MIN(JOB_ROWS, jobs.m - job.row) * ROW_HALVES;
    if (!sum_in_cluster(acc, pipe, memory, warp, share, rows))
        return;
#if BYTE_RESULTS
    take_residues(acc[0], job.matrix);
#endif
    results.store(acc[0], job, memory, warp);
    tma_store_wait<0>();
}

#else

INLINE void consume(pipeline &pipe, scheduler &jobs, a_fragments a, epilogue results, char *memory,
                    int warp) {
    accumulators acc = {};
    const bool has_rows = HAS_ROWS_FOR(warp);
    do {
        if (has_rows)
            results.prepare(jobs.job, warp);
        multiply_block(acc, pipe, a, memory, warp, jobs.job);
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
