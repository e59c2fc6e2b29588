/* Split-K within a cluster, which needs no workspace and no second launch. Each of the CLUSTER_K
 * blocks sums a part of k, in one job. Their pipelines are then idle, and take the partial sums:
 *
 *                  block 0   block 1          A warp's rows belong to block `warp % CLUSTER_K`.
 *     warp 0        keeps <-- sends           That adds the others' sums to its own, always in the
 *     warp 1        sends --> keeps           same order, and runs the epilogue.
 *
 * Within a block, CONSUMER_K consumers may have the same rows too, and take the stages in turn. That
 * gives a narrow block enough warps to widen packed weights. The first `share` keeps the sums. */
#pragma once

#include "pipeline.cu"

#if K_SHARERS > 1

#define SUM_VECTORS ((A_IS_PACKED ? WGMMA_N : BLOCK_N) / 8) /* of 16 bytes, for each thread */

/* Where the owner keeps a thread's vector `i` from the sharer that is `distance` after it. */
INLINE int partial_sum_offset(int warp, int distance, int i) {
    int sender = warp / CLUSTER_K * (K_SHARERS - 1) + distance - 1;
    return ((sender * SUM_VECTORS + i) * 32 + ITEM % 32) * 16;
}

/* The owner's mbarrier counts bytes in a cluster, and threads within one block. */
INLINE void send_sums(const T (&acc)[BLOCK_N / 2], const pipeline &pipe, char *memory, int warp,
                      int distance) {
    const pipeline owner{CLUSTER_K > 1 ? in_block(pipe.start, warp % CLUSTER_K) : pipe.start};
    UNROLL
    for (int i = 0; i < SUM_VECTORS; i++) {
        const int offset = partial_sum_offset(warp, distance, i);
        uint4 bits;
        memcpy(&bits, acc + 4 * i, sizeof bits);
        if constexpr (CLUSTER_K > 1)
            send_in_cluster(owner.start + offset, bits, owner.partial_sums(warp));
        else
            *(uint4 *)(memory + offset) = bits;
    }
    if (CLUSTER_K == 1)
        mbarrier_arrive(owner.partial_sums(warp));
}

/* Every thread of the cluster must meet here first: see pass_cluster_sum. Returns whether this warp
 * now has whole sums. */
INLINE bool sum_in_cluster(T (&acc)[BLOCK_N / 2], const pipeline &pipe, char *memory, int warp,
                           int share, bool has_rows) {
    int owner = warp % CLUSTER_K;
    int distance = (RANK + CLUSTER_K - owner) % CLUSTER_K + share * CLUSTER_K;
    meet_cluster();
#if SENDS_NEED_SYNC
    if (has_rows && distance > 0)
        send_sums(acc, pipe, memory, warp, distance);
    sync_cluster();
    if (!has_rows || distance > 0)
        return false;
#else
    if (!has_rows)
        return false;
    if (distance > 0) {
        send_sums(acc, pipe, memory, warp, distance);
        return false;
    }
    if (CLUSTER_K > 1 && ITEM % 32 == 0)
        mbarrier_expect(pipe.partial_sums(warp), (K_SHARERS - 1) * SUM_VECTORS * 32 * 16);
    mbarrier_wait(pipe.partial_sums(warp), 0);
#endif
    UNROLL_BY(MAX(1, 8 / SUM_VECTORS))
    for (int from = 1; from < K_SHARERS; from++) {
        UNROLL
        for (int i = 0; i < SUM_VECTORS; i++) {
            uint4 bits = *(const uint4 *)(memory + partial_sum_offset(warp, from, i));
            T part[4];
            memcpy(part, &bits, sizeof part);
            UNROLL
            for (int e = 0; e < 4; e++)
                acc[4 * i + e] += part[e];
        }
    }
    return true;
}

#endif

/* For the producer's threads. */
INLINE void pass_cluster_sum() {
    if constexpr (K_SHARERS > 1)
        meet_cluster();
    if constexpr (SENDS_NEED_SYNC)
        sync_cluster();
}
