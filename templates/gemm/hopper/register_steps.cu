/* The consumers' steps for an A that wgmma cannot read from shared memory. Each warp brings its 16
 * rows to registers, for a batch of wgmmas at a time, while those of the batch before are still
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

/* Counts of wgmmas. Where few warps hide each other's waits, and registers allow, a batch is long. */
#define STEP_WGMMAS 4
#define STAGE_WGMMAS (STAGE_STEPS * STEP_WGMMAS)
#define BATCH (A_IS_PACKED && CONSUMERS * RESIDENT <= 2 && BLOCK_N * RESIDENT <= 128 ? 4 : 2)

INLINE void release_stage(uint empty) {
    (A_IS_PACKED ? release_after_loads : release)(empty);
}

/* For wgmma `number` of a stage. */
INLINE ulong b_descriptor(const pipeline &pipe, int number) {
    return matrix_descriptor(pipe.data() + B_START, TMA_TILE_BYTES) +
           number / STEP_WGMMAS * (B_STEP_BYTES / 16) + number % STEP_WGMMAS * DESCRIPTOR_ALONG;
}

/* `steps` are whole runs, of which it takes every CONSUMER_K-th. See weight_groups for spans. */
template <class Span, class Run> INLINE void take_runs(int steps, Span start_span, Run take_run) {
    NO_UNROLL
    for (int step = 0; step < steps;) {
#if GROUP_SIZE
        const int end = MIN(steps, step + SPAN_RUNS * RUN_STEPS * CONSUMER_K);
        start_span();
#else
        const int end = steps;
#endif
        NO_UNROLL
        for (; step < end; step += RUN_STEPS * CONSUMER_K)
            take_run(step);
    }
}

/* Of up to 8 columns, WGMMA_N may leave out half the block. */
INLINE void multiply_steps_from_registers(T (&acc)[BLOCK_N / 2], pipeline &pipe, a_fragments &a,
                                          const char *memory, int warp, int steps) {
    uint previous = 0;
    uint fragments[2][BATCH][4];
    wgmma_sums sums = {};
    auto take_run = [&](int step) {
        UNROLL
        for (int first = 0; first < RUN_STEPS * STEP_WGMMAS; first += BATCH) {
            const char *stage = memory + pipe.stage * STAGE_BYTES;
            const int in_stage = first % STAGE_WGMMAS;
            auto &batch = fragments[first / BATCH % 2];
            if (in_stage == 0)
                mbarrier_wait(pipe.full(), pipe.phase);
            if (first == 0)
                a.start_run(stage, warp);
            UNROLL
            for (int i = 0; i < BATCH; i++)
                a.load(batch[i], stage, warp, first + i);
            wgmma_fence();
            UNROLL
            for (int i = 0; i < BATCH; i++)
                wgmma(sums, batch[i], b_descriptor(pipe, in_stage + i), true);
            wgmma_commit();
            wgmma_wait<1>();
            if (in_stage == 0 && step + first > 0)
                release_stage(previous);
            if (in_stage + BATCH == STAGE_WGMMAS) {
                previous = pipe.empty();
                pipe.advance(CONSUMER_K);
            }
        }
    };
    auto start_span = [&] {
#if GROUP_SIZE
        a.groups.start_span();
#endif
    };
    fence_accumulators(sums);
    take_runs(steps, start_span, take_run);
    wgmma_wait<0>();
    fence_accumulators(sums);
    if (CONSUMER_K == 1 || steps > 0)
        release_stage(previous);
    UNROLL
    for (int i = 0; i < WGMMA_N / 2; i++)
        acc[i] = sums[i] * a_fragments::gain;
}

#else

struct a_fragments {};

#endif
