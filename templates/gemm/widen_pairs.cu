/* From two weights in 8 or 4 bits to a register of two halves, for sm_90.
 *
 * Integers need no conversion. MAGIC is the bits of the half whose last place is worth 1, so
 * MAGIC | x is that number plus x, and one exact subtraction leaves the difference of two such. */
#pragma once

#include "storage.cl"

#if FORMAT && defined(IS_HALF)

#ifdef IS_F16
#define PAIR_TYPE "f16x2"
#define MAGIC 0x6400U /* 1024 */
#else
#define PAIR_TYPE "bf16x2"
#define MAGIC 0x4300U /* 128 */
#endif
#define TWICE(bits) ((bits) * 0x10001U)

INLINE uint subtract_pairs(uint a, uint b) {
    uint difference;
    asm("sub.rn." PAIR_TYPE " %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    return difference;
}

INLINE uint multiply_pairs(uint a, uint b) {
    uint product;
    asm("mul.rn." PAIR_TYPE " %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    return product;
}

/* bits & mask | MAGIC in each half, as one instruction. The compiler would make two. */
INLINE uint plus_magic(uint bits, uint mask) {
    uint both;
    asm("lop3.b32 %0, %1, %2, %3, 0xEA;"
        : "=r"(both)
        : "r"(bits), "r"(TWICE(mask)), "r"(TWICE(MAGIC)));
    return both;
}

/* The codes are the lowest four bits of each half. `zeros` has MAGIC added. */
INLINE uint widen_i4_pair(uint codes, uint zeros, uint scales) {
    return multiply_pairs(subtract_pairs(plus_magic(codes, 15), zeros), scales);
}

/* Of the word's `upper` or lower two bytes. An i8 is its low seven bits less its highest. */
INLINE uint widen_byte_pair(uint word, bool upper) {
#if FORMAT == AS_E4M3 || FORMAT == AS_E5M2
    uint halves = __byte_perm(word, 0, upper ? 0x3424 : 0x1404);
    if (FORMAT == AS_E4M3)
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"((ushort)(word >> 16 * upper)));
#ifdef IS_BF16
    float first, second;
    asm("cvt.f32.f16 %0, %1;" : "=f"(first) : "h"((ushort)halves));
    asm("cvt.f32.f16 %0, %1;" : "=f"(second) : "h"((ushort)(halves >> 16)));
    halves = __byte_perm(BITS_OF_FLOAT(first), BITS_OF_FLOAT(second), 0x7632);
#endif
    return halves;
#else
    const uint bytes = __byte_perm(word, 0, upper ? 0x4342 : 0x4140);
    return subtract_pairs(plus_magic(bytes, 0x7F), plus_magic(bytes, 0x80));
#endif
}

#endif
