/* Hopper's instructions, by name. Shared memory is passed by its 32-bit address. */

struct __align__(64) tensor_map {
    char opaque[128];
};

/* Picks one lane of a warp. Unlike a test of the lane, it tells the compiler that what follows is
 * uniform, which makes each request to the accelerator several times quicker. */
INLINE bool is_elected() {
    int elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xFFFFFFFF; selp.b32 %0, 1, 0, p; }"
                 : "=r"(elected));
    return elected;
}

/* ---- Barriers in shared memory, which count arrivals and bytes ---- */

INLINE void barrier_init(uint barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals));
}

INLINE void barrier_expect(uint barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

/* Arrives at the barrier of the cluster's block `rank`. */
INLINE void barrier_arrive(uint barrier, int rank) {
    if (CLUSTER == 1) {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
        return;
    }
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(barrier) : "r"(rank));
    asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* Arrives once this thread's copy_async calls so far have landed. */
INLINE void barrier_arrive_after_copies(uint barrier) {
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

INLINE void wait_for_copies() {
    asm volatile("cp.async.wait_all;" ::: "memory");
}

INLINE bool barrier_has_passed(uint barrier, int parity) {
    int passed;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                 "selp.b32 %0, 1, 0, p; }"
                 : "=r"(passed)
                 : "r"(barrier), "r"(parity)
                 : "memory");
    return passed;
}

INLINE void barrier_wait(uint barrier, int parity) {
    while (!barrier_has_passed(barrier, parity)) {
    }
}

/* The same, but a wait that never ends traps. It counts attempts, since a clock also runs while a
 * debugger or another process has the GPU. Each attempt takes tens of cycles at the least, so the
 * limit is many seconds. This is not for consumers: ptxas holds code that can reach a trap to the
 * registers that the kernel starts with. */
INLINE void barrier_wait_or_trap(uint barrier, int parity) {
    if (barrier_has_passed(barrier, parity))
        return;
    NO_UNROLL
    for (int attempts = 1 << 28; !barrier_has_passed(barrier, parity); attempts--)
        if (attempts == 0)
            __trap();
}

INLINE void sync_cluster() {
    if (CLUSTER == 1)
        BARRIER();
    else
        asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/* ---- The tensor memory accelerator. Boxes are clipped to their tensor, and read as zeros there ---- */

/* Makes the writes to shared memory that this thread has seen visible to it, and to wgmma. */
INLINE void fence_for_tma() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

INLINE void load_box(uint to, const tensor_map *map, int x, int y, int z, uint barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
                 "l"(map), "r"(x), "r"(y), "r"(z), "r"(barrier)
                 : "memory");
}

/* Brings a box into the L2 cache, which every writer goes through. */
INLINE void prefetch_box(const tensor_map *map, int x, int y, int z) {
    asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(map),
                 "r"(x), "r"(y), "r"(z));
}

/* The same, into the same place of every block of the cluster. */
INLINE void broadcast_box(uint to, const tensor_map *map, int x, int y, int z, uint barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 ".multicast::cluster [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
                 "l"(map), "r"(x), "r"(y), "r"(z), "r"(barrier), "h"((ushort)((1 << CLUSTER) - 1))
                 : "memory");
}

INLINE void store_box(const tensor_map *map, int x, int y, int z, uint from) {
    asm volatile("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];"
                 "cp.async.bulk.commit_group;" ::"l"(map),
                 "r"(x), "r"(y), "r"(z), "r"(from)
                 : "memory");
}

/* Returns once all but this thread's latest `pending` stores have left shared memory. */
template <int pending> INLINE void wait_for_stores() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

/* ---- Registers, which warpgroups of 128 threads can trade ---- */

template <int count> INLINE void give_up_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

template <int count> INLINE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}
