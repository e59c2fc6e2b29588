/* The instructions by which a warpgroup multiplies 64 x BLOCK_N, straight from shared memory. */

#if !IS_DOUBLE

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

#endif
