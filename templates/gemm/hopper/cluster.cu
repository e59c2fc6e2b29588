/* Thread block clusters. Their blocks work together in one of two ways:
 *
 * CLUSTER    so many take neighbouring blocks of C along m, which need the same B, or with SHARE_A
 *            along n, which need the same A. Each loads a part of those tiles, and multicasts them
 * CLUSTER_K  so many take one block of C, and share out k: see cluster_sum.cu */
#pragma once

#include "../../core/prelude.cl"

#define CLUSTER_BLOCKS (CLUSTER * CLUSTER_K)
#define K_SHARERS (CLUSTER_K * CONSUMER_K * WARP_K)
#define A_SHARERS (SHARE_A ? CLUSTER : 1)
#define B_SHARERS (SHARE_A ? 1 : CLUSTER)
#define RANK ((int)(GROUP % CLUSTER_BLOCKS))

#if CLUSTER_BLOCKS > 1
#define CLUSTER_DIMS __cluster_dims__(CLUSTER_BLOCKS, 1, 1)
#else
#define CLUSTER_DIMS
#endif

/* The same place of shared memory in the cluster's block `rank`. */
INLINE uint in_block(uint address, int rank) {
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

/* CUDA 12.0 lacks st.async. Its plain stores are published by sync_cluster, whose fence of the whole
 * memory takes half a microsecond. */
#if CLUSTER_K > 1 && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ == 0
#define SENDS_NEED_SYNC 1
#else
#define SENDS_NEED_SYNC 0
#endif

/* The mbarrier, which is in the same block, counts the bytes as they land. It is only for a cluster of
 * two blocks or more. */
INLINE void send_in_cluster(uint to, uint4 bits, uint barrier) {
#if SENDS_NEED_SYNC
    asm volatile("st.shared::cluster.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(bits.x),
                 "r"(bits.y), "r"(bits.z), "r"(bits.w)
                 : "memory");
#else
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                 " [%0], {%1, %2, %3, %4}, [%5];" ::"r"(to),
                 "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w), "r"(barrier)
                 : "memory");
#endif
}

INLINE void sync_cluster() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/* The same, but quicker, since it publishes no writes. */
INLINE void meet_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}
