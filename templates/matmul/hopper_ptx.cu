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

/* The same, but a wait that never ends traps. This is not for consumers: ptxas holds code that can
 * reach a trap to the registers that the kernel starts with. */
INLINE void barrier_wait_or_trap(uint barrier, int parity) {
    const long patience = 1L << 33; /* cycles: several seconds */
    if (barrier_has_passed(barrier, parity))
        return;
    for (long start = clock64(); !barrier_has_passed(barrier, parity);)
        if (clock64() - start > patience)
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

/* ---- Warpgroups of 128 threads ---- */

template <int count> INLINE void give_up_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

template <int count> INLINE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
}

INLINE void begin_products() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

INLINE void end_products() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int pending> INLINE void wait_for_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
}

/* Names swizzled lines in shared memory: eight lines are 1024 bytes apart, and for a factor that is
 * not k-major, boxes are `box_bytes` apart. */
INLINE ulong describe_lines(uint address, int box_bytes) {
    return (address & 0x3FFFF) >> 4 | (ulong)(box_bytes >> 4) << 16 | (ulong)(1024 >> 4) << 32 |
           1UL << 62;
}

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)

#if defined(IS_I32)
#define SUM(i) "+r"(sums[i])
#define PRODUCT_TYPES "k32.s32.u8.u8"
#define PRODUCT_OPTIONS ""
#elif defined(IS_F32) && !IS_SPLIT
#define SUM(i) "+f"(sums[i])
#define PRODUCT_TYPES "k8.f32.tf32.tf32"
#define PRODUCT_OPTIONS ", 1, 1"
#else
#define SUM(i) "+f"(sums[i])
#ifdef IS_F16
#define PRODUCT_TYPES "k16.f32.f16.f16"
#else
#define PRODUCT_TYPES "k16.f32.bf16.bf16"
#endif
#define PRODUCT_OPTIONS ", 1, 1, " QUOTE(A_TURNED) ", " QUOTE(B_TURNED)
#endif

/* The instruction lists every sum: BLOCK_N / 2 for each thread, as operands 3 and on. */
#define SUMS_4(i) SUM(i), SUM(i + 1), SUM(i + 2), SUM(i + 3)
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32 SUMS_16(0)
#define SUMS_64 SUMS_32, SUMS_16(16)
#define SUMS_96 SUMS_64, SUMS_16(32)
#define SUMS_128 SUMS_96, SUMS_16(48)
#define SUMS_160 SUMS_128, SUMS_16(64)
#define SUMS_192 SUMS_160, SUMS_16(80)
#define SUMS_224 SUMS_192, SUMS_16(96)
#define SUMS_256 SUMS_224, SUMS_16(112)
#define NAMES_32 "%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18"
#define NAMES_64 NAMES_32 ",%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34"
#define NAMES_96 NAMES_64 ",%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50"
#define NAMES_128 NAMES_96 ",%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66"
#define NAMES_160 NAMES_128 ",%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82"
#define NAMES_192 NAMES_160 ",%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98"
#define NAMES_224                                                                                  \
    NAMES_192 ",%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114"
#define NAMES_256                                                                                  \
    NAMES_224 ",%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130"

/* Starts sums = A B, or sums += A B if `add`, over 64 x BLOCK_N and 32 bytes of k. */
INLINE void start_product(T (&sums)[BLOCK_N / 2], ulong a, ulong b, int add) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0;"
                 "wgmma.mma_async.sync.aligned.m64n" QUOTE(BLOCK_N) PRODUCT_TYPES
                 " {" PASTE(NAMES_, BLOCK_N) "}, %0, %1, p" PRODUCT_OPTIONS "; }"
                 : "+l"(a), "+l"(b), "+r"(add), PASTE(SUMS_, BLOCK_N));
}

/* Keeps the compiler from moving uses of the sums across a wait. */
INLINE void hold_sums(T (&sums)[BLOCK_N / 2]) {
    UNROLL
    for (int i = 0; i < BLOCK_N / 2; i++)
        asm volatile("" : SUM(i)::"memory");
}
