/* The consumers' steps for fp8 and a split f32, whose sums must not stay long on the tensor cores:
 * see tensor.cu. Each step's go to the accumulators by plain additions, while the other consumer
 * has the tensor cores. Where the registers cannot hold them twice, WGMMA_N is half the block.
 *
 * A step has a stage for each plane, so that none is loaded twice. Its products go from the
 * lightest to the heaviest, and each weight is the last to need the plane of its number:
 *
 *     stages      | a2, b2 | a1, b1 | a0, b0 |
 *     weight 2    a0 b2 + a1 b1 + a2 b0
 *     weight 1             a0 b1 + a1 b0
 *     weight 0                      a0 b0
 *
 * Three planes also serve sums of a single term, so there weight 0 is a short sum of its own, and
 * the rest is added to it with rounding. */
#pragma once

#include "pipeline.cu"
#include "wgmma.cu"

#if HAS_SHORT_SUMS

#define PIECES (BLOCK_N / WGMMA_N)

struct plane_stages {
    pipeline of[PLANES];

    __device__ __forceinline__ explicit plane_stages(pipeline &pipe) {
        UNROLL
        for (int plane = PLANES - 1; plane >= 0; plane--, pipe.advance()) {
            of[plane] = pipe;
            mbarrier_wait(pipe.full(), pipe.phase);
        }
        if (A_GATHERED)
            fence_proxy_async();
    }

    __device__ __forceinline__ void multiply(wgmma_sums &part, int consumer, int piece, int a_plane,
                                             int b_plane, bool add) const {
        const uint a = of[a_plane].data() + consumer * TMA_TILE_BYTES;
        const uint b = of[b_plane].data() + B_START + piece * WGMMA_N * STEP_BYTES;
        wgmma_step(part, matrix_descriptor(a, TMA_TILE_BYTES), DESCRIPTOR_ALONG,
                   matrix_descriptor(b, TMA_TILE_BYTES), DESCRIPTOR_ALONG, add);
    }
};

/* Adds the products of the weights from `lightest` down to `heaviest` to one piece's sums. */
template <int lightest, int heaviest>
INLINE void add_short_sum(T (&acc)[BLOCK_N / 2], wgmma_sums &part, const plane_stages &stages,
                          int consumer, int piece) {
    const bool releases = piece == PIECES - 1;
    fence_accumulators(part);
    wgmma_fence();
    UNROLL
    for (int weight = lightest; weight >= heaviest; weight--) {
        UNROLL
        for (int a_plane = 0; a_plane <= weight; a_plane++)
            stages.multiply(part, consumer, piece, a_plane, weight - a_plane,
                            weight < lightest || a_plane > 0);
        wgmma_commit();
    }
    if constexpr (lightest > heaviest) {
        wgmma_wait<1>();
        if (releases)
            release(stages.of[lightest].empty());
    }
    wgmma_wait<0>();
    fence_accumulators(part);
    if (releases)
        release(stages.of[heaviest].empty());
    UNROLL
    for (int i = 0; i < WGMMA_N / 2; i++)
        acc[piece * WGMMA_N / 2 + i] += part[i];
}

INLINE void multiply_in_short_sums(T (&acc)[BLOCK_N / 2], pipeline &pipe, int consumer, int steps) {
    wgmma_sums part = {};
    UNROLL
    for (T &sum : acc)
        sum = 0;
    NO_UNROLL
    for (int step = 0; step < steps; step++) {
        const plane_stages stages(pipe);
        UNROLL
        for (int piece = 0; piece < PIECES; piece++) {
            add_short_sum<PLANES - 1, PLANES == 3>(acc, part, stages, consumer, piece);
            if (PLANES == 3)
                add_short_sum<0, 0>(acc, part, stages, consumer, piece);
        }
    }
}

#endif
