/* Split-K within a cluster, which needs no workspace and no second launch. Each of the CLUSTER_K
 * blocks sums a part of k, in one job. Their pipelines are then idle, and take the partial sums:
 *
 *                  block 0   block 1          A warp's rows belong to block `warp % CLUSTER_K`.
 *     warp 0        keeps <-- sends           That adds the others' sums to its own, always in the
 *     warp 1        sends --> keeps           same order, and runs the epilogue.
 *
 * Within a block, CONSUMER_K consumers may have the same rows too, and take the stages in turn.
 * That gives a narrow block enough warps to widen packed weights. The first `share` keeps the sums.
 * With WARP_K, the warps of one consumer share out k too, for all their rows: see sliced_k.cu. */
#pragma once

#include "pipeline.cu"

#if K_SHARERS > 1

#define SUM_VECTORS ((A_IS_PACKED ? WGMMA_N : BLOCK_N) / 8) /* of 16 bytes, for each thread */

/* Where the owner keeps a thread's vector `i` from the sharer that is `distance` after it. */
INLINE int partial_sum_offset(int warp, int distance, int i) {
    int sender = warp / CLUSTER_K * (K_SHARERS - 1) + distance - 1;
    return ((sender * SUM_VECTORS + i) * 32 + ITEM % 32) * 16;
}

/* The owner's mbarrier counts bytes in a cluster, and warps within one block. */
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
    if (CLUSTER_K == 1) {
        __syncwarp();
        if (ITEM % 32 == 0)
            mbarrier_arrive(owner.partial_sums(warp));
    }
}

/* How far this warp comes after the one that keeps those rows. */
INLINE int distance_from_owner(int warp, int share) {
    return (RANK + CLUSTER_K - warp % CLUSTER_K) % CLUSTER_K + share * CLUSTER_K;
}

INLINE void add_sent_sums(T (&acc)[BLOCK_N / 2], const pipeline &pipe, const char *memory,
                          int warp) {
#if !SENDS_NEED_SYNC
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
}

/* Every thread of the cluster must meet here first: see pass_cluster_sum. Of the block's rows, the
 * first `rows` count. Returns whether this warp now has the whole sums of its own, in `acc[0]`. */
INLINE bool sum_in_cluster(T (&acc)[WARP_TILES][BLOCK_N / 2], const pipeline &pipe, char *memory,
                           int warp, int share, int rows) {
    const int own_tile = WARP_K > 1 ? (uint)warp / ROW_CONSUMERS : 0;
    bool keeps = false;
    meet_cluster();
    UNROLL
    for (int tile = 0; tile < WARP_TILES; tile++) {
        const int keeper = warp + (tile - own_tile) * ROW_CONSUMERS;
        const int distance =
            distance_from_owner(keeper, share * WARP_K + (uint)(own_tile - tile) % WARP_K);
        if (16 * keeper >= rows)
            continue;
        if (distance > 0) {
            send_sums(acc[tile], pipe, memory, keeper, distance);
            continue;
        }
        keeps = true;
        UNROLL
        for (int i = 0; i < 4 * SUM_VECTORS; i++)
            acc[0][i] = acc[tile][i];
    }
    if (SENDS_NEED_SYNC)
        sync_cluster();
    if (keeps)
        add_sent_sums(acc[0], pipe, memory, warp);
    return keeps;
}

#endif

/* For the producer's threads. */
INLINE void pass_cluster_sum() {
    if constexpr (K_SHARERS > 1)
        meet_cluster();
    if constexpr (SENDS_NEED_SYNC)
        sync_cluster();
}
