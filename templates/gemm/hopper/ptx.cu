/* Hopper's instructions, by name. Shared memory is passed by its 32-bit address. */
#pragma once

#include "../../core/cp_async.cu"
#include "../matrices.cu"
#include "cluster.cu"

struct __align__(64) tensor_map {
    char opaque[128];
};
#define MAP_PARAMETER(name) const __grid_constant__ tensor_map name

/* Picks one lane of a warp. Unlike a test of the lane, it tells the compiler that what follows is
 * uniform, which makes each request to the TMA several times quicker. */
INLINE bool elect_one() {
    int elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xFFFFFFFF; selp.b32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

/* ---- mbarriers, which lie in shared memory and count arrivals and bytes ---- */

INLINE void mbarrier_init(uint barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}

/* Makes this thread's new mbarriers visible after the next barrier, to the TMA and the cluster too. */
INLINE void fence_mbarrier_init() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

INLINE void mbarrier_expect(uint barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

INLINE void mbarrier_arrive(uint barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

INLINE void mbarrier_arrive_in_block(uint barrier, int rank) {
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(in_block(barrier, rank))
                 : "memory");
}

/* Arrives once this thread's cp_async calls so far have landed. */
INLINE void mbarrier_arrive_after_copies(uint barrier) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

/* Sleeps until the phase ends, for up to about 1000 ns. With no such hint a warp spins, which takes
 * instruction slots and power from the others. */
INLINE bool mbarrier_try_wait(uint barrier, int parity) {
    int passed;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2, 1000;"
                 "selp.b32 %0, 1, 0, p; }"
                 : "=r"(passed)
                 : "r"(barrier), "r"(parity)
                 : "memory");
    return passed;
}

INLINE void mbarrier_wait(uint barrier, int parity) {
    while (!mbarrier_try_wait(barrier, parity)) {
    }
}

/* The same, but a wait that never ends traps. It counts attempts, since a clock also runs while a
 * debugger or another process has the GPU. The limit is about a minute. This is not for consumers:
 * ptxas holds code that can reach a trap to the registers that the kernel starts with. */
INLINE void mbarrier_wait_or_trap(uint barrier, int parity) {
    if (mbarrier_try_wait(barrier, parity))
        return;
    NO_UNROLL
    for (int attempts = 1 << 26; !mbarrier_try_wait(barrier, parity); attempts--)
        if (attempts == 0)
            __trap();
}

/* ---- The tensor memory accelerator (TMA). Past its tensor, a tile reads as zeros ---- */

INLINE void tma_load(uint to, const tensor_map *map, int x, int y, int z, uint barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
                 "l"(map), "r"(x), "r"(y), "r"(z), "r"(barrier)
                 : "memory");
}

/* Brings a tile into the L2 cache, which every writer goes through. */
INLINE void tma_prefetch(const tensor_map *map, int x, int y, int z) {
    asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(map),
                 "r"(x), "r"(y), "r"(z));
}

/* tma_load, into the same place of every block of the cluster. */
INLINE void tma_load_multicast(uint to, const tensor_map *map, int x, int y, int z, uint barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
                 "l"(map), "r"(x), "r"(y), "r"(z), "r"(barrier), "h"((ushort)((1 << CLUSTER) - 1))
                 : "memory");
}

INLINE void tma_store(const tensor_map *map, int x, int y, int z, uint from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(x), "r"(y), "r"(z), "r"(from)
                 : "memory");
}

/* Returns once all but this thread's latest `pending` stores have left shared memory. */
template <int pending> INLINE void tma_store_wait() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

/* ---- Warpgroups, of 128 threads ---- */

/* Barrier 0 is the whole block's. */
INLINE void sync_warpgroup(int number) {
    asm volatile("bar.sync %0, 128;" ::"r"(1 + number) : "memory");
}

template <int count> INLINE void give_up_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

template <int count> INLINE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}
