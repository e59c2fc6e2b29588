/* The instructions by which a warpgroup multiplies 64 x WGMMA_N. */
#pragma once

#include "../storage.cl"

#if WGMMA_N && !defined(IS_F64) && !defined(IS_C128)

INLINE void wgmma_fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

INLINE void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int pending> INLINE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory");
}

/* Describes swizzled lines in shared memory: eight lines are 1024 bytes apart, and for an operand
 * that is not k-major, TMA tiles are `tile_bytes` apart. */
INLINE ulong matrix_descriptor(uint address, int tile_bytes) {
    return (address & 0x3FFFF) >> 4 | (ulong)(tile_bytes >> 4) << 16 | (ulong)(1024 >> 4) << 32 |
           1UL << 62;
}

/* The same with no swizzle. A core matrix is 8 lines of 16 bytes, end to end. The next along k is
 * `along_bytes` on, and that of the next 8 lines `down_bytes`. */
INLINE ulong plain_descriptor(uint address, int along_bytes, int down_bytes) {
    return (address & 0x3FFFF) >> 4 | (ulong)(along_bytes >> 4) << 16 | (ulong)(down_bytes >> 4) << 32;
}

/* A descriptor counts in 16 bytes. A wgmma takes 32 bytes of each line, or 16 transposed lines. */
#define DESCRIPTOR_ALONG (32 / 16)
#define DESCRIPTOR_DOWN (16 * STEP_BYTES / 16)

#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)

#if B_FORMAT == AS_I8
typedef uint wgmma_sums[WGMMA_N / 2];
#else
typedef T wgmma_sums[WGMMA_N / 2];
#endif

#define FP8_NAME_1 "e4m3"
#define FP8_NAME_2 "e5m2"

#if B_FORMAT == AS_I8
#define ACC(i) "+r"(acc[i])
#define PRODUCT_TYPES "k32.s32.s8.s8"
#define PRODUCT_OPTIONS ""
#elif B_FORMAT
#define ACC(i) "+f"(acc[i])
#define PRODUCT_TYPES "k32.f32." PASTE(FP8_NAME_, FORMAT) "." PASTE(FP8_NAME_, B_FORMAT)
#define PRODUCT_OPTIONS ", 1, 1"
#elif defined(IS_I32)
#define ACC(i) "+r"(acc[i])
#define PRODUCT_TYPES "k32.s32.u8.u8"
#define PRODUCT_OPTIONS ""
#elif defined(IS_F32) && PLANES == 1
#define ACC(i) "+f"(acc[i])
#define PRODUCT_TYPES "k8.f32.tf32.tf32"
#define PRODUCT_OPTIONS ", 1, 1"
#else
#define ACC(i) "+f"(acc[i])
#if defined(IS_F16) || PLANES == 2
#define PRODUCT_TYPES "k16.f32.f16.f16"
#else
#define PRODUCT_TYPES "k16.f32.bf16.bf16"
#endif
#if A_IN_REGISTERS
#define PRODUCT_OPTIONS ", 1, 1, 0"
#else
#define PRODUCT_OPTIONS ", 1, 1, " QUOTE(A_TRANSPOSED) ", " QUOTE(B_TRANSPOSED)
#endif
#endif

/* The instruction lists every accumulator: WGMMA_N / 2 for each thread, as operands 6 and on. */
#define ACCS_4(i) ACC(i), ACC(i + 1), ACC(i + 2), ACC(i + 3)
#define ACCS_8(i) ACCS_4(i), ACCS_4(i + 4)
#define ACCS_FOR_8 ACCS_4(0)
#define ACCS_FOR_16 ACCS_8(0)
#define ACCS_FOR_32 ACCS_FOR_16, ACCS_8(8)
#define ACCS_FOR_48 ACCS_FOR_32, ACCS_8(16)
#define ACCS_FOR_64 ACCS_FOR_48, ACCS_8(24)
#define ACCS_FOR_80 ACCS_FOR_64, ACCS_8(32)
#define ACCS_FOR_96 ACCS_FOR_80, ACCS_8(40)
#define ACCS_FOR_112 ACCS_FOR_96, ACCS_8(48)
#define ACCS_FOR_128 ACCS_FOR_112, ACCS_8(56)
#define ACCS_FOR_144 ACCS_FOR_128, ACCS_8(64)
#define ACCS_FOR_160 ACCS_FOR_144, ACCS_8(72)
#define ACCS_FOR_176 ACCS_FOR_160, ACCS_8(80)
#define ACCS_FOR_192 ACCS_FOR_176, ACCS_8(88)
#define ACCS_FOR_208 ACCS_FOR_192, ACCS_8(96)
#define ACCS_FOR_224 ACCS_FOR_208, ACCS_8(104)
#define ACCS_FOR_240 ACCS_FOR_224, ACCS_8(112)
#define ACCS_FOR_256 ACCS_FOR_240, ACCS_8(120)
#define NAMES_8 "%6,%7,%8,%9"
#define NAMES_16 NAMES_8 ",%10,%11,%12,%13"
#define NAMES_32 NAMES_16 ",%14,%15,%16,%17,%18,%19,%20,%21"
#define NAMES_48 NAMES_32 ",%22,%23,%24,%25,%26,%27,%28,%29"
#define NAMES_64 NAMES_48 ",%30,%31,%32,%33,%34,%35,%36,%37"
#define NAMES_80 NAMES_64 ",%38,%39,%40,%41,%42,%43,%44,%45"
#define NAMES_96 NAMES_80 ",%46,%47,%48,%49,%50,%51,%52,%53"
#define NAMES_112 NAMES_96 ",%54,%55,%56,%57,%58,%59,%60,%61"
#define NAMES_128 NAMES_112 ",%62,%63,%64,%65,%66,%67,%68,%69"
#define NAMES_144 NAMES_128 ",%70,%71,%72,%73,%74,%75,%76,%77"
#define NAMES_160 NAMES_144 ",%78,%79,%80,%81,%82,%83,%84,%85"
#define NAMES_176 NAMES_160 ",%86,%87,%88,%89,%90,%91,%92,%93"
#define NAMES_192 NAMES_176 ",%94,%95,%96,%97,%98,%99,%100,%101"
#define NAMES_208 NAMES_192 ",%102,%103,%104,%105,%106,%107,%108,%109"
#define NAMES_224 NAMES_208 ",%110,%111,%112,%113,%114,%115,%116,%117"
#define NAMES_240 NAMES_224 ",%118,%119,%120,%121,%122,%123,%124,%125"
#define NAMES_256 NAMES_240 ",%126,%127,%128,%129,%130,%131,%132,%133"

#define PRODUCT_OF(a_names, adds)                                                                  \
    "wgmma.mma_async.sync.aligned.m64n" QUOTE(WGMMA_N) PRODUCT_TYPES                               \
    " {" PASTE(NAMES_, WGMMA_N) "}, " a_names ", %4, " adds PRODUCT_OPTIONS ";"
#define WGMMA(a_names) "{ .reg .pred p; setp.ne.b32 p, %5, 0;" PRODUCT_OF(a_names, "p") "}"
#define NEXT_WGMMA "add.s64 %0, %0, %1; add.s64 %4, %4, %2;" PRODUCT_OF("%0", "1")

/* Starts acc = A B, or acc += A B if `add`, over 64 x WGMMA_N and 32 bytes of k. */
#if !A_IN_REGISTERS
INLINE void wgmma(wgmma_sums &acc, ulong a, ulong b, int add) {
    uint unused[3] = {};
    asm volatile(WGMMA("%0")
                 : "+l"(a), "+r"(unused[0]), "+r"(unused[1]), "+r"(unused[2]), "+l"(b), "+r"(add),
                   PASTE(ACCS_FOR_, WGMMA_N));
}

/* The same four times, over a whole step, with descriptors that move on by `a_next` and `b_next`.
 * One statement compiles far quicker than four. */
INLINE void wgmma_step(wgmma_sums &acc, ulong a, ulong a_next, ulong b, ulong b_next,
                       int add) {
    uint unused = 0;
    asm volatile(WGMMA("%0") NEXT_WGMMA NEXT_WGMMA NEXT_WGMMA
                 : "+l"(a), "+l"(a_next), "+l"(b_next), "+r"(unused), "+l"(b), "+r"(add),
                   PASTE(ACCS_FOR_, WGMMA_N));
}
#else
/* Each warp has its rows of A as mma.sync does. They must stay as they are until the product has
 * ended. */
INLINE void wgmma(wgmma_sums &acc, uint (&a)[4], ulong b, int add) {
    asm volatile(WGMMA("{%0,%1,%2,%3}")
                 : "+r"(a[0]), "+r"(a[1]), "+r"(a[2]), "+r"(a[3]), "+l"(b), "+r"(add),
                   PASTE(ACCS_FOR_, WGMMA_N));
}
#endif

/* Keeps the compiler from moving uses of the accumulators across a wait. */
INLINE void fence_accumulators(wgmma_sums &acc) {
    UNROLL
    for (int i = 0; i < WGMMA_N / 2; i++)
        asm volatile("" : ACC(i)::"memory");
}

#endif
