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

INLINE uint multiply_add_pairs(uint a, uint b, uint c) {
    uint sum;
    asm("fma.rn." PAIR_TYPE " %0, %1, %2, %3;" : "=r"(sum) : "r"(a), "r"(b), "r"(c));
    return sum;
}

/* bits & mask | magic in each half, as one instruction. The compiler would make two. */
INLINE uint plus_magic(uint bits, uint mask, uint magic = MAGIC) {
    uint both;
    asm("lop3.b32 %0, %1, %2, %3, 0xEA;"
        : "=r"(both)
        : "r"(bits), "r"(TWICE(mask)), "r"(TWICE(magic)));
    return both;
}

/* A byte's upper code is not shifted down either, but scaled in the step that takes its zero point
 * away. In bf16 it reaches into the exponent, which only a subnormal number allows. No factor takes
 * that further than to a quarter, so there all weights are a quarter, and their sums need I4_GAIN. */
#ifdef IS_F16
#define LOWER_MAGIC MAGIC
#define UPPER_MAGIC MAGIC
#define UPPER_FACTOR 0x2C00U /* 1 / 16 */
#define UPPER_BASE 0x6380U   /* 1024 - 1024 / 16 */
#define I4_GAIN 1
#else
#define LOWER_MAGIC 0x4200U /* 32 */
#define UPPER_MAGIC 0
#define UPPER_FACTOR 0x7F00U /* 2^127 */
#define UPPER_BASE LOWER_MAGIC
#define I4_GAIN 4
#endif

/* This move costs nothing, since an instruction can take one half of a register twice. */
INLINE uint half_twice(uint halves, bool high) {
    uint low_twice, high_twice;
    asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2;"
        "mov.b32 %0, {low, low}; mov.b32 %1, {high, high}; }"
        : "=r"(low_twice), "=r"(high_twice)
        : "r"(halves));
    return high ? high_twice : low_twice;
}

/* What a group's codes need, with a half for each of a lane's two rows. */
struct i4_group {
    uint scales, zeros, upper_offsets;

    /* From the scales, and LOWER_MAGIC + the zero points. */
    __device__ __forceinline__ void set(uint2 held) {
        scales = held.x;
        zeros = held.y;
        upper_offsets = subtract_pairs(TWICE(UPPER_BASE), zeros);
    }

    /* A row's part of a fragment, from the codes in the low byte of each half. */
    __device__ __forceinline__ void widen(uint (&fragment)[4], int below, uint codes) const {
        const uint lower =
            subtract_pairs(plus_magic(codes, 0x0F, LOWER_MAGIC), half_twice(zeros, below));
        const uint upper =
            multiply_add_pairs(plus_magic(codes, 0xF0, UPPER_MAGIC), TWICE(UPPER_FACTOR),
                               half_twice(upper_offsets, below));
        fragment[below] = multiply_pairs(lower, half_twice(scales, below));
        fragment[2 + below] = multiply_pairs(upper, half_twice(scales, below));
    }
};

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
