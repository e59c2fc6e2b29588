/* The consumers' main loop for types of up to 4 bytes. Each warp has 16 rows of the block. */
#pragma once

#include "pipeline.cu"
#include "register_steps.cu"
#include "short_sums.cu"
#include "wgmma.cu"

#if !IS_DOUBLE

typedef T accumulators[BLOCK_N / 2];

struct no_work {
    __device__ void operator()(int) const {}
};

#if !A_IN_REGISTERS && !HAS_SHORT_SUMS

INLINE void start_step(wgmma_sums &acc, const pipeline &pipe, int consumer, bool add) {
    ulong a = matrix_descriptor(pipe.data() + consumer * TMA_TILE_BYTES, TMA_TILE_BYTES);
    ulong b = matrix_descriptor(pipe.data() + B_START, TMA_TILE_BYTES);
    mbarrier_wait(pipe.full(), pipe.phase);
    if (A_GATHERED)
        fence_proxy_async();
    wgmma_fence();
    wgmma_step(acc, a, A_TRANSPOSED ? DESCRIPTOR_DOWN : DESCRIPTOR_ALONG, b,
               B_TRANSPOSED ? DESCRIPTOR_DOWN : DESCRIPTOR_ALONG, add);
    wgmma_commit();
}

/* Each step starts before the one before it has ended, so the tensor cores never run dry. While
 * they are busy with some of the first steps, the consumer has PAUSES for other work. Those are
 * unrolled: choosing the work by branches would cost a GELU layer a tenth of its speed. */
template <class Work = no_work>
INLINE void multiply_steps(wgmma_sums &acc, pipeline &pipe, int consumer, int steps, bool add,
                           Work in_pause = {}) {
    uint previous = 0;
    auto take_step = [&](int step) {
        start_step(acc, pipe, consumer, add || step > 0);
        wgmma_wait<1>();
        if (step > 0)
            release(previous);
        previous = pipe.empty();
        pipe.advance();
    };
    fence_accumulators(acc);
    UNROLL
    for (int pause = 0; pause < PAUSES; pause++) {
        NO_UNROLL
        for (int step = 0; step < STEPS_TO_A_PAUSE; step++)
            take_step(pause * STEPS_TO_A_PAUSE + step);
        in_pause(pause);
    }
    NO_UNROLL
    for (int step = PAUSES * STEPS_TO_A_PAUSE; step < steps; step++)
        take_step(step);
    wgmma_wait<0>();
    fence_accumulators(acc);
    release(previous);
}

#endif

/* One block's accumulators: see tensor.cu for the passes. */
template <class Work = no_work>
INLINE void multiply_block(accumulators &acc, pipeline &pipe, a_fragments &a, const char *memory,
                           int warp, const block_job &job, Work in_pause = {}) {
    const int steps = job.steps;
#if A_IN_REGISTERS
    a.start_job(job, warp);
    multiply_steps_from_registers(acc, pipe, a, memory, warp, steps);
#elif B_FORMAT == AS_I8
    wgmma_sums exact = {};
    multiply_steps(exact, pipe, warp / 4, steps, false, in_pause);
    UNROLL
    for (int i = 0; i < BLOCK_N / 2; i++)
        acc[i] = (T)(int)exact[i];
#elif HAS_SHORT_SUMS
    multiply_in_short_sums(acc, pipe, warp / 4, steps);
#else
    NO_UNROLL
    for (int weight = PLANES - 1; weight >= 0; weight--) {
        multiply_steps(acc, pipe, warp / 4, (weight + 1) * steps, weight < PLANES - 1, in_pause);
        if (weight > 0) {
            UNROLL
            for (T &sum : acc)
                sum *= 256;
        }
    }
#endif
}

#endif
