/* Thread block clusters. Their blocks work together in one of two ways:
 *
 * CLUSTER    so many take neighbouring blocks of C along m, which need the same B, or with SHARE_A
 *            along n, which need the same A. Each loads a part of those tiles, and multicasts them
 * CLUSTER_K  so many take one block of C, and share out k: see cluster_sum.cu */
#pragma once

#include "../../core/prelude.cl"

#define CLUSTER_BLOCKS (CLUSTER * CLUSTER_K)
#define K_SHARERS (CLUSTER_K * CONSUMER_K)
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

/* The mbarrier, which is in the same block, counts the bytes as they land. A plain store would need
 * a fence of the whole memory, which takes half a microsecond. It is only for two blocks or more. */
INLINE void send_in_cluster(uint to, uint4 bits, uint barrier) {
    asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32"
                 " [%0], {%1, %2, %3, %4}, [%5];" ::"r"(to),
                 "r"(bits.x), "r"(bits.y), "r"(bits.z), "r"(bits.w), "r"(barrier)
                 : "memory");
}

/* A barrier for all its threads, which publishes no writes. */
INLINE void meet_cluster() {
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}
