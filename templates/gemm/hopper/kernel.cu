/* The main loop for Hopper's tensor cores: persistent and warp-specialised. A job is BLOCK_M x
 * BLOCK_N of C, and is summed along k in steps of 128 bytes:
 *
 *                            B   | tile | tile |     TMA tiles of 64 lines x 128 bytes
 *          A                     <-- BLOCK_N -->
 *     | tile |  rows  0..63      |  consumer 0 |     a cluster's block 0
 *     | tile |  rows 64..127     |  consumer 1 |
 *     | tile |                   |  consumer 0 |     its block 1, which needs the same B: each
 *     | tile |                   |  consumer 1 |     loads half of those tiles and multicasts them
 *
 *     scheduler --> producer --full--> pipeline --> consumers --> epilogue --> C
 *                       ^------------------empty--------+
 *
 * CLUSTER     and CLUSTER_K: see cluster.cu
 * CONSUMER_K  see cluster_sum.cu
 * WARP_K      see sliced_k.cu
 * RESIDENT    blocks on each multiprocessor, so that one's stalls hide behind the other
 * SLOTS       epilogue stages, and OVERLAP: see wgmma_epilogue.cu
 * SHARE_TAIL  see stream_k.cu
 * SWAP        the host has exchanged A and B, so C is written by columns: see register_steps.cu
 * GATED       a block's left half is from the first n columns of B, and its right half the same
 *             ones of the last n, so that each thread holds both sums of a result. By row, which
 *             is for packed weights, so are the upper and the lower 8 of a warp's rows */
#pragma once

#include "consumer.cu"
#include "fixup.cu"
#include "producer.cu"

#define ITEMS (128 * (CONSUMERS + 1))
#define TRADES_REGISTERS (CONSUMERS > 1 && (RESIDENT == 1 || A_IS_PACKED))
#define REGISTERS_AT_LAUNCH (65536 / RESIDENT / ITEMS / 8 * 8)
#define PRODUCER_REGISTERS (A_GATHERED ? 72 : OVERLAP || CONSUMERS * RESIDENT > 3 ? 40 : 56)
#define CONSUMER_REGISTERS                                                                         \
    (REGISTERS_AT_LAUNCH + (REGISTERS_AT_LAUNCH - PRODUCER_REGISTERS) / CONSUMERS / 8 * 8)

KERNEL(ITEMS, RESIDENT) CLUSTER_DIMS
matmul_hopper(A_PARAMETERS GROUP_PARAMETERS, B_PARAMETERS, SCHEDULER_PARAMETERS,
              JOB_PARAMETERS C_MAP_PARAMETER) {
    extern __shared__ __align__(1024) char memory[];
    pipeline pipe{shared_address(memory)};
    const int warp = __shfl_sync(~0U, ITEM / 32, 0);
    scheduler jobs = SCHEDULER;
    const producer loads(A_OPERAND, B_OPERAND, warp);

    init_barriers(pipe, warp);
    jobs.take();
    loads.prefetch(jobs.job);
#if GROUP_SIZE
    A_FRAGMENTS.groups.prefetch(jobs.job);
#endif
    sync_pipelines();
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    CHECK_GUARD();
#if BYTE_RESULTS /* the flag is the number of moduli that are needed */
    jobs.job_count = job_count / MODULI * *flag;
#endif

    if (warp >= CONSUMER_WARPS) {
        if constexpr (TRADES_REGISTERS)
            give_up_registers<PRODUCER_REGISTERS>();
        loads.run(pipe, jobs, memory);
        pass_cluster_sum();
    } else {
        if constexpr (TRADES_REGISTERS)
            take_registers<CONSUMER_REGISTERS>();
        BIND_TARGET(out, 0);
        consume(pipe, jobs, A_FRAGMENTS, EPILOGUE(out), memory, warp);
    }
}
