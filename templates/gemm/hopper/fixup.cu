/* Stream-K's second kernel. A group stands in for one consumer warp of one shared job: it adds up
 * the job's parts, and runs the epilogue. */
#pragma once

#include "doubles_epilogue.cu"
#include "scheduler.cu"

#if SHARE_TAIL

KERNEL(32, 1) matmul_hopper_fixup(SCHEDULER_PARAMETERS, JOB_PARAMETERS) {
    GRID_DEPENDENCY_WAIT();
    GRID_DEPENDENCY_LAUNCH();
    CHECK_GUARD();
    scheduler jobs = SCHEDULER;
    const stream_k &shared = jobs.shared;
    int number = GROUP / CONSUMER_WARPS, warp = GROUP % CONSUMER_WARPS;
    accumulators acc = {};
    shared.add_part(acc, number, warp);
    NO_UNROLL
    for (int helper = number * shared.rest / shared.own;
         helper * shared.own < (number + 1) * shared.rest; helper++)
        shared.add_part(acc, shared.count + helper + number, warp);
    jobs.find(shared.first + number);
    BIND_TARGET(out, 0);
    epilogue{out, m, n}.store(acc, jobs.job, nullptr, warp);
}

#endif
